package query

// This file ranks the bridges.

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
	s := f.newSearch(context.Background(), limit, func(_ uint32, row *membership.Row) (float64, error) { return row.Bridgeness(f.fit.K), nil })
	if err := s.consider(roaring.BitmapOf(nodes...), math.Inf(1)); err != nil {
		return nil, err
	}
	return results(f, s.top.Items(), scored)
}
