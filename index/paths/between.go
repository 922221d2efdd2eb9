package paths

// This file counts the paths between given pairs. It starts from the end with fewer links, the near one, so the counts
// are the same both ways. Pairs are taken in batches, each of which reads its lists in two sweeps over the graph.

import (
	"cmp"
	"context"
	"slices"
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

// A span is a pair on its way to its counts.
type span struct {
	Pair
	near, far end
	*Counts
	two, three uint64  // in fixed point
	scale      float64 // how many first steps each one that is followed stands for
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
	var batch []span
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

func (c *Counter) orient(pair Pair) (s span, err error) {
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

// A visit is a node whose list a span needs, above the place of that span, so that visits sort by node.
type visit uint64

func visitTo(node uint32, place int) visit { return visit(node)<<32 | visit(place) }

func (v visit) node() uint32 { return uint32(v >> 32) }
func (v visit) place() int   { return int(uint32(v)) }

func (c *Counter) count(batch []span) error {
	if err := c.readEnds(batch); err != nil {
		return err
	}
	var visits []visit
	for i := range batch {
		s := &batch[i]
		if err := c.findLinks(s); err != nil {
			return err
		}
		c.common = appendCommon(c.common[:0], s.near.list, s.far.list)
		if err := c.add(&s.two, 1, c.common, mostCommon); err != nil {
			return err
		}
		steps := slices.DeleteFunc(slices.Clone(s.near.list), func(x uint32) bool { return x == s.far.node })
		steps, s.scale = c.thin(steps, firstSteps)
		for _, x := range steps {
			visits = append(visits, visitTo(x, i))
		}
	}
	slices.Sort(visits)
	for _, v := range visits {
		if err := c.follow(&batch[v.place()], v.node()); err != nil {
			return err
		}
	}
	if err := c.settle(); err != nil {
		return err
	}
	for _, s := range batch {
		s.Two = float64(s.two) / one * s.far.scale()
		s.Three = float64(s.three) / (one * one) * s.scale * s.near.scale() * s.far.scale()
	}
	return nil
}

// findLinks notes the links between the two ends themselves.
func (c *Counter) findLinks(s *span) (err error) {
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
func (c *Counter) readEnds(batch []span) error {
	ends := make([]*end, 0, 2*len(batch))
	for i := range batch {
		ends = append(ends, &batch[i].near, &batch[i].far)
	}
	slices.SortFunc(ends, func(a, b *end) int { return cmp.Compare(a.node, b.node) })
	for i, e := range ends {
		if i > 0 && ends[i-1].node == e.node {
			e.list = ends[i-1].list
			continue
		}
		list, err := c.recall(e.node, e.degree)
		if err != nil {
			return err
		}
		e.list = slices.Clone(list)
	}
	return nil
}

// follow adds the paths near–x–y–far through one x.
func (c *Counter) follow(s *span, x uint32) error {
	degree, err := c.Degree(x)
	if err != nil || share(degree) == 0 {
		return err
	}
	list, err := c.recall(x, degree)
	if err != nil {
		return err
	}
	c.common = appendCommon(c.common[:0], list, s.far.list)
	onward := slices.DeleteFunc(c.common, func(y uint32) bool { return y == s.near.node })
	return c.add(&s.three, share(degree), onward, secondSteps)
}

// add has a sum gain before · Σ 1/d over some last stops, or an estimate from so many, by the time of the next settle.
// It overwrites the stops.
func (c *Counter) add(sum *uint64, before uint64, stops []uint32, most int) error {
	stops, scale := c.thin(stops, most)
	for _, stop := range stops {
		c.pending = append(c.pending, pending{stop, uint32(before), scale, sum})
	}
	if len(c.pending) < mostPending {
		return nil
	}
	return c.settle()
}

// settle adds the pending paths to their sums.
func (c *Counter) settle() (err error) {
	slices.SortFunc(c.pending, func(a, b pending) int { return cmp.Compare(a.stop, b.stop) })
	degree := 0
	for i, p := range c.pending {
		if err == nil && (i == 0 || p.stop != c.pending[i-1].stop) {
			degree, err = c.Degree(p.stop)
		}
		*p.sum += uint64(p.before) * uint64(float64(share(degree))*p.scale)
	}
	c.pending = c.pending[:0]
	return err
}

// appendCommon appends the items that two sorted lists share.
func appendCommon(common, a, b []uint32) []uint32 {
	const lopsided = 16 // from this ratio of the lengths, a search for each item beats a merge
	if len(a) > len(b) {
		a, b = b, a
	}
	search := len(b) >= lopsided*len(a)
	at := 0
	for _, item := range a {
		if search {
			skipped, _ := slices.BinarySearch(b[at:], item)
			at += skipped
		}
		for at < len(b) && b[at] < item {
			at++
		}
		if at < len(b) && b[at] == item {
			common = append(common, item)
		}
	}
	return common
}
