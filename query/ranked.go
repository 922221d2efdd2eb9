package query

import (
	"context"
	"math"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/internal/ranking"
)

// MaxRanked is the longest list that Bridges, Similar and Recommend give.
const MaxRanked = membership.Ranked / 2

// A Scored is a node in a ranking.
type Scored struct {
	ID    string  `json:"id"`
	Score float64 `json:"score"`
}

// A Recommendation is a link that the graph lacks.
type Recommendation struct {
	ID          string  `json:"id"`
	Probability float64 `json:"probability"`
}

func checkLimit(limit int) error {
	if limit < 1 || limit > MaxRanked {
		return option.Errorf("%w: %v, and a ranking has from 1 to %d nodes; %v gives every node",
			ErrUnanswerable, option.Limit.Is(limit), MaxRanked, option.CallExport)
	}
	return nil
}

// A search ranks candidates by a score of their rows, each once.
type search struct {
	*Fit
	ctx   context.Context
	top   *ranking.Top
	seen  *roaring.Bitmap
	score func(*membership.Row) float64
}

func (f *Fit) newSearch(ctx context.Context, limit int, score func(*membership.Row) float64) *search {
	return &search{f, ctx, ranking.NewTop(limit), roaring.New(), score}
}

// consider scores the nodes that are new, in order. It stops early once no later node could enter the ranking,
// because none scores above most.
func (s *search) consider(nodes *roaring.Bitmap, most float64) error {
	nodes.AndNot(s.seen)
	s.seen.Or(nodes)
	var row membership.Row
	n := 0
	for node := range roaring.Values(nodes) {
		if err := s.fit.Row(node, &row); err != nil {
			return err
		}
		if s.top.Add(node, s.score(&row)); s.top.Bar() >= most {
			break
		}
		if n++; n%1024 == 0 && s.ctx.Err() != nil {
			return s.ctx.Err()
		}
	}
	return nil
}

// naming returns the nodes whose rows name any of the communities.
func (f *Fit) naming(entries ...membership.Entry) (*roaring.Bitmap, error) {
	nodes := roaring.New()
	for _, e := range entries {
		if err := f.fit.Members(e.Community, addTo(nodes)); err != nil {
			return nil, err
		}
		if err := f.fit.Fringe(e.Community, addTo(nodes)); err != nil {
			return nil, err
		}
	}
	return nodes, nil
}

func results[T any](s *search, of func(id string, score float64) T) ([]T, error) {
	list := []T{}
	for _, item := range s.top.Items() {
		id, err := s.graph.ID(item.Node)
		if err != nil {
			return nil, err
		}
		list = append(list, of(id, item.Score))
	}
	return list, nil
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
	s := f.newSearch(context.Background(), limit, func(row *membership.Row) float64 { return row.Bridgeness(f.fit.K) })
	if err := s.consider(roaring.BitmapOf(nodes[:min(limit, len(nodes))]...), math.Inf(1)); err != nil {
		return nil, err
	}
	return results(s, scored)
}

// Similar returns the nodes whose memberships are most like those of id, by the cosine of the two rows.
// Only nodes that share a community with it are read. Ties go to the id that sorts first.
func (f *Fit) Similar(ctx context.Context, id string, limit int) ([]Scored, error) {
	var own membership.Row
	node, err := f.row(id, &own)
	if err == nil {
		err = checkLimit(limit)
	}
	if err != nil {
		return nil, err
	}
	square := own.Dot(&own)
	s := f.newSearch(ctx, limit, func(row *membership.Row) float64 { return min(1, own.Dot(row)/math.Sqrt(square*row.Dot(row))) })
	s.seen.Add(node)
	candidates, err := f.naming(own.Entries()...)
	if err == nil {
		err = s.consider(candidates, 1)
	}
	if err != nil {
		return nil, err
	}
	return results(s, scored)
}
