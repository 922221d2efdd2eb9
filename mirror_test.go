package kithdb

// This file has a graph in maps, which the tests of changes hold the store against.

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/kithdb/kithdb/internal/ident"
	. "github.com/kithdb/kithdb/internal/testkit"
)

type mirror struct {
	directed, weighted bool
	nodes              map[string]string // to the node's one attribute, if any
	edges              map[[2]string]float64
	batches            map[string]bool
}

func newMirror(directed, weighted bool) *mirror {
	return &mirror{directed, weighted, map[string]string{}, map[[2]string]float64{}, map[string]bool{}}
}

func (m *mirror) clone() *mirror {
	return &mirror{m.directed, m.weighted, maps.Clone(m.nodes), maps.Clone(m.edges), maps.Clone(m.batches)}
}

func compareIDs(a, b string) int { return ident.Compare([]byte(a), []byte(b)) }

func (m *mirror) ids() []string { return slices.SortedFunc(maps.Keys(m.nodes), compareIDs) }

func (m *mirror) sortedEdges() [][2]string {
	return slices.SortedFunc(maps.Keys(m.edges), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) })
}

func (m *mirror) has(id string) bool {
	_, ok := m.nodes[id]
	return ok
}

func (m *mirror) key(e Edge) [2]string {
	if !m.directed && e.From > e.To {
		return [2]string{e.To, e.From}
	}
	return [2]string{e.From, e.To}
}

// apply returns what the store should report, but for the absent edges and nodes.
func (m *mirror) apply(b Batch) (r ApplyReport) {
	r.Repeated = m.batches[b.ID]
	if r.Repeated {
		return r
	}
	m.batches[b.ID] = b.ID != ""
	edges := len(m.edges)
	nodes := len(m.nodes)
	for _, e := range b.Remove {
		delete(m.edges, m.key(e))
	}
	for _, id := range b.RemoveNodes {
		delete(m.nodes, id)
	}
	if len(m.nodes) < nodes {
		maps.DeleteFunc(m.edges, func(ends [2]string, _ float64) bool { return !m.has(ends[0]) || !m.has(ends[1]) })
	}
	r.Removed = int64(edges - len(m.edges))
	r.RemovedNodes = int64(nodes - len(m.nodes))
	edges = len(m.edges)
	for _, e := range b.Add {
		m.nodes[e.From] += ""
		if e.To == "" || e.To == e.From {
			continue
		}
		m.nodes[e.To] += ""
		m.edges[m.key(e)] += cmp.Or(e.Weight, 1)
		if !m.weighted {
			m.edges[m.key(e)] = 1
		}
	}
	r.Added = int64(len(m.edges) - edges)
	return r
}

// edge returns an edge between ids of every kind, of which there are about so many. Its weight adds without rounding.
func (m *mirror) edge(r *rand.Rand, ids int) Edge {
	id := func() string {
		n := r.IntN(ids/3 + 1)
		return []string{fmt.Sprint(n), fmt.Sprint(-n), fmt.Sprint("n", n)}[r.IntN(3)]
	}
	e := Edge{From: id(), To: id()}
	if m.weighted {
		e.Weight = float64(1+r.IntN(16)) / 4
	}
	return e
}

// batch returns about so many changes of all kinds.
func (m *mirror) batch(r *rand.Rand, size, ids int) (b Batch) {
	edges := m.sortedEdges()
	for range 1 + r.IntN(size) {
		e := m.edge(r, ids)
		known := e
		if len(edges) > 0 {
			ends := edges[r.IntN(len(edges))]
			known.From, known.To = ends[0], ends[1]
		}
		switch kind := r.IntN(40); {
		case kind < 20:
			b.Add = append(b.Add, e)
		case kind < 23:
			b.Add = append(b.Add, known)
		case kind < 24:
			b.Add = append(b.Add, Edge{From: e.From})
		case kind < 26:
			b.Remove = append(b.Remove, e)
		case kind < 28:
			b.Remove = append(b.Remove, known)
			b.Add = append(b.Add, known)
		case kind < 39:
			b.Remove = append(b.Remove, known)
		default:
			b.RemoveNodes = append(b.RemoveNodes, e.From)
		}
	}
	return b
}

// ingest makes a store of the graph in one go.
func (m *mirror) ingest(t *testing.T, db *DB) *DB {
	var edges []Edge
	var attributes strings.Builder
	for _, id := range m.ids() {
		edges = append(edges, Edge{From: id})
		if m.nodes[id] != "" {
			fmt.Fprintf(&attributes, "%s,%s\n", id, m.nodes[id])
		}
	}
	for ends, weight := range m.edges {
		edges = append(edges, Edge{From: ends[0], To: ends[1]})
		if m.weighted {
			edges[len(edges)-1].Weight = weight
		}
	}
	o := IngestOptions{Directed: m.directed}
	if attributes.Len() > 0 {
		o.Attributes = textFile(t, "id,kind\n"+attributes.String())
	}
	Check(t, addEdges(db, o, edges...))
	return db
}

// A graphReader is a Graph, or the graph of a Fit.
type graphReader interface {
	Info() GraphInfo
	Position(id string) (int64, error)
	IDAt(position int64) (string, error)
	Links(position int64, d Direction, each func(int64, float64) bool) error
}

// differs returns how a stored graph differs from the mirror, or "".
func (m *mirror) differs(g graphReader) string {
	ids := m.ids()
	if info := g.Info(); info.Nodes != int64(len(ids)) || info.Edges != int64(len(m.edges)) {
		return fmt.Sprintf("%d nodes and %d edges, want %d and %d", info.Nodes, info.Edges, len(ids), len(m.edges))
	}
	arcs := 0
	for i, id := range ids {
		if position, err := g.Position(id); err != nil || position != int64(i) || Must(g.IDAt(position)) != id {
			return fmt.Sprintf("%s lies at %d and not at %d: %v", id, position, i, err)
		}
		for _, d := range []Direction{Out, In} {
			last := int64(-1)
			problem := ""
			err := g.Links(int64(i), d, func(other int64, weight float64) bool {
				e := Edge{From: id, To: ids[other]}
				if d == In {
					e.From, e.To = e.To, e.From
				}
				if other <= last || m.edges[m.key(e)] != weight {
					problem = fmt.Sprintf("%v weighs %v, want %v, or is out of order", e, weight, m.edges[m.key(e)])
				}
				last = other
				arcs++
				return true
			})
			if problem != "" || err != nil {
				return fmt.Sprint(problem, err)
			}
		}
	}
	if want := len(m.edges) * map[bool]int{true: 2, false: 4}[m.directed]; arcs != want {
		return fmt.Sprintf("%d arcs, want %d", arcs, want)
	}
	return ""
}

func (m *mirror) differsFrom(db *DB) string {
	g := Must(db.OpenGraph())
	defer g.Close()
	return m.differs(g)
}
