package query

// This file answers from the graph alone: ids and neighbours.

import (
	"context"
	"iter"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/names"
)

// A Graph answers questions about a stored graph. It is safe for concurrent use.
type Graph struct {
	graph *index.Graph
	names *names.Table // or nil
}

// NewGraph returns the answers of g, which must stay open with its names. Those may be nil.
func NewGraph(g *index.Graph, n *names.Table) *Graph { return &Graph{g, n} }

// GraphInfo describes a graph.
type GraphInfo struct {
	Nodes      int64 `json:"nodes"`
	Edges      int64 `json:"edges"` // in a directed graph, each direction counts
	Directed   bool  `json:"directed"`
	Weighted   bool  `json:"weighted"`
	Attributes int   `json:"attributes"`
}

// DescribeGraph returns what users are told of a stored graph.
func DescribeGraph(i *index.Info) GraphInfo {
	return GraphInfo{Nodes: int64(i.Nodes), Edges: i.Edges, Directed: i.Directed, Weighted: i.Weighted, Attributes: i.Attributes}
}

// Info describes the graph.
func (g *Graph) Info() GraphInfo { return DescribeGraph(&g.graph.Info) }

// A Direction chooses the links of a node in a directed graph. In an undirected one all three are the same.
type Direction int

// The directions.
const (
	Both Direction = iota
	Out
	In
)

// ParseDirection returns the direction that is called both, out or in. An empty name means Both.
func ParseDirection(name string) (d Direction, ok bool) {
	d, ok = map[string]Direction{"": Both, "both": Both, "out": Out, "in": In}[name]
	return d, ok
}

// A Neighbor is the other end of a link.
type Neighbor struct {
	ID     string  `json:"id"`
	Name   string  `json:"name,omitempty"`
	Weight float64 `json:"weight"` // 1 in a graph without weights; with Both, the sum of the two directions
}

// Position returns the place of an id in the sorted order of ids: integers by value, then text. It gives adapters a
// dense number for each node, which holds for this graph alone. An unknown id gives ErrNodeNotFound.
func (g *Graph) Position(id string) (int64, error) {
	node, err := g.graph.Number(id)
	return int64(node), err
}

// IDAt is the inverse of Position.
func (g *Graph) IDAt(position int64) (string, error) {
	if position < 0 || position >= int64(g.graph.Nodes) {
		return "", index.ErrNodeNotFound
	}
	return g.graph.ID(uint32(position))
}

// Links passes the positions of a node's neighbours in rising order, with the weights of the links, for as long as
// each returns true.
func (g *Graph) Links(position int64, d Direction, each func(neighbor int64, weight float64) bool) error {
	if position < 0 || position >= int64(g.graph.Nodes) {
		return index.ErrNodeNotFound
	}
	part := func(to []uint32, weights []float32) bool {
		for i, j := range to {
			if !each(int64(j), Shortest(index.WeightAt(weights, i))) {
				return false
			}
		}
		return true
	}
	switch d {
	case In:
		return g.graph.AtRandom().In().Parts(uint32(position), part)
	case Out:
		return g.graph.AtRandom().Out().Parts(uint32(position), part)
	}
	return g.graph.AtRandom().Links().Parts(uint32(position), part)
}

// Neighbors lists the neighbours of a node in the order of their ids.
func (g *Graph) Neighbors(id string, d Direction) iter.Seq2[Neighbor, error] {
	return sequence(func(emit func(Neighbor, error) bool) error {
		node, err := g.resolve(id)
		if err != nil {
			return err
		}
		texts := g.names.Reader(g.graph)
		return g.Links(int64(node), d, func(neighbor int64, weight float64) bool {
			id, name, err := g.label(&texts, uint32(neighbor))
			return emit(Neighbor{id, name, weight}, err)
		})
	})
}

// IDs lists the ids in order, from the first that does not sort before from. An empty from lists them all.
func (g *Graph) IDs(from string) iter.Seq2[string, error] {
	return sequence(func(emit func(string, error) bool) error {
		var first uint32
		if from != "" {
			var err error
			first, _, err = g.graph.Search(from)
			if err != nil {
				return err
			}
		}
		return g.eachID(context.Background(), first, func(_ uint32, id []byte) bool { return emit(string(id), nil) })
	})
}

// eachID passes the ids from a node on, each valid for one call, for as long as each returns true.
func (g *Graph) eachID(ctx context.Context, first uint32, each func(node uint32, id []byte) bool) error {
	const idsPerCheck = 1 << 14 // for cancellation; under a millisecond of work
	ids := g.graph.ScanIDs()
	for node := first; node < g.graph.Nodes; node++ {
		id, err := ids.ID(node)
		if err == nil && node%idsPerCheck == 0 {
			err = ctx.Err()
		}
		if err != nil || !each(node, id) {
			return err
		}
	}
	return nil
}
