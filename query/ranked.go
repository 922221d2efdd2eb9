package query

// This file ranks nodes by their memberships alone: the bridges, and the nodes that are similar to one.

import (
	"context"
	"math"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/kithdb/kithdb/index/membership"
)

// A Scored is a node in a ranking.
type Scored struct {
	ID    string  `json:"id"`
	Name  string  `json:"name,omitempty"`
	Score float64 `json:"score"`
}

func scored(id, name string, score float64) Scored { return Scored{id, name, score} }

// Bridges returns the nodes that span communities most, by bridgeness.
func (f *Fit) Bridges(limit int) ([]Scored, error) {
	if err := checkLimit(limit); err != nil {
		return nil, err
	}
	nodes, err := f.fit.Bridges()
	if err != nil {
		return nil, err
	}
	nodes = nodes[:min(limit, len(nodes))]
	s := f.newSearch(context.Background(), limit, func(row *membership.Row) (float64, error) { return row.Bridgeness(f.fit.K), nil })
	if err := s.consider(roaring.BitmapOf(nodes...), math.Inf(1)); err != nil {
		return nil, err
	}
	return results(s, scored)
}

// Similar returns the nodes whose memberships are most like those of id, by the cosine π·π' / (|π| |π'|).
// Only nodes that share a community with it are read. Ties go to the id that sorts first.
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
	s := f.newSearch(ctx, limit, func(row *membership.Row) (float64, error) { return cosine(row), nil })
	s.seen.Add(node)
	sharers, several, err := f.sharersOf(&own)
	if err != nil {
		return nil, err
	}
	if err := s.consider(several, 1); err != nil {
		return nil, err
	}
	// Each other node shares one community with it, and is at best wholly in that. This spares most of a large one.
	for slot, e := range own.Entries() {
		whole := membership.Row{Len: 1, Slots: [membership.Slots]membership.Entry{{Community: e.Community, Weight: 1}}}
		if err := s.consider(sharers[slot], cosine(&whole)); err != nil {
			return nil, err
		}
	}
	return results(s, scored)
}

// sharersOf returns the nodes with a share in each community of a row, and those with a share in several of them.
func (f *Fit) sharersOf(row *membership.Row) (each []*roaring.Bitmap, several *roaring.Bitmap, err error) {
	several = roaring.New()
	all := roaring.New()
	for _, e := range row.Entries() {
		sharers, err := f.fit.Sharers(e.Community)
		if err != nil {
			return nil, nil, err
		}
		each = append(each, sharers)
		several.Or(roaring.And(all, sharers))
		all.Or(sharers)
	}
	return each, several, nil
}
