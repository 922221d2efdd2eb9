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
	Score float64 `json:"score"`
}

func scored(id string, score float64) Scored { return Scored{id, score} }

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
	s := f.newSearch(context.Background(), limit, func(row *membership.Row) float64 { return row.Bridgeness(f.fit.K) })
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
	s := f.newSearch(ctx, limit, cosine)
	s.seen.Add(node)
	if err := s.considerCommunities(1, own.Entries()...); err != nil {
		return nil, err
	}
	return results(s, scored)
}
