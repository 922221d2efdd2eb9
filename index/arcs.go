package index

import (
	"math"
	"sync/atomic"

	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/parallel"
	"github.com/kithdb/kithdb/internal/spill"
	"github.com/kithdb/kithdb/internal/vec"
)

// An arcMaker turns rows into arcs, or reversed arcs or both, for a sorter. An arc is a key, with a weight if T is a Pair.
type arcMaker[T extsort.Record] struct {
	sorter      *extsort.Sorter[T]
	shift       uint
	forth, back int // 1 for each direction that is wanted
	words       [encodeThreads][]uint64
	arcs, loops atomic.Int64
}

// add takes rows as pairs of indexes into numbers, and overwrites them. It drops those of weight 0, and counts and drops loops.
func (m *arcMaker[T]) add(thread int, numbers, ends []uint32, weights []float32, scale float32) error {
	stride := flat.Size[T]() / 8
	words := flat.Resize(m.words[thread], stride*(len(ends)+1))
	m.words[thread] = words
	vec.Gather(ends, numbers, ends)
	n := 0
	loops := int64(0)
	shift := m.shift % 64
	forth := stride * m.forth
	back := stride * m.back
	for i := range len(ends) / 2 {
		switch from, to, weight := uint64(ends[2*i]), uint64(ends[2*i+1]), WeightAt(weights, i); {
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

// sortArcs feeds a sorter with every arc, or every reversed arc, and counts them.
func sortArcs[T extsort.Record](b *Builder, shift uint, reversed bool) (sorter *extsort.Sorter[T], arcs int64, err error) {
	t := b.interner
	rows := b.counts.Rows
	largest := 0
	for _, c := range t.chunks {
		largest = max(largest, c.size)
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
	m.sorter, err = extsort.NewSorter[T](b.space, uint64(b.info.Nodes)<<shift, expect, b.space.Room()/8*7)
	if err != nil {
		return nil, 0, err
	}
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
		return b.space.Report("sorting", "links", m.arcs.Load(), expect)
	})
	if err == nil && t.stored != nil {
		err = m.addGraph(t.stored, moved)
	}
	b.counts.SelfLoops = m.loops.Load()
	return m.sorter, m.arcs.Load(), err
}

func (m *arcMaker[T]) addGraph(g *Graph, numbers []uint32) error {
	var (
		ends    []uint32
		weights []float32
	)
	flush := func() error {
		defer func() {
			ends = ends[:0]
			weights = weights[:0]
		}()
		return m.add(0, numbers, ends, weights, 1)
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

// fileScales returns the factor on each file's weights: ½ where a file lists every edge both ways with equal weights.
func (b *Builder) fileScales() []float32 {
	scales := make([]float32, len(b.interner.balance))
	b.counts.Mirrored = 0
	for file, balance := range b.interner.balance {
		scales[file] = 1
		if balance == 0 && b.info.Weighted && !b.info.Directed && b.mayMirror[file] {
			scales[file] = 0.5
			b.counts.Mirrored++
		}
	}
	return scales
}

// A batchRef places a batch on the tape of rows, and among all rows.
type batchRef struct {
	batchHeader
	spill.Extent
	firstRow int64
}

// eachBatch passes the rows as pairs of local numbers, on several threads, with numbers filled to translate them.
// The last scan frees the rows as it goes.
func (t *interner) eachBatch(numbers []uint32, last bool, each func(thread int, r *batchRef, ends []uint32, weights []float32) error) error {
	const together = 64
	var (
		refs []batchRef // of one chunk
		bufs [encodeThreads][]byte
		next batchRef
	)
	flush := func() error {
		defer func() { refs = refs[:0] }()
		return parallel.For(min(t.space.Threads, encodeThreads), len(refs), func(thread, i int) error {
			r := &refs[i]
			bufs[thread] = flat.Resize(bufs[thread], int(r.Len))
			if _, err := t.rows.ReadAt(bufs[thread], r.Off); err != nil {
				return err
			}
			words := flat.Cast[uint32](bufs[thread])
			return each(thread, r, words[:2*r.rows], flat.Cast[float32](words[2*r.rows:]))
		})
	}
	for loaded := -1; next.Off+next.Len < t.rows.Len(); refs = append(refs, next) {
		next.firstRow += int64(next.rows)
		next.Off += next.Len
		n, err := t.rows.ReadAt(flat.Bytes(flat.Words(&next.batchHeader)), next.Off)
		next.Extent = spill.Extent{Off: next.Off + int64(n), Len: 4 * int64(2*next.rows+next.weights)}
		if err == nil && (int(next.chunk) != loaded || len(refs) == together) {
			err = flush()
			if last {
				t.rows.Forget(next.Off)
			}
		}
		if err == nil && int(next.chunk) != loaded {
			loaded = int(next.chunk)
			err = t.loadNumbers(t.chunks[loaded], numbers)
		}
		if err != nil {
			return err
		}
	}
	return flush()
}
