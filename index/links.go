package index

import (
	"math"
	"math/bits"

	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/work"
	"github.com/kithdb/kithdb/storage"
)

// writeLinks sorts the rows into adjacency lists.
func (b *Builder) writeLinks(out *storage.Builder) error {
	families := []byte{familyOut}
	if b.info.Directed {
		families = []byte{familyIn, familyOut}
	}
	write := writeFamily[uint64]
	if b.info.Weighted {
		write = writeFamily[extsort.Pair]
	}
	b.info.Cliques = math.MaxInt64
	for _, family := range families {
		s, err := write(b, out, family)
		if err != nil {
			return err
		}
		b.info.Longest, b.info.Cliques = b.info.Longest+s.longest, min(b.info.Cliques, int64(s.cliques)+1)
		if b.info.Edges = s.arcs; !b.info.Directed {
			b.info.Edges /= 2
		}
	}
	c := &b.counts
	c.Merged = c.Rows - c.SelfLoops - c.ZeroWeights - b.info.Edges
	if old := b.interner.stored; old != nil {
		c.Merged += old.Edges
	}
	return nil
}

// listStats describe the lists of one family.
type listStats struct {
	arcs    int64
	longest int
	cliques float64
	node    uint32
	length  int
}

func (s *listStats) endList() {
	if s.length > 0 {
		s.arcs, s.longest, s.cliques = s.arcs+int64(s.length), max(s.longest, s.length), s.cliques+1/float64(s.length+1)
	}
	s.length = 0
}

// writeFamily sorts arcs, as keys of from and to with or without a weight, and merges the repeats.
func writeFamily[T extsort.Record](b *Builder, out *storage.Builder, family byte) (stats listStats, err error) {
	shift := uint(bits.Len32(b.info.Nodes)) % 64
	sorter, total, err := sortArcs[T](b, shift, family == familyIn)
	if err != nil {
		return stats, err
	}
	if family == familyOut {
		b.interner.rows.Close()
		b.interner.ids.Close()
	}
	w := NewListWriter(out, family, b.info.Weighted, b.space.Threads)
	var sum exactSum
	const none = math.MaxUint64
	key, done := uint64(none), int64(0)
	emit := func() error {
		from := uint32(key >> shift)
		if from != stats.node {
			stats.endList()
			stats.node = from
		}
		stats.length++
		return w.Add(from, uint32(key&(1<<shift-1)), sum.take())
	}
	err = sorter.Drain(func(arcs []T) error {
		weights := flat.Cast[extsort.Pair](arcs)
		for i := range arcs {
			if next := extsort.Key(&arcs[i]); next != key {
				if key != none {
					if err := emit(); err != nil {
						return err
					}
				}
				key = next
			}
			if b.info.Weighted {
				sum.add(math.Float32frombits(uint32(weights[i].Value)))
			}
			if done++; done%(1<<20) == 0 {
				if err := b.space.Report("writing", "links", done, total); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err == nil && key != none {
		err = emit()
	}
	if stats.endList(); err != nil {
		return stats, err
	}
	return stats, w.Finish(b.info.Nodes)
}

// sortArcs feeds a sorter with every arc, or every reversed arc, and counts them.
func sortArcs[T extsort.Record](b *Builder, shift uint, reversed bool) (sorter *extsort.Sorter[T], arcs int64, err error) {
	t, rows, largest := b.interner, b.counts.Rows, 0
	for _, c := range t.chunks {
		largest = max(largest, c.size)
	}
	numbers, err := work.Alloc[uint32](b.space, largest, "the node numbers of a chunk")
	if err != nil {
		return nil, 0, err
	}
	defer work.Release(b.space, numbers)
	var moved []uint32 // the new number of each node of the stored graph, which were the first rows
	if t.stored != nil {
		rows += t.stored.Edges
		if moved, err = work.Alloc[uint32](b.space, int(t.stored.Nodes), "the nodes of the stored graph"); err != nil {
			return nil, 0, err
		}
		defer work.Release(b.space, moved)
		moved = moved[:0]
	}
	perRow := int64(2)
	if b.info.Directed {
		perRow = 1
	}
	if sorter, err = extsort.NewSorter[T](b.space, perRow*rows, b.space.Room()/8*7); err != nil {
		return nil, 0, err
	}
	var words []uint64
	flush := func() error {
		records := flat.Cast[T](words)
		arcs, words = arcs+int64(len(records)), words[:0]
		if err := sorter.Add(records); err != nil {
			return err
		}
		return b.space.Report("sorting", "links", arcs, perRow*rows)
	}
	weighted, both := b.info.Weighted, !b.info.Directed
	add := func(from, to uint32, weight float32) {
		if !reversed {
			if words = append(words, uint64(from)<<shift|uint64(to)); weighted {
				words = append(words, uint64(math.Float32bits(weight)))
			}
		}
		if reversed || both {
			if words = append(words, uint64(to)<<shift|uint64(from)); weighted {
				words = append(words, uint64(math.Float32bits(weight)))
			}
		}
	}
	b.counts.SelfLoops = 0
	scales := b.fileScales()
	err = t.eachBatch(numbers, func(file uint32, ends []uint32, weights []float32) error {
		for i := range len(ends) / 2 {
			switch from, to, weight := numbers[ends[2*i]], numbers[ends[2*i+1]], WeightAt(weights, i); {
			case t.stored != nil && file == 0:
				moved = append(moved, from)
			case weight == 0:
			case from == to:
				b.counts.SelfLoops++
			default:
				add(from, to, weight*scales[file])
			}
		}
		return flush()
	})
	if err == nil && t.stored != nil {
		err = t.stored.EachEdge(func(from, to uint32, weight float32) error {
			if add(moved[from], moved[to], weight); len(words) < 1<<14 {
				return nil
			}
			return flush()
		})
	}
	if err == nil {
		err = flush()
	}
	return sorter, arcs, err
}

// fileScales returns the factor on each file's weights: ½ where a file lists every edge both ways with equal weights.
func (b *Builder) fileScales() []float32 {
	scales := make([]float32, len(b.interner.balance))
	b.counts.Mirrored = 0
	for file, balance := range b.interner.balance {
		scales[file] = 1
		if balance == 0 && b.info.Weighted && !b.info.Directed && (file > 0 || b.interner.stored == nil) {
			scales[file] = 0.5
			b.counts.Mirrored++
		}
	}
	return scales
}

// eachBatch passes the rows as pairs of local numbers, with numbers filled to translate them.
func (t *interner) eachBatch(numbers []uint32, each func(file uint32, ends []uint32, weights []float32) error) error {
	var h batchHeader
	var buf []byte
	loaded := -1
	for off := int64(0); off < t.rows.Len(); {
		head := flat.Bytes(flat.Words(&h))
		if _, err := t.rows.ReadAt(head, off); err != nil {
			return err
		}
		if int(h.chunk) != loaded {
			loaded = int(h.chunk)
			if err := t.loadNumbers(t.chunks[loaded], numbers); err != nil {
				return err
			}
		}
		body, err := t.rows.View(off+int64(len(head)), 4*int(2*h.rows+h.weights), &buf)
		if err != nil {
			return err
		}
		words := flat.Cast[uint32](body)
		if err := each(h.file, words[:2*h.rows], flat.Cast[float32](words[2*h.rows:])); err != nil {
			return err
		}
		off += int64(len(head) + len(body))
	}
	return nil
}
