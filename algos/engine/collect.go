package engine

import (
	"math/bits"

	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/flat"
)

// arcUnit is the fixed point in which the weights of repeated arcs add, so that their order does not matter.
const arcUnit = 1 << 24

// Arcs takes the arcs of a graph that is being collected.
type Arcs struct {
	out   []uint32
	shift uint
}

// Add adds an arc. The weights of repeats are summed.
func (a *Arcs) Add(from, to uint32, weight float64) {
	key, value := uint64(from)<<(a.shift%64)|uint64(to), uint64(int64(weight*arcUnit+0.5))
	a.out = append(a.out, uint32(key), uint32(key>>32), uint32(value), uint32(value>>32))
}

// A Collection makes a new graph from a pass over another.
type Collection struct {
	Nodes  uint32
	Needs  Needs
	Worker func() func(s *Span, arcs *Arcs) // called once a thread
	// Finish may change the sorted list of a new node before it is stored. It sees every node that has an arc.
	Finish func(node uint32, l *List)
}

// Collect sorts the arcs that a pass over g emits into a new graph, within the budget.
func (e *Engine) Collect(g *Graph, c Collection) (*Graph, error) {
	crew, err := e.hire(c.Needs, g.Longest)
	if err != nil {
		return nil, err
	}
	defer crew.release()
	expect := g.Entries + int64(g.Nodes)/int64(e.size) + 1
	sorter, err := extsort.NewSorter[extsort.Pair](e.Space, expect, e.Space.Room()/2)
	if err != nil {
		return nil, err
	}
	defer sorter.Close()
	w, shift := e.NewGraphWriter(c.Nodes), uint(bits.Len32(c.Nodes))
	newWorker := func(int) Worker {
		emit, arcs := c.Worker(), &Arcs{shift: shift}
		return func(s *Span, out []uint32) []uint32 {
			arcs.out = out
			emit(s, arcs)
			return arcs.out
		}
	}
	var mine []extsort.Pair
	err = e.sweep(g, &plan{threads: crew.threads, work: crew.lazily(newWorker), anyOrder: true, commit: func(_ int, out []uint32) error {
		arcs := flat.Cast[extsort.Pair](out)
		if e.size > 1 {
			mine = mine[:0]
			for _, a := range arcs {
				if w.Owns(uint32(a.Key >> shift)) {
					mine = append(mine, a)
				}
			}
			arcs = mine
		}
		return sorter.Add(arcs)
	}})
	if err != nil {
		return nil, err
	}
	m := arcMerger{writer: w, finish: c.Finish, shift: shift}
	if err := sorter.Drain(m.add); err != nil {
		return nil, err
	}
	if err := m.endList(); err != nil {
		return nil, err
	}
	return w.Finish()
}

// An arcMerger turns sorted arcs into lists.
type arcMerger struct {
	writer *GraphWriter
	finish func(uint32, *List)
	shift  uint
	node   uint32
	arcs   []extsort.Pair // of node, without repeats
	list   List
}

func (m *arcMerger) add(sorted []extsort.Pair) error {
	for _, a := range sorted {
		if last := len(m.arcs) - 1; last >= 0 && m.arcs[last].Key == a.Key {
			m.arcs[last].Value += a.Value
			continue
		}
		if node := uint32(a.Key >> (m.shift % 64)); node != m.node {
			if err := m.endList(); err != nil {
				return err
			}
			m.node = node
		}
		m.arcs = append(m.arcs, a)
	}
	return nil
}

func (m *arcMerger) endList() error {
	if len(m.arcs) == 0 {
		return nil
	}
	l := &m.list
	l.To, l.Weight, l.Tag = flat.Resize(l.To, len(m.arcs)), flat.Resize(l.Weight, len(m.arcs)), l.Tag[:0]
	for i, a := range m.arcs {
		l.To[i], l.Weight[i] = uint32(a.Key&(1<<(m.shift%64)-1)), float32(int64(a.Value))/arcUnit
	}
	m.arcs = m.arcs[:0]
	m.finish(m.node, l)
	return m.writer.Add(m.node, l)
}
