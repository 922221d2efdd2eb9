package kithdb

// This file sets two fits side by side.

import (
	"context"
	"iter"

	"github.com/kithdb/kithdb/algos/score"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/query"
)

// A Diff says how the fit B differs from the fit A, each on one level: their ARI and NMI, the nodes that Moved, the
// communities that were Born, Died, Split or Merged, and the largest of those Events. See [score.Diff].
type Diff struct {
	A      string `json:"a"`
	B      string `json:"b"`
	LevelA int    `json:"level_a"`
	LevelB int    `json:"level_b"`
	score.Diff
}

// An Event is the Kind of thing that happened to some communities, From which To which. See [score.Event].
type Event = score.Event

// A Move is a node that went From a community of one fit To one of another that is not its match.
type Move struct {
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
	From int    `json:"from"`
	To   int    `json:"to"`
}

// Diff compares f with another fit, each on the level that it answers on. Nodes are matched by id, so the two may be of
// different graphs, models or stores. The limit on the events is from 1 to 1,000.
func (f *Fit) Diff(ctx context.Context, other *Fit, limit int) (Diff, error) {
	if limit < 1 || limit > query.MaxRanked {
		return Diff{}, option.Errorf("%w: %v, and a diff lists from 1 to %d events", ErrUnanswerable, option.Limit.Is(limit), query.MaxRanked)
	}
	d := Diff{A: f.stored.Entry.Name, B: other.stored.Entry.Name, LevelA: f.stored.Level, LevelB: other.stored.Level}
	err := f.cross(ctx, other, func(t *score.Crosstab) error {
		d.Diff = t.Diff(limit)
		return nil
	})
	return d, err
}

// Moves lists the nodes that Diff counts as moved, in the order of their ids.
func (f *Fit) Moves(ctx context.Context, other *Fit) iter.Seq2[Move, error] {
	return sequence(func(each func(Move) error) error {
		texts := other.names.Reader(other.graph)
		return f.cross(ctx, other, func(t *score.Crosstab) error {
			return t.EachMoved(func(node, was, is uint32) error {
				id, err := other.graph.ID(node)
				if err != nil {
					return err
				}
				name, err := texts.Name(node)
				if err != nil {
					return err
				}
				return each(Move{ID: id, Name: name, From: int(was), To: int(is)})
			})
		})
	})
}

func (f *Fit) cross(ctx context.Context, other *Fit, use func(*score.Crosstab) error) error {
	s := f.db.space(ctx, f.db.store.ScratchDir(), nil)
	defer s.Close()
	t, err := score.NewCrosstab(s, score.Partition{Graph: f.graph, Fit: f.stored}, score.Partition{Graph: other.graph, Fit: other.stored})
	if err != nil {
		return err
	}
	return use(t)
}
