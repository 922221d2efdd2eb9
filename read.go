package kithdb

import (
	"fmt"
	"strings"
	"sync"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/query"
	"github.com/kithdb/kithdb/storage"
)

// The answers to questions.
type (
	// GraphInfo describes a graph.
	GraphInfo = query.GraphInfo
	// FitInfo describes a fit.
	FitInfo = query.FitInfo
	// A Node is what a fit says about one node.
	Node = query.Node
	// A Membership is a node's share in one community.
	Membership = query.Membership
	// A Neighbor is the other end of a link.
	Neighbor = query.Neighbor
	// A Community is a summary of one community.
	Community = query.Community
	// A Member is a node in a community.
	Member = query.Member
	// A Block is one cell of a block matrix.
	Block = query.Block
	// A Scored is a node in a ranking.
	Scored = query.Scored
	// A Recommendation is a link that the graph lacks.
	Recommendation = query.Recommendation
	// A Pass is one line of a fit's history.
	Pass = membership.Pass
	// A Direction chooses the links of a node in a directed graph.
	Direction = query.Direction
)

// The directions.
const (
	Both = query.Both
	Out  = query.Out
	In   = query.In
)

// A Graph is an open graph. It stays as it is, whatever is ingested later.
// Its questions are those of [query.Graph]: Info, Neighbors and IDs, and for adapters Position, IDAt and Links.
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

// A Fit is an open fit. It keeps answering even if it is dropped, and its space is freed when it is closed.
// Beside Export and Score, its questions are those of [query.Fit]: Info, Node, Communities, Community, Members,
// Bridges, Similar, Predict, Recommend, Blocks, Trace and Graph.
type Fit struct {
	*query.Fit
	db     *DB
	graph  *index.Graph
	stored *membership.Fit
	close  sync.Once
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
	parent, _ := m.Find(func(e storage.Entry) bool { return e.Dir == entry.Parent }) // a graph stays while a fit names it
	g, err := index.Open(db.store, parent)
	if err != nil {
		return nil, err
	}
	stored, err := membership.Open(db.store, entry)
	if err != nil {
		g.Close()
		return nil, err
	}
	return &Fit{Fit: query.NewFit(g, stored, parent.Dir != current.Dir), db: db, graph: g, stored: stored}, nil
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
	f.close.Do(func() {
		f.stored.Close()
		f.graph.Close()
	})
	return nil
}
