// Package gonumgraph lets gonum's algorithms run on a stored graph, and ingests a gonum graph.
//
// A node's gonum ID is its position in the sorted order of the stored ids, from 0; Lookup and Name translate.
// Gonum's interfaces cannot return an error, so a read that fails looks like a missing node or link: check Err
// after an algorithm has run.
package gonumgraph

import (
	"math"
	"sync/atomic"

	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/iterator"
	"gonum.org/v1/gonum/graph/simple"

	"github.com/kithdb/kithdb"
)

// A Graph is a stored graph as gonum sees it. It is safe for concurrent use, and valid while the stored one is open.
// It is also a graph.Undirected or a graph.Directed, and if it has weights a graph.Weighted.
type Graph interface {
	graph.Graph
	// Lookup returns the node with a stored id or with a name that only it has, or kithdb.ErrNodeNotFound.
	Lookup(id string) (graph.Node, error)
	// Name returns the stored id of a node.
	Name(n graph.Node) (string, error)
	// Describe returns the stored id of a node, with the name and the properties that it was given.
	Describe(n graph.Node) (kithdb.Description, error)
	// Err returns the first error that a read has met.
	Err() error
}

// New returns the view of g. Gonum tells the kinds of graph apart by their methods, so each kind is a type of its own.
func New(g *kithdb.Graph) Graph {
	info := g.Info()
	s := &stored{graph: g, nodes: info.Nodes}
	switch {
	case info.Directed && info.Weighted:
		return struct {
			directed
			weighted
		}{directed{s}, weighted{s}}
	case info.Directed:
		return directed{s}
	case info.Weighted:
		return weightedUndirected{undirected{s}, weighted{s}}
	}
	return undirected{s}
}

type stored struct {
	graph  *kithdb.Graph
	nodes  int64
	failed atomic.Pointer[error]
}

func (s *stored) Lookup(id string) (graph.Node, error) {
	node, err := s.graph.Describe(id)
	if err != nil {
		return nil, err
	}
	position, err := s.graph.Position(node.ID)
	if err != nil {
		return nil, err
	}
	return simple.Node(position), nil
}

func (s *stored) Name(n graph.Node) (string, error) { return s.graph.IDAt(n.ID()) }

func (s *stored) Describe(n graph.Node) (kithdb.Description, error) {
	id, err := s.Name(n)
	if err != nil {
		return kithdb.Description{}, err
	}
	return s.graph.Describe(id)
}

func (s *stored) Err() error {
	if err := s.failed.Load(); err != nil {
		return *err
	}
	return nil
}

func (s *stored) Node(id int64) graph.Node {
	if id < 0 || id >= s.nodes {
		return nil
	}
	return simple.Node(id)
}

func (s *stored) Nodes() graph.Nodes {
	return iterator.NewImplicitNodes(0, int(s.nodes), func(id int) graph.Node { return simple.Node(id) })
}

func (s *stored) links(id int64, d kithdb.Direction, each func(int64, float64) bool) {
	if s.Node(id) != nil {
		if err := s.graph.Links(id, d, each); err != nil {
			s.failed.CompareAndSwap(nil, &err)
		}
	}
}

func (s *stored) ends(id int64, d kithdb.Direction) graph.Nodes {
	const usualDegree = 16 // a guess, which only sizes the list
	nodes := make([]graph.Node, 0, usualDegree)
	s.links(id, d, func(other int64, _ float64) bool {
		nodes = append(nodes, simple.Node(other))
		return true
	})
	if len(nodes) == 0 {
		return graph.Empty
	}
	return iterator.NewOrderedNodes(nodes)
}

// weight returns the weight of the link from u to v, or 0 if there is none.
func (s *stored) weight(u, v int64) (weight float64) {
	s.links(u, kithdb.Out, func(other int64, w float64) bool {
		if other == v {
			weight = w
		}
		return other < v
	})
	return weight
}

func (s *stored) From(id int64) graph.Nodes { return s.ends(id, kithdb.Out) }

func (s *stored) HasEdgeBetween(x, y int64) bool {
	return s.weight(x, y) > 0 || s.graph.Info().Directed && s.weight(y, x) > 0
}

func (s *stored) Edge(u, v int64) graph.Edge {
	switch w := s.weight(u, v); {
	case w == 0:
		return nil
	case s.graph.Info().Weighted:
		return simple.WeightedEdge{F: simple.Node(u), T: simple.Node(v), W: w}
	}
	return simple.Edge{F: simple.Node(u), T: simple.Node(v)}
}

type undirected struct{ *stored }

func (g undirected) EdgeBetween(x, y int64) graph.Edge { return g.Edge(x, y) }

type directed struct{ *stored }

func (g directed) To(id int64) graph.Nodes       { return g.ends(id, kithdb.In) }
func (g directed) HasEdgeFromTo(u, v int64) bool { return g.weight(u, v) > 0 }

type weighted struct{ of *stored }

func (g weighted) WeightedEdge(u, v int64) graph.WeightedEdge {
	edge, _ := g.of.Edge(u, v).(graph.WeightedEdge) // nil if there is none
	return edge
}

// Weight is 0 from a node to itself and infinite where there is no link, as gonum's shortest paths expect.
func (g weighted) Weight(x, y int64) (float64, bool) {
	if w := g.of.weight(x, y); w > 0 || x == y {
		return w, true
	}
	return math.Inf(1), false
}

type weightedUndirected struct {
	undirected
	weighted
}

func (g weightedUndirected) WeightedEdgeBetween(x, y int64) graph.WeightedEdge {
	return g.WeightedEdge(x, y)
}
