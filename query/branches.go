package query

// This file finds the links of a node that the model holds likeliest, by branch and bound over the tree of communities.
//
// The bound of a community is the probability of a link to its most popular node, if that lay wholly in it. A mixed
// node never beats the bounds of all its communities, so the search is exact while its allowance lasts. It opens
// the communities from the highest bound, and stops at the first whose bound misses the ranking.

import (
	"container/heap"
	"math"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/kithdb/kithdb/index/membership"
)

// A branch is a community that waits to be searched.
type branch struct {
	level   int
	lineage membership.Lineage // below the level it is Elsewhere
	bound   float64
}

// branches is a heap with the highest bound first.
type branches []branch

func (b branches) Len() int           { return len(b) }
func (b branches) Less(i, j int) bool { return b[i].bound > b[j].bound }
func (b branches) Swap(i, j int)      { b[i], b[j] = b[j], b[i] }
func (b *branches) Push(x any)        { *b = append(*b, x.(branch)) }

func (b *branches) Pop() any {
	last := (*b)[len(*b)-1]
	*b = (*b)[:len(*b)-1]
	return last
}

// A linkSearch is a search on level 0 whose score is the probability of a link from one node.
type linkSearch struct {
	*search
	bound   func(lineage membership.Lineage, in float32) float64 // the score of a node that lies wholly there
	waiting branches
	queued  map[[2]uint32]bool // the node's own communities, by level and number
}

// roundingSlack widens the bound of a block, because stored weights sum to 1 only within the rounding of float32.
const roundingSlack = 1 + 1e-6

// throughBlocks searches the blocks of level 0, each of which has a rate of its own.
func (s *linkSearch) throughBlocks() error {
	for k := range uint32(s.fit.Numbers) {
		if err := s.queue(0, membership.Lineage{k}, roundingSlack); err != nil {
			return err
		}
	}
	return s.openBranches()
}

// throughTree searches the node's own communities, then the other children of their ancestors, and then the rest.
func (s *linkSearch) throughTree(own *membership.Row) error {
	for _, e := range own.Entries() {
		if err := s.considerCommunity(0, e.Community, math.Inf(1)); err != nil {
			return err
		}
		s.queued[[2]uint32{0, e.Community}] = true
		if err := s.queueAncestors(e.Community); err != nil {
			return err
		}
	}
	if err := s.openBranches(); err != nil {
		return err
	}
	return s.throughPopular()
}

// queueAncestors queues the ancestors of one of the node's own communities. Each stands for its other children, whose
// members link to the node at the ancestor's rate.
func (s *linkSearch) queueAncestors(k uint32) error {
	lineage, err := s.fit.Lineage(k)
	for level := 1; err == nil && level < s.fit.Levels; level++ {
		lineage[level-1] = membership.Elsewhere
		if key := [2]uint32{uint32(level), lineage[level]}; !s.queued[key] {
			s.queued[key] = true
			err = s.queue(level, lineage, 1)
		}
	}
	return err
}

// queue adds a community to those that wait, unless its bound misses the ranking already.
func (s *linkSearch) queue(level int, lineage membership.Lineage, slack float64) error {
	c, err := s.fit.AtLevel(level).Community(lineage[level])
	if err != nil {
		return err
	}
	if bound := slack * s.bound(lineage, c.Popularity); bound >= s.top.Bar() {
		heap.Push(&s.waiting, branch{level, lineage, bound})
	}
	return nil
}

func (s *linkSearch) openBranches() error {
	for len(s.waiting) > 0 && s.waiting[0].bound >= s.top.ExactBar() && !s.spent() {
		if err := s.ctx.Err(); err != nil {
			return err
		}
		if err := s.open(heap.Pop(&s.waiting).(branch)); err != nil {
			return err
		}
	}
	return nil
}

// open considers the nodes of a community, or queues its children. Without popularities the children's bounds would all
// be its own, so it takes the nodes at once, of which only the first few can win the tie.
func (s *linkSearch) open(b branch) error {
	k := b.lineage[b.level]
	if b.level == 0 || !s.fit.HasPopularity() {
		return s.considerCommunity(b.level, k, b.bound)
	}
	children, err := s.fit.AtLevel(b.level).Children(k)
	if err != nil {
		return err
	}
	s.allowance -= 2*pageCost + int(children.GetCardinality())
	for child := range roaring.Values(children) {
		if s.queued[[2]uint32{uint32(b.level - 1), child}] {
			continue
		}
		b.lineage[b.level-1] = child
		if err := s.queue(b.level-1, b.lineage, 1); err != nil {
			return err
		}
	}
	return nil
}

// throughPopular considers the nodes that meet the node nowhere. Only popularity tells them apart, so it follows the
// stored ranking by that, and stops at the first that misses. Only a hub can use the ranking up, and then it reads on.
func (s *linkSearch) throughPopular() error {
	popular, err := s.fit.Popular()
	if err != nil {
		return err
	}
	var apart membership.Lineage
	for level := range apart {
		apart[level] = membership.Elsewhere
	}
	var row membership.Row
	bound := math.Inf(1)
	for _, node := range popular {
		if s.spent() {
			return nil
		}
		s.allowance -= pageCost
		if err := s.fit.Row(node, &row); err != nil {
			return err
		}
		bound = s.bound(apart, row.In)
		if bound < s.top.ExactBar() {
			return nil
		}
		if s.seen.CheckedAdd(node) {
			if err := s.offer(node, &row); err != nil {
				return err
			}
		}
	}
	all := roaring.New()
	all.AddRange(0, uint64(s.graph.Nodes))
	return s.consider(all, bound)
}
