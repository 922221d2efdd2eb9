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
func (c *combiner) span(s *Span, by *Contraction) []uint32 {
	labels := by.Labels
	c.out = c.out[:0]
	c.labels = flat.Resize(c.labels, len(s.To))
	labels.Gather(c.labels, s.To)
	for i := range s.Len() {
		own := labels.At(s.First + uint32(i))
		around := c.labels[s.Off[i]:s.Off[i+1]]
		if slices.ContainsFunc(around, func(label uint32) bool { return label != own }) {
			s.At(i, &c.list)
			if by.Counting {
				c.list.Weight = nil
			}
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

// A Contraction says which nodes become one. Every node with links has a label below Count.
type Contraction struct {
	Labels   Array[uint32]
	Count    int
	Counting bool // every link weighs 1
	// Tag appends the tag of a new node. It may be nil.
	Tag func(label uint32, to []uint32) []uint32
}

// Contract returns the graph with one node for each label, and between two of them the summed weight of their members'
// links. A sum too large for a float32 to count by ones takes several entries.
func (e *Engine) Contract(g *Graph, by Contraction) (*Graph, error) {
	w := &listWriter{GraphWriter: e.NewGraphWriter(uint32(by.Count)), tag: by.Tag}
	if err := e.sumArcs(g, &by, w.Owns, w.add); err != nil {
		return nil, err
	}
	if err := w.endListsBefore(uint32(by.Count)); err != nil {
		return nil, err
	}
	return w.Finish()
}

// SumArcs passes the arcs that Contract would make, in order and on every rank. The calls may come from any goroutine.
func (e *Engine) SumArcs(g *Graph, by Contraction, each func(from, to uint32, weight float64) error) error {
	return e.sumArcs(g, &by, func(uint32) bool { return true }, each)
}

// sumArcs sorts the arcs within the budget, since a coarse graph need not be small. A rank keeps those from the labels
// that it wants.
func (e *Engine) sumArcs(g *Graph, by *Contraction, wants func(uint32) bool, each func(from, to uint32, weight float64) error) error {
	workers, err := e.newWorkers(combinerNeeds, g.Longest)
	if err != nil {
		return err
	}
	defer workers.release()
	m := &arcMerger{each: each, shift: uint(bits.Len32(uint32(by.Count)))}
	expect := g.Entries + int64(g.Nodes)/int64(e.size) + 1
	sorter, err := extsort.NewSorter[extsort.Pair](e.space, uint64(by.Count)<<m.shift, expect, e.space.Room()/2)
	if err != nil {
		return err
	}
	defer sorter.Close()
	combiners := make([]*combiner, workers.threads)
	steps := &plan{threads: workers.threads, together: true, atOnce: true}
	steps.work = workers.lazily(func(thread int) spanWork {
		combiners[thread] = &combiner{shift: m.shift}
		return func(s *Span, _ []uint32) []uint32 { return combiners[thread].span(s, by) }
	})
	steps.commit = func(thread int, out []uint32) error {
		arcs := flat.Cast[extsort.Pair](out)
		if e.size > 1 {
			arcs = slices.DeleteFunc(arcs, func(a extsort.Pair) bool { return !wants(uint32(a.Key >> m.shift)) })
		}
		return sorter.Add(thread, arcs)
	}
	if err := e.pass(g, steps); err != nil {
		return err
	}
	var rest []piece
	for _, c := range slices.DeleteFunc(combiners, func(c *combiner) bool { return c == nil }) {
		p, err := e.post(0, 0, c.rest())
		if err != nil {
			return err
		}
		rest = append(rest, p)
	}
	if err := e.commit(rest, 1, steps); err != nil {
		return err
	}
	if err := sorter.Drain(m.add); err != nil {
		return err
	}
	return m.flush()
}

// An arcMerger adds up the repeats among sorted arcs, and drops the loops.
type arcMerger struct {
	each  func(from, to uint32, weight float64) error
	shift uint
	last  extsort.Pair
}

func (m *arcMerger) add(sorted []extsort.Pair) error {
	for _, a := range sorted {
		if a.Key == m.last.Key {
			m.last.Value += a.Value
			continue
		}
		if err := m.flush(); err != nil {
			return err
		}
		m.last = a
	}
	return nil
}

func (m *arcMerger) flush() error {
	from := uint32(m.last.Key >> (m.shift % 64))
	to := uint32(m.last.Key & (1<<(m.shift%64) - 1))
	if from == to {
		return nil
	}
	return m.each(from, to, float64(int64(m.last.Value))/arcUnit)
}

// A listWriter turns sorted arcs into lists.
type listWriter struct {
	*GraphWriter
	tag  func(uint32, []uint32) []uint32
	node uint32
	list List
}

// mostExact is the greatest weight up to which a float32 holds every whole number.
const mostExact = 1 << 24

func (w *listWriter) add(from, to uint32, weight float64) error {
	if from != w.node {
		if err := w.endListsBefore(from); err != nil {
			return err
		}
	}
	for ; weight > 0; weight -= mostExact {
		w.list.To = append(w.list.To, to)
		w.list.Weight = append(w.list.Weight, float32(min(weight, mostExact)))
	}
	return nil
}

func (w *listWriter) endListsBefore(end uint32) error {
	for l := &w.list; w.node < end; w.node++ {
		if w.tag != nil {
			l.Tag = w.tag(w.node, l.Tag)
		}
		if err := w.Add(w.node, l); err != nil {
			return err
		}
		*l = List{l.To[:0], l.Weight[:0], l.Tag[:0]}
	}
	return nil
}
