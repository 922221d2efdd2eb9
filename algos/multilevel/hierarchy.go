package multilevel

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/flat"
)

// A Hierarchy is nested partitions of a model's communities, from the finest up. Each labels the communities, and in
// the first each is a group of its own.
//
// One level is the pivot: that of the highest modularity, or the one with the number of groups that was asked for. It is
// found first and freely. The finer levels are found inside its groups, and the coarser ones by merging them.
type Hierarchy struct {
	Levels []*Level
	// Asked is the level with the number of groups that was asked for, if one was.
	Asked int
}

const (
	// MostLevels is the most levels that a fit can store.
	MostLevels = 8
	// mostBetween is the most levels between the first and the pivot. It leaves as many above.
	mostBetween = 3
	// finerStep is the least factor by which the levels below the pivot are planned to differ, in effective groups.
	finerStep = 2.5
	// clearStep is the least factor by which two levels must differ for both to be kept.
	clearStep = 1.2
	// fewGroups is where the levels end, in effective groups. A level with under leastGroups is one group and crumbs.
	fewGroups, leastGroups = 3, 1.8
)

// HierarchyBytes is the memory for each community: a label on each level, and up to four levels that are being made.
const HierarchyBytes = MostLevels*labelBytes + 4*movingBytes

// NewHierarchy starts from the graph of the communities. The tag of each begins with what AppendTag gives it.
// A number need not be in use.
func (o *Optimiser) NewHierarchy(communities *engine.Graph) (*Hierarchy, error) {
	first, err := o.singletons(communities, true)
	return &Hierarchy{Levels: []*Level{first}}, err
}

// AppendTag is the Tag of a contraction of the graph itself.
func (o *Optimiser) AppendTag(_ uint32, m engine.Members, tag []uint32) []uint32 {
	return o.groupOf(m).appendTo(tag)
}

func (h *Hierarchy) top() *Level { return h.Levels[len(h.Levels)-1] }

// Close frees the hierarchy, and leaves its graph.
func (h *Hierarchy) Close() {
	for _, l := range h.Levels {
		l.Close()
	}
}

// Build adds the levels. Unless k is 0, one of them has at most k groups beside a remainder.
func (h *Hierarchy) Build(k int) error {
	first := h.top()
	var pivot *Level
	var err error
	switch {
	case k == 0:
		pivot, err = first.mostModular()
	case first.count > k:
		pivot, err = first.reduceSingletons(k)
		if err == nil {
			err = pivot.GatherRemainder(k, false)
		}
	default:
		return h.addCoarser(firstResolution * float64(first.count))
	}
	if err != nil {
		return err
	}
	resolution := pivot.resolution
	if k == 0 && first.diversity() < clearStep*pivot.diversity() && first.Modularity() >= closeModularity*pivot.Modularity() {
		pivot.Close()
		return h.addCoarser(2 * resolution)
	}
	if err := h.addFiner(pivot); err != nil {
		return err
	}
	h.Asked = len(h.Levels)
	h.Levels = append(h.Levels, pivot)
	return h.addCoarser(resolution)
}

// closeModularity is the share of the pivot's modularity with which the first level can stand in for it.
const closeModularity = 0.99

// A coarse graph with under fewNodes takes a few milliseconds a cycle.
const fewNodes = 1 << 13

// mostModular returns a level of the same graph, with connected groups of the highest modularity that it finds.
// A first cycle at twice the resolution keeps large groups from merging too early. That adds about 0.2%, which is worth
// its time only on a small coarse graph.
func (l *Level) mostModular() (*Level, error) {
	best, err := l.with(l.labels, l.groups, l.count)
	for resolution := 1 + flat.Count(l.count < fewNodes); err == nil && resolution > 0; resolution-- {
		err = best.optimise(rule{objective: l.modularity(float64(resolution))})
		if err == nil {
			err = best.connect()
		}
	}
	best.resolution = 1
	return best, err
}

// addFiner adds levels between the first and the pivot, at resolutions that are evenly spaced in their logarithm.
// The number of groups is about in proportion to the resolution.
func (h *Hierarchy) addFiner(pivot *Level) error {
	first := h.top()
	ratio := first.diversity() / pivot.diversity()
	steps := min(mostBetween+1, int(math.Log(ratio)/math.Log(finerStep)))
	if steps < 2 {
		return nil
	}
	inside, err := first.sampleInside(pivot.labels)
	if err != nil {
		return err
	}
	c, err := first.chainOfSingletons(inside)
	if err != nil {
		return err
	}
	defer c.close()
	for step := steps - 1; step > 0; step-- {
		resolution := pivot.resolution * math.Pow(ratio, float64(step)/float64(steps))
		if err := c.merge(rule{objective: first.modularity(resolution)}); err != nil {
			return err
		}
		groups := c.top.diversity()
		if h.top().diversity() < finerClear*groups || groups < finerClear*pivot.diversity() {
			continue
		}
		if err := h.add(c, resolution, 0); err != nil {
			return err
		}
		if first.isDense() {
			if err := h.confirmSampled(pivot); err != nil {
				return err
			}
		}
	}
	return nil
}

// confirmSampled counts the totals of a level that was found on a sample, and takes it back if it has only fitted that.
func (h *Hierarchy) confirmSampled(pivot *Level) error {
	first, found := h.Levels[0], h.top()
	err := found.recount(found.count)
	if err == nil && found.inside()-first.inside() < leastFinerGain*(pivot.inside()-first.inside()) {
		found.Close()
		h.Levels = h.Levels[:len(h.Levels)-1]
	}
	return err
}

// leastFinerGain is the share of the links between the pivot's children that a finer level must bring inside its groups.
// Where communities have many neighbours and no groups of their own, merging by chance reaches about half of it.
const leastFinerGain = 0.1

// finerClear takes the place of clearStep below the pivot, where a level that is much like its neighbour adds nothing.
const finerClear = 1.5

// add appends the present partition of a chain as a level. The parent of a remainder is the new level's remainder.
func (h *Hierarchy) add(c *chain, resolution, price float64) error {
	l, err := c.level()
	if err != nil {
		return err
	}
	l.resolution = resolution
	l.groupPrice = price
	for node, label := range h.top().labels.All() {
		if remainder := h.top().remainder; remainder != nil && label == *remainder {
			l.remainder = new(l.labels.At(node))
			break
		}
	}
	h.Levels = append(h.Levels, l)
	return nil
}

// A low resolution spares small groups on the rim of a large one, so each group also has a price. It is this share of
// V/G², which is what merging two of G equal groups costs at resolution 1.
const rimPrice = 1.0 / 16

// addCoarser lowers the resolution step by step.
// Groups that are all equally close become one in a single step. If that leaves too many, the price rises instead.
func (h *Hierarchy) addCoarser(resolution float64) error {
	top := h.top()
	err := h.coarsen(func(groups float64) (float64, float64) {
		if resolution > 1 {
			resolution = max(1, resolution/2)
			return resolution, 0
		}
		resolution /= math.Sqrt2
		return resolution, rimPrice * top.Volume / (groups * groups)
	})
	if err != nil {
		return err
	}
	scale := rimPrice
	return h.coarsen(func(groups float64) (float64, float64) {
		scale *= priceStep
		return 1, scale * top.Volume / (groups * groups)
	})
}

// coarsen merges at the resolutions and prices that next gives, which must grow ever more eager. It keeps a level
// whenever the groups have become few enough to reach fewGroups in the levels that are left.
func (h *Hierarchy) coarsen(next func(groups float64) (resolution, price float64)) error {
	if len(h.Levels) == MostLevels || h.top().diversity() <= fewGroups {
		return nil
	}
	c, err := h.top().newChain(h.top().graph)
	if err != nil {
		return err
	}
	defer c.close()
	const rounding = 1.001 // within it, only the components are left
	least, err := c.top.componentDiversity()
	for err == nil && len(h.Levels) < MostLevels && h.top().diversity() > fewGroups*least && c.top.diversity() > rounding*least {
		resolution, price := next(c.top.diversity())
		err = c.merge(rule{objective: c.top.modularity(resolution), price: price})
		if err != nil {
			return err
		}
		kept, groups := h.top().diversity(), c.top.diversity()
		if groups < leastGroups {
			break
		}
		if kept >= groups*max(clearStep, math.Pow(kept/(fewGroups*least), 1/float64(MostLevels-len(h.Levels)))) {
			err = h.add(c, resolution, price)
		}
	}
	return err
}

// componentDiversity returns the diversity that is left when every component of a coarse graph is one group.
func (l *Level) componentDiversity() (float64, error) {
	roots, err := pieces(l.engine, l.graph, Labels{})
	if err != nil {
		return 0, err
	}
	components := &Level{Optimiser: l.Optimiser, graph: l.graph, coarse: true, labels: roots}
	defer components.Close()
	if err := components.recount(roots.Len()); err != nil {
		return 0, err
	}
	return components.diversity(), nil
}
