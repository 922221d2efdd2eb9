// Package multilevel partitions a graph by local moving and aggregation, the scheme of the Louvain method (Blondel,
// Guillaume, Lambiotte and Lefebvre 2008). Nodes move to the neighbouring group that gains most. The groups then become
// the nodes of a coarse graph, and move in their turn.
//
// The gain is in description length (length.go). The edge and triangle models begin from the result, which also
// proposes their number of communities.
package multilevel

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/keyed"
)

// None is the label of a node without links.
const None = ^uint32(0)

// BytesPerNode bounds the memory of the optimiser: a label, the totals of a group and a mark, and a coarse graph's
// share of the same.
const BytesPerNode = 20

const labelMemory = "the labels and totals of the start"

// Labels name the group of each node.
type Labels = engine.Array[uint32]

// A Partition labels each node from 0 to K−1, or with None.
type Partition struct {
	Labels Labels
	K      int
	Weak   bool // the groups do not pay for their description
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

// lift replaces each label by that of its parent.
func lift(labels, parents Labels) {
	labels.Update(func(_, label uint32) uint32 {
		if label == None {
			return None
		}
		return parents.At(label)
	})
}
