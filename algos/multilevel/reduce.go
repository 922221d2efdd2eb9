package multilevel

import (
	"slices"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/flat"
)

// A ceiling of k groups goes to the largest groups, in whatever component they lie. A component with one of those is
// served. The others are left over, and no merge can help them, since they have no link to the rest.

// served says for each node of a coarse graph whether its component has one of the k largest, and counts those nodes.
func (l *Level) served(k int) (served engine.Array[bool], count int, err error) {
	roots, err := pieces(l.engine, l.graph, Labels{})
	if err != nil {
		return served, 0, err
	}
	defer roots.Close()
	bySize, err := engine.NewTable[uint64](l.engine, l.count, labelMemory)
	if err != nil {
		return served, 0, err
	}
	defer engine.FreeTable(l.engine, bySize)
	for node, g := range l.groups.All() {
		bySize[node] = uint64(^g.size)<<32 | uint64(node)
	}
	slices.Sort(bySize)
	served, err = engine.NewArray[bool](l.engine, l.count, labelMemory)
	if err != nil {
		return served, 0, err
	}
	for _, key := range bySize[:min(k, l.count)] {
		served.Set(roots.At(uint32(key)), true)
	}
	for node, root := range roots.All() {
		served.Set(node, served.At(root))
		count += flat.Count(served.At(node))
	}
	return served, count, nil
}

// reduce merges groups until the served components have k. The rules must grow ever more eager to merge.
func (c *chain) reduce(k int, next func() rule) error {
	for {
		served, count, err := c.top.served(k)
		if err == nil && count > k {
			r := next()
			r.floor = c.top.count - (count - k)
			r.only = served.At
			err = c.merge(r)
		}
		served.Close()
		if err != nil || count <= k {
			return err
		}
	}
}

const (
	// firstResolution, for each group that is wanted, is too high to leave so few.
	firstResolution = 16
	// priceStep is the factor by which the price of a group rises. Merges within one step come in no particular order.
	priceStep = 1.5
	// firstPrice, as a share of V/k², merges only crumbs.
	firstPrice = 1.0 / 64
)

// partResolutions are the factors above a level's own resolution at which its groups are cut into parts.
var partResolutions = []float64{1, 2, 4}

// Reduce returns a level of the same graph on which the served components have at most k groups, each connected.
// It merges the groups of l, and parts none.
func (l *Level) Reduce(k int) (*Level, error) {
	c, err := l.newChain(l.graph)
	if err != nil {
		return nil, err
	}
	defer c.close()
	reduced, err := c.top.reduceSingletons(k)
	if err != nil {
		return nil, err
	}
	defer reduced.Close()
	lift(c.labels, reduced.labels)
	return l.with(c.labels, reduced.groups, reduced.count)
}

// reduceSingletons is Reduce for a level on which each node is a group of its own.
//
// It lowers the resolution of modularity until k are left. If resolution 1 leaves more, it sets a rising price on each
// group, which merges the small ones first. A resolution below 1 would spare them and merge the large ones.
func (l *Level) reduceSingletons(k int) (*Level, error) {
	modular, err := l.mostModular()
	if err != nil {
		return nil, err
	}
	defer modular.Close()
	from, resolution := modular, 1.0
	if modular.diversity() <= float64(k) {
		from, resolution = l, float64(2*firstResolution*k)
	}
	price := 0.0
	next := func() rule {
		if resolution == 1 {
			price = max(price*priceStep, firstPrice*l.Volume/float64(k)/float64(k))
		}
		resolution = max(1, resolution/2)
		return rule{objective: l.modularity(resolution), price: price}
	}
	merged, err := from.merged(k, next)
	if err != nil {
		return nil, err
	}
	defer merged.Close()
	for _, finer := range partResolutions {
		if err := merged.moveParts(l, finer*resolution, rule{objective: l.modularity(resolution), floor: merged.count}); err != nil {
			return nil, err
		}
	}
	if err := merged.connect(); err != nil {
		return nil, err
	}
	reduced, err := merged.merged(k, next)
	if err == nil {
		reduced.resolution = resolution
	}
	return reduced, err
}

// merged returns a new level on which chain.reduce has merged the groups of l.
func (l *Level) merged(k int, next func() rule) (*Level, error) {
	c, err := l.newChain(l.graph)
	if err != nil {
		return nil, err
	}
	defer c.close()
	if err := c.reduce(k, next); err != nil {
		return nil, err
	}
	return c.level()
}

// ReduceByLength is Reduce for a start: it sets a rising price, in nats, on each group of the description.
func (l *Level) ReduceByLength(k int) (*Level, error) {
	price := 0.5
	reduced, err := l.merged(k, func() rule {
		price *= 2
		return rule{objective: l.description(true), price: price}
	})
	if err == nil {
		err = reduced.settle(rule{objective: l.description(false), floor: reduced.count})
	}
	return reduced, err
}

// GatherRemainder makes one group of the components that a ceiling of k leaves over. With full, it is the last of
// the k, and otherwise one more.
func (l *Level) GatherRemainder(k int, full bool) error {
	if l.count <= k {
		return nil
	}
	c, err := l.newChain(l.graph)
	if err != nil {
		return err
	}
	defer c.close()
	served, count, err := c.top.served(k)
	if err != nil {
		return err
	}
	defer served.Close()
	remainder := uint32(count - flat.Count(full))
	next := uint32(0)
	for node, isServed := range served.All() {
		c.top.labels.Set(node, remainder)
		if isServed {
			c.top.labels.Set(node, next)
			next++
		}
	}
	lift(c.labels, c.top.labels)
	l.labels.Copy(c.labels)
	l.remainder = &remainder
	return l.recount(int(remainder) + 1)
}
