package paths

// This file counts the paths between given pairs. It starts from the end with fewer links, the near one, so the counts
// are the same both ways. Pairs are taken in batches, each of which reads its lists in two sweeps over the graph.

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/kithdb/kithdb/internal/extsort"
)

const (
	// Where counts are sampled, so many common neighbours are weighed, so many neighbours of the near end are followed,
	// and so many of the ways on from each are weighed. With more, recall rises by less than a hundredth.
	mostCommon  = 32
	firstSteps  = 16
	secondSteps = 4
	// batchArcs is about the most link ends that a batch holds.
	batchArcs = 1 << 18
	// mostPending is about the most paths that wait for the degree of their last stop.
	mostPending = 1 << 14
)

// A Pair is two different nodes.
type Pair struct{ A, B uint32 }

// An end is one node of a pair.
type end struct {
	node   uint32
	degree int
	list   []uint32
}

// scale returns how many neighbours each one in the list stands for.
func (e *end) scale() float64 { return float64(e.degree) / float64(max(1, len(e.list))) }

// A pairState is a pair on its way to its counts.
type pairState struct {
	Pair
	near, far end
	*Counts
	two, three uint64   // in fixed point
	steps      []uint32 // the first steps that are followed
	scale      float64  // how many first steps each one that is followed stands for
}

// A pending path waits for the degree of its last stop. Degrees, like lists, are read fastest by rising node.
type pending struct {
	stop   uint32
	before uint32  // the share of the stop before it, or 1
	scale  float64 // how many paths it stands for
	sum    *uint64
}

// Between returns the counts of each pair.
func (c *Counter) Between(ctx context.Context, pairs []Pair) ([]Counts, error) {
	counts := make([]Counts, len(pairs))
	var batch []pairState
	held := 0
	counted := map[uint32]bool{}
	for i, pair := range pairs {
		s, err := c.orient(pair)
		if err != nil {
			return nil, err
		}
		s.Counts = &counts[i]
		batch = append(batch, s)
		for _, e := range []end{s.near, s.far} {
			if !counted[e.node] {
				held += min(e.degree, longestList)
			}
			counted[e.node] = true
		}
		if held < batchArcs && i+1 < len(pairs) {
			continue
		}
		if err := cmp.Or(ctx.Err(), c.count(batch)); err != nil {
			return nil, err
		}
		clear(counted)
		clear(batch)
		batch = batch[:0]
		held = 0
	}
	return counts, nil
}

func (c *Counter) orient(pair Pair) (s pairState, err error) {
	s.Pair = pair
	s.near.node = min(pair.A, pair.B)
	s.far.node = max(pair.A, pair.B)
	for _, e := range []*end{&s.near, &s.far} {
		e.degree, err = c.Degree(e.node)
		if err != nil {
			return s, err
		}
	}
	if s.near.degree > s.far.degree {
		s.near, s.far = s.far, s.near
	}
	return s, nil
}

// visitTo packs a node whose list is needed above the place of what needs it, so that visits sort by node.
func visitTo(node uint32, place int) uint64 { return uint64(node)<<32 | uint64(place) }

// Visit passes the places below n by rising node, as Sweep does, and so in the order in which lists are read fastest.
func (c *Counter) Visit(n int, nodeAt func(place int) uint32, each func(own *Counter, place int) error) error {
	visits := make([]uint64, n)
	for place := range visits {
		visits[place] = visitTo(nodeAt(place), place)
	}
	return c.byNode(visits, func(own *Counter, _ uint32, visits []uint64) (err error) {
		for i := 0; i < len(visits) && err == nil; i++ {
			err = each(own, int(uint32(visits[i])))
		}
		return err
	})
}

// isFirst reports whether a sorted visit is the first to its node, or lies just beyond the last.
func isFirst(visits []uint64, i int) bool {
	return i == 0 || i == len(visits) || visits[i]>>32 != visits[i-1]>>32
}

// byNode sorts visits, and passes those to each node together.
func (c *Counter) byNode(visits []uint64, each func(own *Counter, node uint32, visits []uint64) error) error {
	extsort.Radix(visits, make([]uint64, len(visits)), 1)
	for len(visits) > 0 {
		n, err := c.fetch(visits)
		if err == nil {
			err = c.Sweep(n, func(own *Counter, lo, hi int) error { return own.visitRange(visits, lo, hi, each) })
		}
		if err != nil {
			return err
		}
		visits = visits[n:]
	}
	return nil
}

// visitRange takes the nodes whose first visit lies in a range.
func (c *Counter) visitRange(visits []uint64, lo, hi int, each func(*Counter, uint32, []uint64) error) error {
	for ; lo < hi; lo++ {
		if !isFirst(visits, lo) {
			continue
		}
		end := lo + 1
		for !isFirst(visits, end) {
			end++
		}
		if err := each(c, uint32(visits[lo]>>32), visits[lo:end]); err != nil {
			return err
		}
	}
	return c.settle()
}

func (c *Counter) count(batch []pairState) error {
	if err := c.readEnds(batch); err != nil {
		return err
	}
	err := c.Sweep(len(batch), func(own *Counter, lo, hi int) error {
		for i := lo; i < hi; i++ {
			if err := own.begin(&batch[i]); err != nil {
				return err
			}
		}
		return own.settle()
	})
	if err != nil {
		return err
	}
	visits := make([]uint64, 0, firstSteps*len(batch))
	for i := range batch {
		for _, x := range batch[i].steps {
			visits = append(visits, visitTo(x, i))
		}
	}
	err = c.byNode(visits, func(own *Counter, x uint32, visits []uint64) error { return own.follow(batch, x, visits) })
	if err != nil {
		return err
	}
	for _, s := range batch {
		s.Two = float64(s.two) / one * s.far.scale()
		s.Three = float64(s.three) / (one * one) * s.scale * s.near.scale() * s.far.scale()
	}
	return nil
}

// begin adds the paths of one and two steps, and chooses the first steps of the longer ones.
func (c *Counter) begin(s *pairState) error {
	if err := c.findLinks(s); err != nil {
		return err
	}
	c.common = slices.DeleteFunc(append(c.common[:0], s.near.list...), func(x uint32) bool { return x == s.far.node })
	s.steps, s.scale = c.thin(c.common, firstSteps)
	s.steps = slices.Clone(s.steps)
	c.common = appendCommon(c.common[:0], s.near.list, s.far.list)
	return c.add(&s.two, 1, c.common, mostCommon)
}

// findLinks notes the links between the two ends themselves.
func (c *Counter) findLinks(s *pairState) (err error) {
	_, linked := slices.BinarySearch(s.near.list, s.far.node)
	if whole := len(s.near.list) == s.near.degree; whole && (!linked || !c.graph.Directed) {
		s.Forward, s.Back = linked, linked
		return nil
	}
	s.Forward, err = c.points(s.A, s.B)
	if err == nil {
		s.Back, err = c.points(s.B, s.A)
	}
	return err
}

// readEnds gives the ends their lists. Ends with one node share one.
func (c *Counter) readEnds(batch []pairState) error {
	ends := make([]*end, 0, 2*len(batch))
	visits := make([]uint64, 0, 2*len(batch))
	for i := range batch {
		for _, e := range []*end{&batch[i].near, &batch[i].far} {
			visits = append(visits, visitTo(e.node, len(ends)))
			ends = append(ends, e)
		}
	}
	return c.byNode(visits, func(own *Counter, node uint32, visits []uint64) error {
		list, err := own.recall(node, ends[uint32(visits[0])].degree)
		list = slices.Clone(list)
		for _, v := range visits {
			ends[uint32(v)].list = list
		}
		return err
	})
}

// follow adds the paths near–x–y–far through one x, for the pairs that visit it.
func (c *Counter) follow(batch []pairState, x uint32, visits []uint64) error {
	degree, err := c.Degree(x)
	if err != nil || share(degree) == 0 {
		return err
	}
	list, err := c.recall(x, degree)
	if err != nil {
		return err
	}
	if c.marks == nil {
		c.marks = new(marks)
	}
	c.marks.set(list)
	defer c.marks.clear(list)
	for _, v := range visits {
		s := &batch[uint32(v)]
		c.findCommon(list, s.far.list)
		onward := slices.DeleteFunc(c.common, func(y uint32) bool { return y == s.near.node })
		if err := c.add(&s.three, share(degree), onward, secondSteps); err != nil {
			return err
		}
	}
	return nil
}

// add adds before · Σ 1/d over some last stops to a sum, which has it after the next settle. Unless the counter is
// exact, it estimates that from at most so many. It overwrites the stops.
func (c *Counter) add(sum *uint64, before uint64, stops []uint32, most int) error {
	stops, scale := c.thin(stops, most)
	for _, stop := range stops {
		c.pending = append(c.pending, pending{stop, uint32(before), scale, sum})
	}
	if len(c.pending) < mostPending && !c.fit.HoldsDegrees() {
		return nil
	}
	return c.settle()
}

// settle adds the pending paths to their sums.
func (c *Counter) settle() (err error) {
	if !c.fit.HoldsDegrees() {
		slices.SortFunc(c.pending, func(a, b pending) int { return cmp.Compare(a.stop, b.stop) })
	}
	degree := 0
	for i, p := range c.pending {
		if err == nil && (i == 0 || p.stop != c.pending[i-1].stop) {
			degree, err = c.Degree(p.stop)
		}
		atomic.AddUint64(p.sum, uint64(p.before)*uint64(float64(share(degree))*p.scale))
	}
	c.pending = c.pending[:0]
	return err
}
