package kithdb

// This file opens the stored graph, and has the questions that it answers.

import (
	"iter"
	"sync"

	"github.com/kithdb/kithdb/query"
)

// A Graph is an open graph. It stays as it is, whatever is ingested later, and is safe for concurrent use.
type Graph struct {
	*query.Graph
	close func()
}

// OpenGraph opens the store's newest graph.
func (db *DB) OpenGraph() (*Graph, error) {
	g, err := read(db, db.openGraph)
	if err != nil {
		return nil, err
	}
	return &Graph{query.NewGraph(g), sync.OnceFunc(g.Close)}, nil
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

// Neighbors lists the neighbours of a node in the order of their ids.
func (g *Graph) Neighbors(id string, d Direction) iter.Seq2[Neighbor, error] {
	return g.Graph.Neighbors(id, d)
}

// IDs lists the ids in order, integers by value and then text, from the first that does not sort before from.
// An empty from lists them all.
func (g *Graph) IDs(from string) iter.Seq2[string, error] { return g.Graph.IDs(from) }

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
