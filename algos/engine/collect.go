package engine

import (
	"math/bits"
	"slices"

	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/keyed"
)

// arcUnit is the fixed point in which the weights of repeated arcs add, so that their order does not matter.
const arcUnit = 1 << 24

// Arcs takes the arcs of a graph that is being collected. Repeats that come close together add up in a small table,
// and an arc goes on to the sorter when another takes its slot.
type Arcs struct {
	slots [1 << arcSlotBits]extsort.Pair // from<<shift | to, and the weight, which is 0 in an empty slot
	out   []extsort.Pair
	shift uint
}

// arcSlotBits keeps the table within the processor's cache.
const arcSlotBits = 12

// Add adds an arc from one node to each of the others. Weights is empty if all are 1. The weights of repeats are summed.
func (a *Arcs) Add(from uint32, to []uint32, weights []float32) {
	n := len(a.out)
	high := uint64(from) << (a.shift % 64)
	weight := uint64(arcUnit)
	out := slices.Grow(a.out, len(to))[:n+len(to)]
	for i, j := range to {
		if i < len(weights) {
			weight = uint64(int64(float64(weights[i])*arcUnit + 0.5))
		}
		key := high | uint64(j)
		// Hits and misses alternate at random, so the old arc is always written out, and only counted on a miss.
		slot := &a.slots[keyed.Spread(key, arcSlotBits)]
		old := *slot
		stays := old.Value * uint64(flat.Count(old.Key == key))
		out[n] = old
		*slot = extsort.Pair{Key: key, Value: stays + weight}
		n += flat.Count(stays != old.Value)
	}
	a.out = out[:n]
}

// rest returns the arcs that are still in the table.
func (a *Arcs) rest() []uint32 {
	return flat.Cast[uint32](slices.DeleteFunc(a.slots[:], func(p extsort.Pair) bool { return p.Value == 0 }))
}

// A Collection makes a new graph from a pass over another.
type Collection struct {
	Nodes  uint32
	Worker func() func(s *Span, arcs *Arcs) // called once a thread
	// Finish may change the sorted list of a new node before it is stored. It sees every node that has an arc.
	Finish func(node uint32, l *List)
}

// collectNeeds allows for the table, and for the label, the arc and the merged arc of each entry.
var collectNeeds = Needs{BytesPerThread: flat.Size[Arcs]() + 16*spanEntries, BytesPerEntry: 24}

// Collect sorts the arcs that a pass over g emits into a new graph, within the budget.
func (e *Engine) Collect(g *Graph, c Collection) (*Graph, error) {
	workers, err := e.newWorkers(collectNeeds, g.Longest)
	if err != nil {
		return nil, err
	}
	defer workers.release()
	w := e.NewGraphWriter(c.Nodes)
	shift := uint(bits.Len32(c.Nodes))
	expect := g.Entries + int64(g.Nodes)/int64(e.size) + 1
	sorter, err := extsort.NewSorter[extsort.Pair](e.space, uint64(c.Nodes)<<shift, expect, e.space.Room()/2)
	if err != nil {
		return nil, err
	}
	defer sorter.Close()
	tables := make([]*Arcs, workers.threads)
	steps := &plan{threads: workers.threads, together: true, atOnce: true}
	steps.work = workers.lazily(func(thread int) spanWork {
		emit := c.Worker()
		arcs := &Arcs{shift: shift}
		tables[thread] = arcs
		return func(s *Span, _ []uint32) []uint32 {
			arcs.out = arcs.out[:0]
			emit(s, arcs)
			return flat.Cast[uint32](arcs.out)
		}
	})
	steps.commit = func(thread int, out []uint32) error {
		arcs := flat.Cast[extsort.Pair](out)
		if e.size > 1 {
			arcs = slices.DeleteFunc(arcs, func(a extsort.Pair) bool { return !w.Owns(uint32(a.Key >> shift)) })
		}
		return sorter.Add(thread, arcs)
	}
	if err := e.pass(g, steps); err != nil {
		return nil, err
	}
	var rest []piece
	for _, arcs := range slices.DeleteFunc(tables, func(a *Arcs) bool { return a == nil }) {
		p, err := e.post(0, 0, arcs.rest())
		if err != nil {
			return nil, err
		}
		rest = append(rest, p)
	}
	if err := e.commit(rest, 1, steps); err != nil {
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
	*l = List{flat.Resize(l.To, len(m.arcs)), flat.Resize(l.Weight, len(m.arcs)), l.Tag[:0]}
	for i, a := range m.arcs {
		l.To[i] = uint32(a.Key & (1<<(m.shift%64) - 1))
		l.Weight[i] = float32(int64(a.Value)) / arcUnit
	}
	m.arcs = m.arcs[:0]
	m.finish(m.node, l)
	return m.writer.Add(m.node, l)
}
