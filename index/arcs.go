package index

// This file turns the rows into arcs between node numbers, and gives them to the external sort.
// An arc is one direction of a link, and its key is from<<shift | to.

import (
	"cmp"
	"math"
	"sync/atomic"

	"github.com/kithdb/kithdb/index/forecast"
	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/vec"
)

// An arcMaker turns rows into arcs, or reversed arcs or both, for a sorter. It adds their weights if T is a Pair.
type arcMaker[T extsort.Record] struct {
	sorter      *extsort.Sorter[T]
	shift       uint
	forth, back int // 1 for each direction that is wanted
	words       [mostThreads][]uint64
	arcs, loops atomic.Int64
}

// add takes rows as pairs of indexes into numbers, and overwrites them. It drops those of weight 0, and counts and
// drops loops.
//
// One loop without branches serves all kinds of graph. It writes both arcs of a row, and steps past an arc only if that
// is wanted. It writes the weight first, so that in a record of one word the key takes its place.
func (m *arcMaker[T]) add(thread int, numbers, ends []uint32, weights []float32, scale float32) error {
	stride := flat.Size[T]() / 8
	words := flat.Resize(m.words[thread], stride*(len(ends)+1))
	m.words[thread] = words
	vec.Gather(ends, numbers, ends)
	n := 0
	loops := int64(0)
	shift := m.shift % 64 // spares the loop a check for an oversized shift
	forth := stride * m.forth
	back := stride * m.back
	for i := range len(ends) / 2 {
		from, to := uint64(ends[2*i]), uint64(ends[2*i+1])
		switch weight := WeightAt(weights, i); {
		case weight == 0:
		case from == to:
			loops++
		default:
			value := uint64(math.Float32bits(weight * scale))
			words[n+stride-1] = value
			words[n] = from<<shift | to
			n += forth
			words[n+stride-1] = value
			words[n] = to<<shift | from
			n += back
		}
	}
	m.arcs.Add(int64(n / stride))
	m.loops.Add(loops)
	return m.sorter.Add(thread, flat.Cast[T](words[:n]))
}

// An arc takes an index and at most one number of its page's set, and perhaps a weight.
const (
	storedArcBytes = 2 + 2
	weightBytes    = 4
)

// sortArcs feeds a sorter with every arc, or every reversed arc, and counts them.
func sortArcs[T extsort.Record](b *Builder, shift uint, reversed bool) (sorter *extsort.Sorter[T], arcs int64, err error) {
	t := b.interner
	rows := b.counts.Rows
	largest := 0
	for _, c := range t.chunks {
		largest = max(largest, c.hashed+c.directEnd)
	}
	numbers, err := arena.Alloc[uint32](b.space.Arena, largest, "the node numbers of a chunk")
	if err != nil {
		return nil, 0, err
	}
	defer arena.Release(b.space.Arena, numbers)
	var moved []uint32 // the new number of each node of the stored graph, which were the first rows
	if t.stored != nil {
		rows += t.stored.Edges
		moved, err = arena.Alloc[uint32](b.space.Arena, int(t.stored.Nodes), "the nodes of the stored graph")
		if err != nil {
			return nil, 0, err
		}
		defer arena.Release(b.space.Arena, moved)
	}
	m := &arcMaker[T]{shift: shift, forth: flat.Count(!reversed), back: flat.Count(reversed || !b.info.Directed)}
	expect := rows * int64(m.forth+m.back)
	room := b.space.Room() / 8 * 7 // the rest is for the buffers that read the rows
	m.sorter, err = extsort.NewSorter[T](b.space, uint64(b.info.Nodes)<<shift, expect, room)
	if err != nil {
		return nil, 0, err
	}
	growth := forecast.OfScratch(b.space, "this graph", expect)
	stored := expect * int64(storedArcBytes+weightBytes*flat.Count(b.info.Weighted))
	growth.Later = max(0, stored-b.space.ScratchBytes()) // the lists take the place of the rows
	scales := b.fileScales()
	err = t.eachBatch(numbers, !reversed, func(thread int, r *batchRef, ends []uint32, weights []float32) error {
		if t.stored != nil && r.file == 0 {
			for i := range len(ends) / 2 {
				moved[r.firstRow+int64(i)] = numbers[ends[2*i]]
			}
			return nil
		}
		if err := m.add(thread, numbers, ends, weights, scales[r.file]); err != nil || thread > 0 {
			return err
		}
		done := m.arcs.Load() + m.loops.Load()*int64(m.forth+m.back)
		return cmp.Or(b.space.Report("sorting", "links", done, expect), growth.Check(done))
	})
	if err == nil && t.stored != nil {
		err = m.addGraph(t.stored, moved)
	}
	b.counts.SelfLoops = m.loops.Load()
	return m.sorter, m.arcs.Load(), err
}

// addGraph adds the edges of a stored graph, whose nodes now have the given numbers.
func (m *arcMaker[T]) addGraph(g *Graph, numbers []uint32) error {
	var (
		ends    []uint32
		weights []float32
	)
	flush := func() error {
		err := m.add(0, numbers, ends, weights, 1)
		ends = ends[:0]
		weights = weights[:0]
		return err
	}
	err := g.EachEdge(func(from, to uint32, weight float32) error {
		ends = append(ends, from, to)
		weights = append(weights, weight)
		if len(weights) < batchEdges {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	}
	return flush()
}
