package kithdb

// This file opens the stored graph, and has the questions that it answers.

import (
	"context"
	"iter"
	"sync"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/names"
	"github.com/kithdb/kithdb/query"
	"github.com/kithdb/kithdb/storage"
)

// A Graph is an open graph. It stays as it is, whatever is ingested or annotated later, and is safe for concurrent use.
type Graph struct {
	*query.Graph
	stored *index.Graph
	names  *names.Table
	close  func()
}

// OpenGraph opens the store's newest graph.
func (db *DB) OpenGraph() (*Graph, error) { return read(db, db.openNamedGraph) }

func (db *DB) openNamedGraph(m *storage.Manifest) (*Graph, error) {
	current, err := db.currentGraph(m)
	if err != nil {
		return nil, err
	}
	return db.openWithNames(m, current.Dir)
}

// openWithNames opens the state of the graph whose last artefact is dir, with its names.
func (db *DB) openWithNames(m *storage.Manifest, dir string) (*Graph, error) {
	g, err := index.Open(db.store, m.Lineage(dir)...)
	if err != nil {
		return nil, err
	}
	table, err := db.openNames(m, g)
	if err != nil {
		g.Close()
		return nil, err
	}
	release := sync.OnceFunc(func() {
		table.Close()
		g.Close()
	})
	return &Graph{Graph: query.NewGraph(g, table), stored: g, names: table, close: release}, nil
}

// trackGraph returns a tracker of the newest graph.
func (db *DB) trackGraph() *tracker[*Graph] {
	return &tracker[*Graph]{
		db: db,
		identify: func(m *storage.Manifest) string {
			current, _ := index.Current(m)
			return current.Dir + current.Digest + namesIdentity(m)
		},
		open: func(m *storage.Manifest) (*Graph, func(), error) {
			g, err := db.openNamedGraph(m)
			if err != nil {
				return nil, nil, err
			}
			return g, g.close, nil
		},
	}
}

// Close releases the graph.
func (g *Graph) Close() error {
	g.close()
	return nil
}

// Info describes the graph.
func (g *Graph) Info() GraphInfo { return g.Graph.Info() }

// A Direction chooses the links of a node in a directed graph. In an undirected one all three are the same.
type Direction = query.Direction

// The directions.
const (
	Both Direction = query.Both
	Out  Direction = query.Out
	In   Direction = query.In
)

// HasNames reports whether the store has names for the nodes.
func (g *Graph) HasNames() bool { return g.Graph.HasNames() }

// Properties lists the names of the properties that nodes have, in order.
func (g *Graph) Properties() []string { return g.Graph.Properties() }

// Describe returns the id, name and properties of a node. It takes the node's id, or else a name that just one node has,
// or else one that differs from such a name only in case, accents and spaces. Anything else gives a [NodeError].
func (g *Graph) Describe(node string) (Description, error) { return g.Graph.Describe(node) }

// Named lists the ids of the nodes that have exactly this name, in order.
func (g *Graph) Named(name string) iter.Seq2[string, error] { return g.Graph.Named(name) }

// Find returns the nodes whose name or id holds the text, whatever its case, accents and spaces: those that equal it,
// then those that start with it, those with a word that does, and the rest. The limit is from 1 to 1,000.
// Each comes with up to 8 KiB of its properties, and Describe gives all.
func (g *Graph) Find(ctx context.Context, text string, limit int) ([]Description, error) {
	return g.Graph.Find(ctx, text, limit)
}

// Suggest returns up to five nodes that may have been meant by a text that stands for none: those that Find gives, or
// else those that Near does.
func (g *Graph) Suggest(ctx context.Context, text string) ([]Description, error) {
	return g.Graph.Suggest(ctx, text)
}

// Near returns up to five nodes whose name or id is a slip or two of the keyboard from a text, the nearest first.
// Among millions of like names it may miss some.
func (g *Graph) Near(ctx context.Context, text string) ([]Description, error) {
	return g.Graph.Near(ctx, text)
}

// Neighbors lists the neighbours of a node, given by its id or its name, in the order of their ids.
func (g *Graph) Neighbors(id string, d Direction) iter.Seq2[Neighbor, error] {
	return g.Graph.Neighbors(id, d)
}

// IDs lists the ids in order, integers by value and then text, from the first that does not sort before from.
// An empty from lists them all.
func (g *Graph) IDs(from string) iter.Seq2[string, error] { return g.Graph.IDs(from) }

// WithPrefix lists the ids that start with a prefix, in that order.
func (g *Graph) WithPrefix(prefix string) iter.Seq2[string, error] { return g.Graph.WithPrefix(prefix) }

// Position returns the place of an id in that order. It gives adapters a dense number for each node, which holds for
// this graph alone. An unknown id gives ErrNodeNotFound.
func (g *Graph) Position(id string) (int64, error) { return g.Graph.Position(id) }

// IDAt is the inverse of Position.
func (g *Graph) IDAt(position int64) (string, error) { return g.Graph.IDAt(position) }

// Links passes the positions of a node's neighbours in rising order, with the weights of the links, for as long as
// each returns true.
func (g *Graph) Links(position int64, d Direction, each func(neighbor int64, weight float64) bool) error {
	return g.Graph.Links(position, d, each)
}
