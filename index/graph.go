// Package index is the graph on disk: a dictionary of ids, adjacency lists in roaring pages, weights and node
// attributes. A Builder makes one from a stream of edges by external sort; a Graph reads it.
//
// A Change is stored as a layer over that base (resolve.go), and a Graph reads the two merged (merged.go, numbering.go)
// until they are folded into a new base (fold.go).
package index

import (
	"encoding/json"
	"fmt"
	"math"
	"sync"

	"github.com/kithdb/kithdb/storage"
)

// Kind is the kind of a graph's artefact.
const Kind = "graph"

// MaxNodes is the most nodes in a graph.
const MaxNodes = math.MaxUint32

var errTooManyNodes = fmt.Errorf("the graph has more than %d nodes, which is the limit", uint32(MaxNodes))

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
	// Stamp identifies the content. It is the digest of an ingest's artefact, and stays the same when layers are folded.
	// NodeStamp likewise identifies the set of ids: it is the stamp of the last state that changed it.
	Stamp     string     `json:"stamp,omitempty"`
	NodeStamp string     `json:"node_stamp,omitempty"`
	Layer     *LayerInfo `json:"layer,omitempty"` // nil for a base
}

// Arcs returns the entries in all lists of links, out and in together.
func (i *Info) Arcs() int64 { return 2 * i.Edges }

// numbers counts the stable numbers.
func (i *Info) numbers() uint32 {
	if i.Layer == nil {
		return i.Nodes
	}
	return i.Layer.Numbers
}

func (i *Info) nodeBytes() int64 {
	if i.Layer == nil {
		return 0
	}
	return i.Layer.NodeBytes
}

// families returns the families of links.
func (i *Info) families() []byte {
	if i.Directed {
		return []byte{familyIn, familyOut}
	}
	return []byte{familyOut}
}

// IsGraph reports whether an artefact is a base or a layer. Each is a state of the graph, together with its parents.
func IsGraph(e storage.Entry) bool { return e.Kind == Kind || e.Kind == LayerKind }

// Current returns the entry of the store's newest graph.
func Current(m *storage.Manifest) (storage.Entry, bool) { return m.Find(IsGraph) }

// Describe returns the info of a base or a layer.
func Describe(e storage.Entry) (Info, error) {
	info := Info{Stamp: e.Digest, NodeStamp: e.Digest}
	err := json.Unmarshal(e.Info, &info)
	return info, err
}

// A base is a graph as an ingest writes it.
type base struct {
	Info
	artefact *storage.Artefact
	fences   func() (*fences, error)
	ids      storage.Shelf[idPage]
	out, in  *pageCache
}

func newBase(info Info, a *storage.Artefact) *base {
	b := &base{Info: info, artefact: a}
	b.ids = storage.NewShelf[idPage](a, familyIDs, int(info.Nodes/idsPerPage)+1)
	b.out = newPageCache(a, familyOut, info.Nodes, info.Arcs())
	if info.Directed {
		b.in = newPageCache(a, familyIn, info.Nodes, info.Arcs())
	}
	b.fences = sync.OnceValues(b.loadFences)
	return b
}

// A Graph reads a stored graph. However many layers of changes that has, it answers as a fresh ingest of the same nodes
// and edges would. It is safe for concurrent use.
type Graph struct {
	Info
	Entry   storage.Entry   // the last of the lineage
	Lineage []storage.Entry // the base, and then the layers

	base       *base
	layers     []*layer
	top        *storage.Artefact // of Entry
	numbering  func() (*numbering, error)
	attributes func() (*attributesInUse, error)
	release    []func()

	// How the cursors read: see AtRandom, Sparse and Once.
	atRandom, sparse, once bool
}

// Open opens the graph with a lineage.
func Open(s *storage.Store, lineage ...storage.Entry) (*Graph, error) {
	if len(lineage) == 0 || lineage[0].Kind != Kind {
		return nil, fmt.Errorf("store %s is %w: its manifest lacks the base of a graph", s.Dir(), storage.ErrDamaged)
	}
	g := &Graph{Entry: lineage[len(lineage)-1], Lineage: lineage}
	g.numbering = sync.OnceValues(g.loadNumbering)
	g.attributes = sync.OnceValues(g.findAttributesInUse)
	if err := g.open(s); err != nil {
		g.Close()
		return nil, err
	}
	return g, nil
}

func (g *Graph) open(s *storage.Store) (err error) {
	artefacts, err := s.Artefacts(g.Lineage)
	if err != nil {
		return err
	}
	for _, a := range artefacts {
		g.release = append(g.release, a.Close)
	}
	g.top = artefacts[len(artefacts)-1]
	for i, a := range artefacts {
		g.Info, err = Describe(g.Lineage[i])
		switch {
		case err != nil:
			return err
		case i == 0:
			g.base = newBase(g.Info, a)
		default:
			g.layers = append(g.layers, &layer{*g.Layer, storedLayer{a}})
		}
	}
	give, err := s.Take(max(0, g.nodeBytes()-freeNodeBytes), "the nodes that were added or removed since the last compaction")
	g.release = append(g.release, give)
	return err
}

// Close releases the graph.
func (g *Graph) Close() {
	for _, release := range g.release {
		release()
	}
}

// AtRandom returns the same graph with cursors for a few nodes here and there. They share their pages through the
// cache, which the usual ones pass by. Their lists must not be changed. It is open as long as g is, and is not closed itself.
func (g *Graph) AtRandom() *Graph {
	view := *g
	view.atRandom = true
	return &view
}

// Once returns the same graph with cursors for a scan, which leaves little of it resident. It is open as long as g is, and
// is not closed itself.
func (g *Graph) Once() *Graph {
	view := *g
	view.once = true
	return &view
}

func (g *Graph) lists(family byte) Lists { return g.listsBy(g.numbering, family) }

// stableLists returns lists of stable numbers, by stable number.
func (g *Graph) stableLists(family byte) Lists { return g.AtRandom().listsBy(noNumbering, family) }

func (g *Graph) listsBy(numbering func() (*numbering, error), family byte) Lists {
	base := NewCursor(g.base.artefact, family)
	if g.sparse && !g.atRandom {
		base = NewSparseCursor(g.base.artefact, family)
	}
	base.decoder.once = g.once
	if g.atRandom {
		base.cached = g.base.out
		if family == familyIn {
			base.cached = g.base.in
		}
	}
	if len(g.layers) == 0 {
		return base
	}
	return &mergedCursor{graph: g, numbering: numbering, base: base, changes: newOverlay(g.layers, family)}
}

// Out returns a cursor on the links that leave each node, which in an undirected graph are all its links.
func (g *Graph) Out() Lists { return g.lists(familyOut) }

// In returns a cursor on the links that enter each node.
func (g *Graph) In() Lists { return g.lists(g.families()[0]) }

// Links returns a reader of the undirected view.
func (g *Graph) Links() Lists {
	if !g.Directed {
		return g.Out()
	}
	return &bothWays{out: g.Out(), in: g.In()}
}

// EachEdge passes every edge once, in order, with the ends of an undirected one in rising order.
func (g *Graph) EachEdge(each func(from, to uint32, weight float32) error) error {
	out := g.Out()
	for from := range g.Nodes {
		err := EachLink(out, from, func(to uint32, weight float32) error {
			if g.Directed || from < to {
				return each(from, to, weight)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
