package kithdb

// This file opens a stored fit, and has the questions that it answers.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"sync"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/index/names"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/query"
	"github.com/kithdb/kithdb/storage"
)

// A Fit is an open fit. It answers on its default level, from the graph that it was made on, and is safe for
// concurrent use. It keeps answering even if it is dropped, and its space is freed when it is closed.
//
// Wherever it takes the id of a node it also takes a name, as [Graph.Describe] does. It has the names that were stored
// when it was opened.
type Fit struct {
	*query.Fit
	db      *DB
	graph   *index.Graph
	names   *names.Table
	stored  *membership.Fit
	release func()
}

// OpenFit opens the named fit, or for "" the newest.
func (db *DB) OpenFit(name string) (*Fit, error) {
	return read(db, func(m *storage.Manifest) (*Fit, error) { return db.openFit(m, name) })
}

func (db *DB) openFit(m *storage.Manifest, name string) (*Fit, error) {
	current, err := db.currentGraph(m)
	if err != nil {
		return nil, err
	}
	entry, ok := m.Find(isFit(name))
	if !ok {
		return nil, db.noFit(m, name)
	}
	g, err := db.openWithNames(m, entry.Parent)
	if err != nil {
		return nil, err
	}
	stored, err := membership.Open(db.store, entry)
	if err != nil {
		g.close()
		return nil, err
	}
	release := sync.OnceFunc(func() {
		stored.Close()
		g.close()
	})
	answers := query.NewFit(g.Graph, stored, entry.Parent != current.Dir)
	return &Fit{Fit: answers, db: db, graph: g.stored, names: g.names, stored: stored, release: release}, nil
}

func (db *DB) noFit(m *storage.Manifest, name string) error {
	var names []string
	for _, e := range m.OfKind(membership.Kind) {
		names = append(names, e.Name)
	}
	if len(names) == 0 {
		return option.Errorf("%w: %s has none yet; make one with %v", ErrFitNotFound, db.Dir(), option.CallFit)
	}
	return fmt.Errorf("%w: %q; %s has %s", ErrFitNotFound, name, db.Dir(), strings.Join(names, ", "))
}

// Close releases the fit.
func (f *Fit) Close() error {
	f.release()
	return nil
}

// Levels describes each level, from level 0 up. Level 0 is the finest: the model's own communities.
// Each community has one parent on the next level.
func (f *Fit) Levels() ([]Level, error) { return f.Fit.Levels() }

// Level returns the same fit as it answers on another level, or ErrLevelNotFound. The result is open as long as f is,
// and closing it does nothing.
func (f *Fit) Level(level int) (*Fit, error) {
	answers, err := f.Fit.Level(level)
	if err != nil {
		return nil, err
	}
	return &Fit{Fit: answers, db: f.db, graph: f.graph, names: f.names, stored: f.stored.AtLevel(level), release: func() {}}, nil
}

// Info describes the fit, with the K, Memberships and Modularity of the level that f answers on.
func (f *Fit) Info() FitInfo { return f.Fit.Info() }

// Graph returns the graph that the fit was made on. It has the questions of a [Graph], and stays open as long as the
// fit does.
func (f *Fit) Graph() *query.Graph { return f.Fit.Graph() }

// Trace returns the objective after each pass.
func (f *Fit) Trace() ([]Pass, error) { return f.Fit.Trace() }

// Find is [Graph.Find] on the graph that the fit was made on.
func (f *Fit) Find(ctx context.Context, text string, limit int) ([]Description, error) {
	return f.Graph().Find(ctx, text, limit)
}

// Node returns the memberships of a node, strongest first, and its strongest community on each level, with its name
// and properties. An id that was never loaded gives ErrNodeNotFound.
//
// A node whose first links came after the fit gets an answer from its neighbours' rows, which is marked Provisional.
func (f *Fit) Node(id string) (Node, error) {
	node, err := f.Fit.Node(id)
	unknown := errors.Is(err, ErrNodeNotFound) && !errors.Is(err, ErrAmbiguous)
	if !unknown && (err != nil || node.Degree > 0) {
		return node, err
	}
	guess, failed := f.provisional(cmp.Or(node.ID, id))
	switch {
	case failed == nil && (unknown || guess.Degree > 0):
		return guess, nil
	case failed == nil || errors.Is(failed, ErrNodeNotFound) || errors.Is(failed, ErrNoStore):
		return node, err
	}
	return Node{}, failed
}

func (f *Fit) provisional(id string) (node Node, err error) {
	err = f.db.newest.use(func(g *Graph) error {
		if g.stored.Stamp == f.graph.Stamp || g.stored.Origin != f.graph.Origin { // after a replacement, ids stand for other things
			return ErrNodeNotFound
		}
		node, err = query.Provisional(f.Fit, g.Graph, id)
		return err
	})
	return node, err
}

// Community returns the summary of one community, or ErrCommunityNotFound.
func (f *Fit) Community(k int) (Community, error) { return f.Fit.Community(k) }

// Communities lists the communities that have members, by number: largest first, unless the fit was made from another.
func (f *Fit) Communities() iter.Seq2[Community, error] { return f.Fit.Communities() }

// Largest lists up to limit communities, largest first whatever their numbers. A remainder comes after all others.
func (f *Fit) Largest(limit int) iter.Seq2[Community, error] { return f.Fit.Largest(limit) }

// Within lists the communities of this level whose parent, on the next, is the given one. They come by number.
// The top level gives ErrLevelNotFound.
func (f *Fit) Within(parent int) iter.Seq2[Community, error] { return f.Fit.Within(parent) }

// Sizes lists the sizes of the communities that have members, by number, at a small part of the cost of Communities.
// Given communities of the level above, it lists only their children.
func (f *Fit) Sizes(parents ...int) iter.Seq2[Extent, error] { return f.Fit.Sizes(parents...) }

// Sample returns up to limit members of a community, spread evenly over the order of their ids.
func (f *Fit) Sample(k, limit int) ([]Node, error) { return f.Fit.Sample(k, limit) }

// Between lists the other communities that k has links with, by number, with the exact counts. A link counts once,
// between the strongest communities of its two ends, whatever its weight and direction.
// A fit of store format 1 gives ErrUnanswerable.
func (f *Fit) Between(k int) iter.Seq2[LinkCount, error] { return f.Fit.Between(k) }

// Members lists the members of a community in the order of their ids. Given further communities, it lists the nodes
// that are members of all, with the sum of their weights in them.
func (f *Fit) Members(k int, also ...int) iter.Seq2[Member, error] { return f.Fit.Members(k, also...) }

// Blocks lists the cells of the block matrix, row by row. Any model but a block model gives ErrUnanswerable.
func (f *Fit) Blocks() iter.Seq2[Block, error] { return f.Fit.Blocks() }

// Bridges returns the nodes that span communities most, by bridgeness. The limit is from 1 to 1,000.
func (f *Fit) Bridges(limit int) ([]Scored, error) { return f.Fit.Bridges(limit) }

// Similar returns the nodes whose memberships are most like those of id, by the cosine. Ties go to the node that
// shares most neighbours with it. The limit is from 1 to 1,000.
func (f *Fit) Similar(ctx context.Context, id string, limit int) ([]Scored, error) {
	return f.Fit.Similar(ctx, id, limit)
}

// Predict returns the probability of a link between two nodes, or from a to b if the fit used directions. It blends
// the model with the short paths between the two, whether or not the graph has the link, and is the same on every level.
// Two nodes of one kind in a bipartite graph get 0.
// A triangle model gives ErrUnanswerable.
func (f *Fit) Predict(a, b string) (float64, error) { return f.Fit.Predict(a, b) }

// Recommend returns the likeliest links that a node lacks, by Predict. The limit is from 1 to 1,000.
func (f *Fit) Recommend(ctx context.Context, id string, limit int) ([]Recommendation, error) {
	return f.Fit.Recommend(ctx, id, limit)
}
