package paths

// This file counts the paths between given pairs. It starts from the end with fewer links, the near one, so the counts
// are the same both ways. Pairs are taken in batches, each of which reads its lists in two sweeps over the graph.

import (
	"cmp"
	"context"
	"slices"
)

const (
	// Where counts are sampled, so many neighbours of the near end are followed, and so many of the ways on from each
	// are weighed. With more, recall rises by less than a hundredth.
	firstSteps  = 32
	secondSteps = 4
	// batchArcs is about the most link ends that a batch holds.
	batchArcs = 1 << 17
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
	three uint64  // in fixed point, over the first steps that are followed
	scale float64 // how many each of those stands for
}

// Between returns the counts of each pair.
func (c *Counter) Between(ctx context.Context, pairs []Pair) ([]Counts, error) {
	counts := make([]Counts, len(pairs))
	var batch []span
	held := 0
	for i, pair := range pairs {
		s, err := c.orient(pair)
		if err != nil {
			return nil, err
		}
		s.Counts = &counts[i]
		batch = append(batch, s)
		held += min(s.near.degree, longestList) + min(s.far.degree, longestList)
		if held < batchArcs && i+1 < len(pairs) {
			continue
		}
		if err := cmp.Or(ctx.Err(), c.count(batch)); err != nil {
			return nil, err
		}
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
	var common []uint32
	for i := range batch {
		s := &batch[i]
		if err := c.findLinks(s); err != nil {
			return err
		}
		common = appendCommon(common[:0], s.near.list, s.far.list)
		two, err := c.sumShares(common, firstSteps)
		if err != nil {
			return err
		}
		s.Two = float64(two) / one * s.far.scale()
		steps := slices.DeleteFunc(slices.Clone(s.near.list), func(x uint32) bool { return x == s.far.node })
		steps, s.scale = c.thin(steps, firstSteps)
		for _, x := range steps {
			visits = append(visits, visitTo(x, i))
		}
	}
	slices.Sort(visits)
	for _, v := range visits {
		if err := c.follow(&batch[v.place()], v.node(), &common); err != nil {
			return err
		}
	}
	for _, s := range batch {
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
func (c *Counter) follow(s *span, x uint32, scratch *[]uint32) error {
	degree, err := c.Degree(x)
	if err != nil || share(degree) == 0 {
		return err
	}
	list, err := c.recall(x, degree)
	if err != nil {
		return err
	}
	*scratch = appendCommon((*scratch)[:0], list, s.far.list)
	onward, err := c.sumShares(slices.DeleteFunc(*scratch, func(y uint32) bool { return y == s.near.node }), secondSteps)
	s.three += share(degree) * onward
	return err
}

// sumShares returns Σ 1/d over some nodes in fixed point, from a sample of at most so many. It overwrites the nodes.
func (c *Counter) sumShares(nodes []uint32, most int) (uint64, error) {
	nodes, scale := c.thin(nodes, most)
	sum := uint64(0)
	for _, node := range nodes {
		degree, err := c.Degree(node)
		if err != nil {
			return 0, err
		}
		sum += share(degree)
	}
	return uint64(float64(sum) * scale), nil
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
