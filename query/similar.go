package query

// This file finds the nodes that are similar to one.

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/index/paths"
	"github.com/kithdb/kithdb/internal/ranking"
)

// Similar returns the nodes whose memberships are most like those of id, by the cosine π·π' / (|π| |π'|).
// Only nodes that share a community with it are read. Ties go to the node that shares most neighbours with it, and
// then to the id that sorts first.
func (f *Fit) Similar(ctx context.Context, id string, limit int) ([]Scored, error) {
	var own membership.Row
	node, err := f.row(id, &own, nil)
	if err != nil {
		return nil, err
	}
	if err := checkLimit(limit); err != nil {
		return nil, err
	}
	square := own.Dot(&own)
	cosine := func(row *membership.Row) float64 { return min(1, own.Dot(row)/math.Sqrt(square*row.Dot(row))) }
	s := f.newSearch(ctx, limit, func(_ uint32, row *membership.Row) (float64, error) { return cosine(row), nil })
	s.seen.Add(node)
	all, several, err := f.sharersOf(&own)
	if err != nil {
		return nil, err
	}
	if err := s.consider(several, 1); err != nil {
		return nil, err
	}
	// Each other node shares one community with it, and is at best wholly in that. This spares most of a large one.
	for _, e := range own.Entries() {
		whole := membership.Row{Len: 1, Slots: [membership.Slots]membership.Entry{{Community: e.Community, Weight: 1}}}
		if !s.top.Admits(0, cosine(&whole)) {
			continue
		}
		if err := s.considerCommunity(f.fit.Level, e.Community, cosine(&whole)); err != nil {
			return nil, err
		}
	}
	s.seen.Or(all)
	if !f.fit.CountsBetween() { // a fit of store format 1 breaks ties by id
		return results(f, s.top.Items(), scored)
	}
	items, err := s.byNeighbours(node, limit)
	if err != nil {
		return nil, err
	}
	return results(f, items, scored)
}

// sharersOf returns the nodes with a share in any community of a row, and those with a share in several of them.
// It holds one community at a time, since a set takes up to a bit for each node of the graph.
func (f *Fit) sharersOf(row *membership.Row) (all, several *roaring.Bitmap, err error) {
	several = roaring.New()
	all = roaring.New()
	for _, e := range row.Entries() {
		sharers, err := f.fit.Sharers(e.Community)
		if err != nil {
			return nil, nil, err
		}
		several.Or(roaring.And(all, sharers))
		all.Or(sharers)
	}
	return all, several, nil
}

// byNeighbours returns the ranking of a finished search, with its ties broken by the neighbours shared with a node.
// Whoever gains by that shares a neighbour with it, so only the nodes that are two steps away can join the ranking.
func (s *search) byNeighbours(node uint32, limit int) ([]ranking.Item, error) {
	walk, err := paths.NewCounter(s.graph, s.fit).From(s.ctx, node)
	if err != nil {
		return nil, err
	}
	items := slices.Clone(s.top.Items())
	if len(items) == 0 {
		return nil, nil
	}
	listed := roaring.New()
	for _, item := range items {
		listed.Add(item.Node)
	}
	near := walk.Best(limit+spareRows, func(other uint32, _ paths.Counts, shared int) float64 {
		if !s.seen.Contains(other) || listed.Contains(other) {
			return 0
		}
		return float64(shared)
	})
	least := items[len(items)-1].Score
	var row membership.Row
	for other := range roaring.Values(near) {
		if err := s.fit.Row(other, &row); err != nil {
			return nil, err
		}
		score, err := s.score(other, &row)
		if err != nil {
			return nil, err
		}
		if score >= least {
			items = append(items, ranking.Item{Node: other, Score: score})
		}
	}
	slices.SortFunc(items, func(a, b ranking.Item) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(walk.Shared(b.Node), walk.Shared(a.Node)), cmp.Compare(a.Node, b.Node))
	})
	return items[:min(limit, len(items))], nil
}
