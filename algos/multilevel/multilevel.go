// Package multilevel partitions a graph by local moving and aggregation, the scheme of the Louvain method (Blondel,
// Guillaume, Lambiotte and Lefebvre 2008). Nodes move to the neighbouring group that gains most. The groups then become
// the nodes of a coarse graph, and move in their turn.
//
// There are two objectives. Description length (length.go) finds the finest groups that the links support, from which
// the edge and triangle models begin (grow.go). Modularity (modularity.go) nests a model's communities in coarser
// levels (hierarchy.go).
package multilevel

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/keyed"
)

// None is the label of a node without links.
const None = ^uint32(0)

// Small is the volume below which a graph is fitted so quickly that no short cut is worth its risk.
const Small = 1 << 18

const (
	labelBytes = 4
	// movingBytes is what a node takes while its level moves: a label, the totals of a group, and the pass in which it last asked.
	movingBytes = labelBytes + 12 + 1
)

// Bytes returns the memory of the Optimiser on a graph with so many nodes and entries. A node of a large graph has its
// label and its part in a coarse graph, which has about half as many nodes at most.
func Bytes(nodes, entries int64) int64 {
	held := max(movingBytes*min(nodes, Small), labelBytes*nodes+movingBytes*nodes/2)
	if outgrowsWindows(nodes, entries) { // it may be grown as a small one is
		held = movingBytes * nodes
	}
	return held + max(Needs.PerThread(engine.Bounded(int(nodes))), engine.ContractBytes(entries, 0))
}

const labelMemory = "the labels and totals of the start"

// An Optimiser works on one graph, and on the coarse graphs above it.
type Optimiser struct {
	// Hidden is for a graph that is part of a larger one. It is the weight of the links to the rest, for each unit of Volume.
	Hidden float64
	// Settled says that Grow has needed only one round on a large graph: its groups are plain, or it has many triangles.
	Settled bool

	engine        *engine.Engine
	fine          *engine.Graph
	engine.Totals // N is its Linked, and V its Volume
	unit
	table  *logTable
	prunes bool // coarse graphs leave out the arcs under leastArc
}

// New returns the optimiser of an undirected graph in which a weight of 1 is the evidence of one link.
func New(e *engine.Engine, g *engine.Graph) *Optimiser {
	return &Optimiser{engine: e, fine: g, Totals: g.Totals, unit: unitFor(g.Volume)}
}

// Labels name the group of each node.
type Labels = engine.Array[uint32]

// A Partition labels each node from 0 to K−1, or with None.
type Partition struct {
	Labels Labels
	K      int
	Weak   bool // a random graph with the same degrees would show as much
	// Inside is about the share of the link ends that stay inside their group, or 0 if nobody has counted them.
	Inside float64
}

// NewLabels returns the labels that of gives to the nodes, which it is asked about in rising order.
func NewLabels(e *engine.Engine, nodes uint32, of func(node uint32) (uint32, error)) (Labels, error) {
	labels, err := engine.NewArray[uint32](e, int(nodes), labelMemory)
	for node := uint32(0); err == nil && node < nodes; node++ {
		var label uint32
		label, err = of(node)
		labels.Set(node, label)
	}
	return labels, err
}

// Random gives each node with links one of k labels at random.
func Random(e *engine.Engine, g *engine.Graph, k int) (Partition, error) {
	key := e.Key()
	labels, err := engine.Measure(e, g, labelMemory, func(node uint32, l *engine.List) uint32 {
		if len(l.To) == 0 {
			return None
		}
		return uint32(keyed.Below(keyed.With(key, uint64(node)), uint64(k)))
	})
	return Partition{Labels: labels, K: k}, err
}

// Among returns g with only the links between some of its nodes.
func Among(e *engine.Engine, g *engine.Graph, chosen func(node uint32) bool) (*engine.Graph, error) {
	sides, err := NewLabels(e, g.Nodes, func(node uint32) (uint32, error) {
		if chosen(node) {
			return None, nil
		}
		return node, nil
	})
	if err != nil {
		return nil, err
	}
	defer sides.Close()
	return e.Inside(g, sides)
}

// lift replaces each label by that of its parent.
func lift(labels, parents Labels) {
	labels.Update(func(_, label uint32) uint32 {
		if label == None {
			return None
		}
		return parents.At(label)
	})
}
