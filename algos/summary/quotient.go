package summary

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/internal/flat"
)

// A balance has the link ends of some nodes that lead to each other, and all of them. It ends the tag of a coarse node.
type balance struct{ inside, volume float64 }

func tagBalance(_ uint32, m engine.Members, tag []uint32) []uint32 {
	return append(tag, flat.Words(&balance{m.Inside, m.Volume})...)
}

func balanceOf(_ uint32, l *engine.List) (b balance) {
	words := flat.Words(&b)
	copy(words, l.Tag[max(0, len(l.Tag)-len(words)):])
	return b
}

// A quotient is a coarse graph with the balance of each node, in links of the whole graph.
type quotient struct {
	*engine.Graph
	engine   *engine.Engine
	balances engine.Array[balance]
}

// newQuotient takes over a contraction that was tagged with tagBalance.
func newQuotient(e *engine.Engine, g *engine.Graph) (*quotient, error) {
	balances, err := engine.Measure(e, g.Outline(), summaryMemory, balanceOf)
	return &quotient{g, e, balances}, err
}

// merge returns a coarser quotient with so many nodes, of which the last takes any label beyond.
func (q *quotient) merge(count int, labelOf func(node uint32) uint32, amendment *engine.Amendment) (*quotient, error) {
	labels, err := multilevel.NewLabels(q.engine, q.Nodes, func(node uint32) (uint32, error) { return min(labelOf(node), uint32(count-1)), nil })
	if err != nil {
		return nil, err
	}
	defer labels.Close()
	g, err := q.engine.Contract(q.Graph, engine.Contraction{Labels: labels, Count: count, Tag: tagBalance, Amendment: amendment})
	if err != nil {
		return nil, err
	}
	merged, err := newQuotient(q.engine, g)
	if err != nil {
		return nil, err
	}
	for node, own := range q.balances.All() {
		b := merged.balances.At(labels.At(node))
		merged.balances.Set(labels.At(node), balance{b.inside + own.inside, b.volume + own.inside})
	}
	return merged, nil
}

func (q *quotient) close() {
	q.Close()
	q.balances.Close()
}
