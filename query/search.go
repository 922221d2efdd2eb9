package query

// This file has the search that all rankings share: it scores the rows of candidates and keeps the best.

import (
	"context"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/internal/ranking"
)

// MaxRanked is the longest list that Bridges, Similar and Recommend give.
const MaxRanked = membership.Ranked / 2

// rowsPerCheck lets a search notice within a millisecond that it was cancelled.
const rowsPerCheck = 1024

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
	seen  *roaring.Bitmap // the nodes that were scored, or must not be
	score func(*membership.Row) (float64, error)
}

func (f *Fit) newSearch(ctx context.Context, limit int, score func(*membership.Row) (float64, error)) *search {
	return &search{Fit: f, ctx: ctx, top: ranking.NewTop(limit), seen: roaring.New(), score: score}
}

// consider scores the candidates that are new, by rising number. No score exceeds ceiling, and ties go to the lower
// number, so it stops at the first node that could not enter the ranking even with that score.
func (s *search) consider(candidates *roaring.Bitmap, ceiling float64) error {
	candidates.AndNot(s.seen)
	s.seen.Or(candidates)
	var row membership.Row
	scored := 0
	for node := range roaring.Values(candidates) {
		if !s.top.Admits(node, ceiling) {
			break
		}
		if err := s.offer(node, &row); err != nil {
			return err
		}
		scored++
		if scored%rowsPerCheck == 0 && s.ctx.Err() != nil {
			return s.ctx.Err()
		}
	}
	return nil
}

// offer reads the row of a node, and ranks it.
func (s *search) offer(node uint32, row *membership.Row) error {
	if err := s.fit.Row(node, row); err != nil {
		return err
	}
	score, err := s.score(row)
	s.top.Add(node, score)
	return err
}

// considerCommunity considers the nodes that have a share in a community of some level, members or not.
func (s *search) considerCommunity(level int, k uint32, ceiling float64) error {
	candidates, err := s.fit.AtLevel(level).Sharers(k)
	if err != nil {
		return err
	}
	return s.consider(candidates, ceiling)
}

// results returns the ranking, best first, with each node as item makes it.
func results[T any](s *search, item func(id, name string, score float64) T) ([]T, error) {
	list := []T{}
	texts := s.names.Reader(s.graph)
	for _, ranked := range s.top.Items() {
		id, name, err := s.Graph().label(&texts, ranked.Node)
		if err != nil {
			return nil, err
		}
		list = append(list, item(id, name, ranked.Score))
	}
	return list, nil
}
