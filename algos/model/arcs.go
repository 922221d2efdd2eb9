package model

// This file has the reading of directed lists and attributes.

import (
	"cmp"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/index"
)

// Arcs is the graph as the block models read it, with directions and attributes.
//
// A node's To is its out-list and then its in-list. If the graph has directions or attributes, its Tag is the length of
// the out-list and then the numbers of its attributes. The engine keeps such a list whole, so each side of a hub is
// then only a sample, whose weights keep the sum.
type Arcs struct {
	*engine.Graph
	Directed    bool
	Edges       int64 // about how many
	Approximate bool  // some list may be only a sample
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
	tagged := a.Directed || len(a.Columns) > 0
	a.Approximate = tagged && stored.Longest > engine.LongestList
	a.Graph, err = l.engine.Load(nodes, min(stored.Longest, partEntries+2*engine.LongestList), func() engine.Reader {
		r := &arcReader{ArcChoice: choice, positions: positions, sides: l.sides(a.Directed)}
		if l.Worths != nil {
			r.worth = func(weight float32) float32 { return l.Worths.Of(weight) * choice.Scale }
		}
		if len(a.Columns) > 0 {
			r.attributes = stored.AttributeLists()
		}
		if tagged {
			return r.readTagged
		}
		return r.read
	})
	return a, err
}

func (l *Links) sides(directed bool) []index.Lists {
	if directed {
		return []index.Lists{l.hide(l.Graph.Out()), l.hide(l.Graph.In())}
	}
	return []index.Lists{l.Lister()}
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
	positions        []uint32              // of each node in the subgraph plus 1, or 0 outside it; nil for the whole graph
	worth            func(float32) float32 // or nil
	sides            []index.Lists
	attributes       index.Lister // or nil
	part, side, list engine.List
	sample           engine.HubSample
}

// stored returns the number that a node has in the stored graph.
func (r *arcReader) stored(node uint32) uint32 {
	if r.Nodes != nil {
		return r.Nodes[node]
	}
	return node
}

// convert returns a part of a stored list as the engine takes it, valid until the next call.
func (r *arcReader) convert(to []uint32, weights []float32) *engine.List {
	l := &r.part
	if r.worth == nil {
		weights = nil
	}
	l.Weight = l.Weight[:0]
	if r.positions == nil {
		l.To = to
		l.Weight = appendWorths(l.Weight, weights, r.worth)
		return l
	}
	l.To = l.To[:0]
	for i, j := range to {
		if r.positions[j] == 0 {
			continue
		}
		l.To = append(l.To, r.positions[j]-1)
		if len(weights) > 0 {
			l.Weight = appendWorths(l.Weight, weights[i:i+1], r.worth)
		}
	}
	return l
}

// read passes on a list without tags, part by part.
func (r *arcReader) read(node uint32, w *engine.GraphWriter) (failed error) {
	err := r.sides[0].Parts(r.stored(node), func(to []uint32, weights []float32) bool {
		failed = w.Append(r.convert(to, weights))
		return failed == nil
	})
	return cmp.Or(err, failed)
}

func (r *arcReader) readTagged(node uint32, w *engine.GraphWriter) error {
	node = r.stored(node)
	l := &r.list
	l.To, l.Weight, l.Tag = l.To[:0], l.Weight[:0], l.Tag[:0]
	for side, lists := range r.sides {
		entries, err := r.readSide(node, lists)
		if err != nil {
			return err
		}
		join(l, entries)
		if side == 0 {
			l.Tag = append(l.Tag, uint32(len(l.To)))
		}
	}
	if r.attributes != nil {
		own, _, err := r.attributes.List(node)
		if err != nil {
			return err
		}
		l.Tag = append(l.Tag, own...)
	}
	return w.Append(l)
}

// readSide returns one list of a node, or a sample if it is long.
func (r *arcReader) readSide(node uint32, lists index.Lists) (*engine.List, error) {
	side := &r.side
	side.To, side.Weight = side.To[:0], side.Weight[:0]
	err := lists.Parts(node, func(to []uint32, weights []float32) bool {
		part := r.convert(to, weights)
		if side == &r.side {
			join(side, part)
		} else {
			r.sample.Add(part)
		}
		if len(side.To) > engine.LongestList {
			r.sample.Begin(node, side)
			r.sample.Add(side)
			side = &r.sample.List
		}
		return true
	})
	return side, err
}

// join appends entries to a list. If only one of the two has weights, those of the other are 1.
func join(l, more *engine.List) {
	if len(l.Weight)+len(more.Weight) > 0 {
		for len(l.Weight) < len(l.To) {
			l.Weight = append(l.Weight, 1)
		}
		for i := range more.To {
			l.Weight = append(l.Weight, more.WeightAt(i))
		}
	}
	l.To = append(l.To, more.To...)
}
