// Package index is the graph on disk: a dictionary of ids, adjacency lists in roaring pages, weights and node
// attributes. A Builder makes one from a stream of edges by external sort; a Graph reads it.
package index

import (
	"math"

	"github.com/kithdb/kithdb/storage"
)

// Kind is the kind of a graph's artefact.
const Kind = "graph"

// MaxNodes is the most nodes in a graph.
const MaxNodes = math.MaxUint32

// The key families of a graph, in the order in which they are written.
const (
	familyIDs        = 'D'
	familyAttributes = 'F'
	familyNames      = 'G'
	familyIn         = 'I'
	familyOut        = 'O'
)

// Info describes a stored graph.
type Info struct {
	Nodes    uint32 `json:"nodes"`
	Edges    int64  `json:"edges"` // in a directed graph, each direction counts
	Directed bool   `json:"directed"`
	Weighted bool   `json:"weighted"`
	// Bipartite is nil in a graph of format 1, so ask Graph.IsBipartite.
	Bipartite *bool `json:"bipartite,omitempty"`
	// Longest bounds the links of one node, in and out together.
	Longest int `json:"longest"`
	// Cliques is Σ 1/(d+1) over the nodes with links: the number of communities if each were a clique.
	// It sizes the memory of a fit before any community is known.
	Cliques    int64 `json:"cliques"`
	WholeIDs   bool  `json:"whole_ids"`           // every id is a whole number
	Respelled  bool  `json:"respelled,omitempty"` // and some were written like 3.0 or 1e+05
	Attributes int   `json:"attributes"`
	// Source identifies the files and options that the graph was read from.
	Source string `json:"source,omitempty"`
	// Origin is the artefact of the last ingest that replaced the graph, if any did. Appends and compactions keep it.
	// An id stands for one thing in all graphs of one origin, so they share their names.
	Origin string `json:"origin,omitempty"`
}

// Arcs returns the entries in all lists of links, out and in together.
func (i *Info) Arcs() int64 { return 2 * i.Edges }

// A Graph reads a stored graph. It is safe for concurrent use.
type Graph struct {
	Info
	Entry    storage.Entry
	artefact *storage.Artefact
}

// Current returns the entry of the store's newest graph.
func Current(m *storage.Manifest) (storage.Entry, bool) {
	return m.Find(func(e storage.Entry) bool { return e.Kind == Kind })
}

// Open opens the graph that e describes.
func Open(s *storage.Store, e storage.Entry) (*Graph, error) {
	g := &Graph{Entry: e}
	var err error
	g.artefact, err = s.ArtefactWithInfo(e, &g.Info)
	if err != nil {
		return nil, err
	}
	return g, nil
}

// Close releases the graph.
func (g *Graph) Close() { g.artefact.Close() }

// Out returns a cursor on the links that leave each node, which in an undirected graph are all its links.
func (g *Graph) Out() *Cursor { return NewCursor(g.artefact, familyOut) }

// In returns a cursor on the links that enter each node.
func (g *Graph) In() *Cursor {
	if !g.Directed {
		return g.Out()
	}
	return NewCursor(g.artefact, familyIn)
}

// Links returns a reader of the undirected view.
func (g *Graph) Links() Lister {
	if !g.Directed {
		return g.Out()
	}
	return &bothWays{out: g.Out(), in: g.In()}
}

// EachEdge passes every edge once, in order, with the ends of an undirected one in rising order.
func (g *Graph) EachEdge(each func(from, to uint32, weight float32) error) error {
	out := g.Out()
	for from := range g.Nodes {
		var failed error
		err := out.Parts(from, func(list []uint32, weights []float32) bool {
			for i := 0; i < len(list) && failed == nil; i++ {
				if g.Directed || from < list[i] {
					failed = each(from, list[i], WeightAt(weights, i))
				}
			}
			return failed == nil
		})
		if err != nil {
			return err
		}
		if failed != nil {
			return failed
		}
	}
	return nil
}

// WeightAt returns the weight of entry i of a list.
func WeightAt(weights []float32, i int) float32 {
	if len(weights) == 0 {
		return 1
	}
	return weights[i]
}
