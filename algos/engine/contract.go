package engine

import (
	"math/bits"
	"slices"

	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/keyed"
)

const (
	// arcUnit is the fixed point in which the weights of repeated arcs add, so that their order does not matter.
	arcUnit = 1 << 24
	// arcSlotBits keeps a combiner's table within the processor's cache.
	arcSlotBits = 12
)

// A combiner adds up the repeats among arcs that come close together. An arc goes on to the sorter when another
// takes its slot.
type combiner struct {
	slots  [1 << arcSlotBits]extsort.Pair // from<<shift | to, and the weight, which is 0 in an empty slot
	out    []extsort.Pair
	shift  uint
	labels []uint32
	list   List
}

// combinerNeeds allows for the table, and for the label, the arc and the merged arc of each entry.
var combinerNeeds = Needs{BytesPerThread: flat.Size[combiner]() + 16*spanEntries, BytesPerEntry: 24}

// span returns the arcs between labels that a span has pushed out of the table.
func (c *combiner) span(s *Span, labels Array[uint32]) []uint32 {
	c.out = c.out[:0]
	c.labels = flat.Resize(c.labels, len(s.To))
	labels.Gather(c.labels, s.To)
	for i := range s.Len() {
		own := labels.At(s.First + uint32(i))
		around := c.labels[s.Off[i]:s.Off[i+1]]
		if slices.ContainsFunc(around, func(label uint32) bool { return label != own }) {
			s.At(i, &c.list)
			c.add(own, around, c.list.Weight)
		}
	}
	return flat.Cast[uint32](c.out)
}

// add adds an arc from one label to each of the others. Weights is empty if all are 1.
func (c *combiner) add(from uint32, to []uint32, weights []float32) {
	n := len(c.out)
	high := uint64(from) << (c.shift % 64)
	weight := uint64(arcUnit)
	out := slices.Grow(c.out, len(to))[:n+len(to)]
	for i, j := range to {
		if i < len(weights) {
			weight = uint64(int64(float64(weights[i])*arcUnit + 0.5))
		}
		key := high | uint64(j)
		// Hits and misses alternate at random, so the old arc is always written out, and only counted on a miss.
		slot := &c.slots[keyed.Spread(key, arcSlotBits)]
		old := *slot
		stays := old.Value * uint64(flat.Count(old.Key == key))
		out[n] = old
		*slot = extsort.Pair{Key: key, Value: stays + weight}
		n += flat.Count(stays != old.Value)
	}
	c.out = out[:n]
}

// rest returns the arcs that are still in the table.
func (c *combiner) rest() []uint32 {
	return flat.Cast[uint32](slices.DeleteFunc(c.slots[:], func(p extsort.Pair) bool { return p.Value == 0 }))
}

// Contract returns the graph with one node for each of so many labels, and between two of them the summed weight of
// their members' links. Every node with links has a label. Tag appends the tag of a new node. The arcs are sorted
// within the budget, since a coarse graph need not be small.
func (e *Engine) Contract(g *Graph, labels Array[uint32], count uint32, tag func(label uint32, to []uint32) []uint32) (*Graph, error) {
	workers, err := e.newWorkers(combinerNeeds, g.Longest)
	if err != nil {
		return nil, err
	}
	defer workers.release()
	m := &arcMerger{writer: e.NewGraphWriter(count), tag: tag, shift: uint(bits.Len32(count))}
	expect := g.Entries + int64(g.Nodes)/int64(e.size) + 1
	sorter, err := extsort.NewSorter[extsort.Pair](e.space, uint64(count)<<m.shift, expect, e.space.Room()/2)
	if err != nil {
		return nil, err
	}
	defer sorter.Close()
	combiners := make([]*combiner, workers.threads)
	steps := &plan{threads: workers.threads, together: true, atOnce: true}
	steps.work = workers.lazily(func(thread int) spanWork {
		combiners[thread] = &combiner{shift: m.shift}
		return func(s *Span, _ []uint32) []uint32 { return combiners[thread].span(s, labels) }
	})
	steps.commit = func(thread int, out []uint32) error {
		arcs := flat.Cast[extsort.Pair](out)
		if e.size > 1 {
			arcs = slices.DeleteFunc(arcs, func(a extsort.Pair) bool { return !m.writer.Owns(uint32(a.Key >> m.shift)) })
		}
		return sorter.Add(thread, arcs)
	}
	if err := e.pass(g, steps); err != nil {
		return nil, err
	}
	var rest []piece
	for _, c := range slices.DeleteFunc(combiners, func(c *combiner) bool { return c == nil }) {
		p, err := e.post(0, 0, c.rest())
		if err != nil {
			return nil, err
		}
		rest = append(rest, p)
	}
	if err := e.commit(rest, 1, steps); err != nil {
		return nil, err
	}
	if err := sorter.Drain(m.add); err != nil {
		return nil, err
	}
	if err := m.endListsBefore(count); err != nil {
		return nil, err
	}
	return m.writer.Finish()
}

// An arcMerger turns sorted arcs into lists without loops.
type arcMerger struct {
	writer *GraphWriter
	tag    func(uint32, []uint32) []uint32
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
		if from := uint32(a.Key >> (m.shift % 64)); from != m.node {
			if err := m.endListsBefore(from); err != nil {
				return err
			}
		}
		m.arcs = append(m.arcs, a)
	}
	return nil
}

func (m *arcMerger) endListsBefore(end uint32) error {
	for l := &m.list; m.node < end; m.node++ {
		*l = List{l.To[:0], l.Weight[:0], m.tag(m.node, l.Tag[:0])}
		for _, a := range m.arcs {
			if to := uint32(a.Key & (1<<(m.shift%64) - 1)); to != m.node {
				l.To = append(l.To, to)
				l.Weight = append(l.Weight, float32(int64(a.Value))/arcUnit)
			}
		}
		m.arcs = m.arcs[:0]
		if err := m.writer.Add(m.node, l); err != nil {
			return err
		}
	}
	return nil
}
