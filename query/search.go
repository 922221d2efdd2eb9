package query

// This file has the search that all rankings share: it scores the rows of candidates and keeps the best.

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

// spareRows is how many more nodes than asked for a search takes from a walk on a large graph. Each may cost a page.
const spareRows = 256

// rowsPerCheck lets a search notice within a millisecond that it was cancelled.
const rowsPerCheck = 1024

func checkLimit(limit int) error {
	if limit < 1 || limit > MaxRanked {
		return option.Errorf("%w: %v, and a ranking has from 1 to %d nodes; %v gives every node",
			ErrUnanswerable, option.Limit.Is(limit), MaxRanked, option.CallExport)
	}
	return nil
}

// A scorer gives the score of a node, from its row.
type scorer func(node uint32, row *membership.Row) (float64, error)

// A search ranks candidates by a score of their rows, each once.
type search struct {
	*Fit
	ctx   context.Context
	top   *ranking.Top
	seen  *roaring.Bitmap // the nodes that were scored, or must not be
	score scorer
	// allowance is the work that is left, in rows. A search that has spent it and has a full ranking reads no more.
	allowance int
	last      uint32 // the node that was read last
}

// A row that lies more than nearRows after the last one costs a page, which is as much as pageCost rows.
const (
	nearRows = 64
	pageCost = 48
)

func (s *search) spent() bool { return s.allowance < 0 && s.top.ExactBar() > math.Inf(-1) }

func (f *Fit) newSearch(ctx context.Context, limit int, score scorer) *search {
	return &search{Fit: f, ctx: ctx, top: ranking.NewTop(limit), seen: roaring.New(), score: score, allowance: math.MaxInt}
}

// consider scores the candidates that are new, by rising number. No score exceeds ceiling, and ties go to the lower
// number, so it stops at the first node that could not enter the ranking even with that score.
func (s *search) consider(candidates *roaring.Bitmap, ceiling float64) error {
	candidates.AndNot(s.seen)
	s.seen.Or(candidates)
	var row membership.Row
	scored := 0
	for node := range roaring.Values(candidates) {
		if !s.top.Admits(node, ceiling) || s.spent() {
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
	s.allowance--
	if node-s.last > nearRows {
		s.allowance -= pageCost
	}
	s.last = node
	score, err := s.score(node, row)
	s.top.Add(node, score)
	return err
}

// considerCommunity considers the nodes that have a share in a community of some level, members or not.
func (s *search) considerCommunity(level int, k uint32, ceiling float64) error {
	if s.spent() {
		return nil
	}
	s.allowance -= 4 * pageCost // two pages of lists
	candidates, err := s.fit.AtLevel(level).Sharers(k)
	if err != nil {
		return err
	}
	return s.consider(candidates, ceiling)
}

// results returns a ranking with each node as item makes it.
func results[T any](f *Fit, items []ranking.Item, item func(id, name string, score float64) T) ([]T, error) {
	list := []T{}
	texts := f.names.Reader(f.graph)
	for _, ranked := range items {
		id, name, err := f.Graph().label(&texts, ranked.Node)
		if err != nil {
			return nil, err
		}
		list = append(list, item(id, name, ranked.Score))
	}
	return list, nil
}
