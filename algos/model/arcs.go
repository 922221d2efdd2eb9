package model

// This file has the reading of directed lists and attributes.

import (
	"slices"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/index"
)

// Arcs is the graph as the block models read it, with directions and attributes.
//
// A node's To is its out-list and then its in-list. If the graph has directions or attributes, its Tag is the length of
// the out-list and then the numbers of its attributes.
type Arcs struct {
	*engine.Graph
	Directed bool
	Edges    int64 // about how many
	// Columns has the categorical column of each attribute, or Binary. Values has the number of values of each column.
	Columns []int
	Values  []float64
}

// Binary is the column of an attribute that a node simply has or lacks.
const Binary = -1

// Sides returns the number of lists that a node has: out and in, or one for both.
func (a *Arcs) Sides() int {
	if a.Directed {
		return 2
	}
	return 1
}

// Side returns a node's out-list for 0, and its in-list for 1.
func (a *Arcs) Side(l *engine.List, side int) (to []uint32, weights []float32) {
	if !a.Directed {
		return l.To, l.Weight
	}
	lo, hi := 0, int(l.Tag[0])
	if side == 1 {
		lo, hi = hi, len(l.To)
	}
	if len(l.Weight) > 0 {
		weights = l.Weight[lo:hi]
	}
	return l.To[lo:hi], weights
}

// AttributesOf returns the attributes in a list of Arcs.
func AttributesOf(l *engine.List) []uint32 { return l.Tag[min(1, len(l.Tag)):] }

// An ArcChoice says what LoadArcs reads.
type ArcChoice struct {
	Nodes []uint32 // those of a subgraph, in rising order; nil for all
	Scale float32  // multiplies the worths
	Plain bool     // leave out directions and attributes
}

// LoadArcs reads the graph or a subgraph, whose nodes are numbered by their position in the choice.
func (l *Links) LoadArcs(choice ArcChoice) (a Arcs, err error) {
	stored := l.Graph
	a.Edges = stored.Edges
	if !choice.Plain {
		a.Directed = stored.Directed
		a.Columns, a.Values, err = columnsOf(stored)
		if err != nil {
			return a, err
		}
	}
	nodes := stored.Nodes
	var positions []uint32
	if choice.Nodes != nil {
		positions, err = engine.NewTable[uint32](l.engine, int(nodes), "the nodes of a sample")
		if err != nil {
			return a, err
		}
		defer engine.FreeTable(l.engine, positions)
		for i, node := range choice.Nodes {
			positions[node] = uint32(i) + 1
		}
		nodes = uint32(len(choice.Nodes))
		share := float64(nodes) / float64(stored.Nodes)
		a.Edges = int64(float64(a.Edges) * share * share)
	}
	a.Graph, err = l.engine.Load(nodes, stored.Longest, func() engine.Reader {
		r := &arcReader{ArcChoice: choice, positions: positions, sides: l.sides(a.Directed)}
		if l.Worths != nil {
			r.worth = func(weight float32) float32 { return l.Worths.Of(weight) * choice.Scale }
		}
		if len(a.Columns) > 0 {
			r.attributes = stored.AttributeLists()
		}
		var list engine.List
		return func(node uint32, w *engine.GraphWriter) error {
			if err := r.read(node, &list); err != nil {
				return err
			}
			return w.Append(&list)
		}
	})
	return a, err
}

func (l *Links) sides(directed bool) []index.Lister {
	if directed {
		return []index.Lister{l.Hide(l.Graph.Out()), l.Hide(l.Graph.In())}
	}
	return []index.Lister{l.Lister()}
}

// columnsOf relies on the stored order of the attributes: the binary ones, and then column by column.
func columnsOf(g *index.Graph) (columns []int, values []float64, err error) {
	names, err := g.AttributeNames()
	for i, a := range names {
		if a.Column == "" {
			columns = append(columns, Binary)
			continue
		}
		if i == 0 || names[i-1].Column != a.Column {
			values = append(values, 0)
		}
		columns = append(columns, len(values)-1)
		values[len(values)-1]++
	}
	return columns, values, err
}

// An arcReader makes the lists of Arcs on one thread.
type arcReader struct {
	ArcChoice
	positions  []uint32              // of each node in the subgraph plus 1, or 0 outside it; nil for the whole graph
	worth      func(float32) float32 // or nil
	sides      []index.Lister
	attributes index.Lister // or nil
}

func (r *arcReader) read(node uint32, l *engine.List) error {
	if r.Nodes != nil {
		node = r.Nodes[node]
	}
	*l = engine.List{To: l.To[:0], Weight: l.Weight[:0], Tag: l.Tag[:0]}
	for side, lists := range r.sides {
		to, weights, err := lists.List(node)
		if err != nil {
			return err
		}
		if r.worth == nil {
			weights = nil
		}
		r.appendSide(l, to, weights)
		if side == 0 && (len(r.sides) > 1 || r.attributes != nil) {
			l.Tag = append(l.Tag, uint32(len(l.To)))
		}
	}
	if r.attributes == nil {
		return nil
	}
	own, _, err := r.attributes.List(node)
	l.Tag = append(l.Tag, own...)
	return err
}

func (r *arcReader) appendSide(l *engine.List, to []uint32, weights []float32) {
	if r.positions == nil {
		l.To = append(l.To, to...)
		l.Weight = appendWorths(l.Weight, weights, r.worth)
		return
	}
	l.To = slices.Grow(l.To, len(to))
	for i, j := range to {
		if r.positions[j] == 0 {
			continue
		}
		l.To = append(l.To, r.positions[j]-1)
		if len(weights) > 0 {
			l.Weight = appendWorths(l.Weight, weights[i:i+1], r.worth)
		}
	}
}
