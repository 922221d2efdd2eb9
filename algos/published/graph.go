package published

// This file has the graph in memory.

import (
	"slices"

	"github.com/kithdb/kithdb/algos/model"
)

// A graph is the undirected simple graph in memory, as compressed sparse rows. These algorithms read it at random.
type graph struct {
	starts []int
	to     []uint32
}

func (g *graph) allocate(a *allocator, nodes, arcs int) {
	g.starts = table[int](a, nodes+1)
	g.to = table[uint32](a, arcs)[:0]
}

func loadGraph(a *allocator, links *model.Links) (*graph, error) {
	g := new(graph)
	g.allocate(a, int(links.Nodes()), int(links.MostArcs()))
	if a.failed != nil {
		return nil, a.failed
	}
	return g, links.Each(func(node uint32, to []uint32) {
		g.to = append(g.to, to...)
		g.starts[node+1] = len(g.to)
	})
}

func (g *graph) nodes() int           { return len(g.starts) - 1 }
func (g *graph) of(node int) []uint32 { return g.to[g.starts[node]:g.starts[node+1]] }

func (g *graph) linked(a, b int) bool {
	_, found := slices.BinarySearch(g.of(a), uint32(b))
	return found
}

// after returns the neighbours that come after node, so that each link is met once.
func (g *graph) after(node int) []uint32 {
	list := g.of(node)
	at, _ := slices.BinarySearch(list, uint32(node))
	return list[at:]
}

// density returns D = 2M/(N(N − 1)).
func (g *graph) density() float64 {
	return float64(len(g.to)) / float64(g.nodes()) / float64(g.nodes()-1)
}
