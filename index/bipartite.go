package index

// This file tells whether a graph has two kinds of node.

import (
	"strings"

	"github.com/kithdb/kithdb/index/format"
)

// FirstRight returns the first node of the second kind, or 0 if the graph is not bipartite.
func (g *Graph) FirstRight() (uint32, error) {
	bipartite, err := g.IsBipartite()
	if err != nil || !bipartite {
		return 0, err
	}
	first, _, err := g.Search(format.RightPrefix)
	return first, err
}

// IsBipartite reports whether the graph was built with two kinds of node, whose ids start with format.LeftPrefix and
// format.RightPrefix.
//
// A graph of format 1 does not record it. There it holds if every id has one of the prefixes and every link joins the
// two kinds, which takes a scan of such a graph's links.
func (g *Graph) IsBipartite() (bool, error) {
	if g.Bipartite != nil {
		return *g.Bipartite, nil
	}
	firstRight, _, err := g.Search(format.RightPrefix)
	if err != nil || firstRight == 0 || firstRight == g.Nodes {
		return false, err
	}
	// Ids are sorted, so the first and the last of a kind speak for all between them.
	for _, node := range []uint32{0, firstRight - 1, firstRight, g.Nodes - 1} {
		prefix := format.LeftPrefix
		if node >= firstRight {
			prefix = format.RightPrefix
		}
		id, err := g.ID(node)
		if err != nil || !strings.HasPrefix(id, prefix) {
			return false, err
		}
	}
	crosses := true
	err = g.EachEdge(func(from, to uint32, _ float32) error {
		crosses = crosses && from < firstRight && to >= firstRight
		return nil
	})
	return crosses, err
}
