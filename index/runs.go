package index

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"

	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/ident"
	"github.com/kithdb/kithdb/internal/spill"
)

// Whether 3.0 is the node 3 is known only after the last row, so a chunk writes such ids twice, once each way,
// and the dictionary merges the runs of the reading that holds.
type runKind int

const (
	integerRun runKind = iota
	textRun
	floatAsIntegerRun
	floatAsTextRun
)

func (k runKind) isText() bool { return k == textRun || k == floatAsTextRun }

// signBit turns an int64 into a uint64 of the same order, and back.
const signBit = 1 << 63

// An idRun is some ids of one chunk, sorted.
type idRun struct {
	kind    runKind
	ids     spill.Extent   // eight bytes for an integer, or a two-byte length and the text
	locals  spill.Extent   // their local numbers
	numbers []spill.Extent // their node numbers, once the dictionary has given them
}

// endChunk writes the table's ids as runs. The table is left in disorder.
func (t *interner) endChunk() error {
	n := 0
	for _, s := range t.slots {
		t.slots[n] = s
		n += flat.Count(s.Value != 0)
	}
	all := t.slots[:n]
	integers, texts := divide(all, func(s *extsort.Pair) bool {
		s.Key ^= signBit
		return s.Value>>32 == 0
	})
	floats, texts := divide(texts, func(s *extsort.Pair) bool {
		if t.hasText {
			return false
		}
		spelling, v := ident.Classify(t.textAt(s.Value))
		s.Key = uint64(v) ^ signBit
		if spelling == ident.Rounded {
			t.rounded = string(t.textAt(s.Value))
		}
		return spelling == ident.Float
	})
	c := chunk{size: t.used}
	tmp := t.slots[len(all):]
	for kind, whole := range [...][]extsort.Pair{integers, texts, floats, floats} {
		for ids := range slices.Chunk(whole, max(1, len(tmp))) { // a wide table has little room left to sort in
			if runKind(kind).isText() {
				t.sortText(ids, tmp, 0)
			} else {
				extsort.Radix(ids, tmp, t.space.Threads)
			}
			run, err := t.writeRun(runKind(kind), slices.Values(ids))
			if err != nil {
				return err
			}
			c.runs = append(c.runs, run)
		}
	}
	if t.smallEnd > 0 {
		run, err := t.writeRun(integerRun, t.smallIDs)
		if err != nil {
			return err
		}
		c.runs = append(c.runs, run)
		clear(t.small[:t.smallEnd])
	}
	t.chunks = append(t.chunks, c)
	t.text = t.text[:min(1, len(t.text))]
	t.used = 0
	t.hashed = 0
	t.smallEnd = 0
	return nil
}

// smallIDs yields the small integers as sorted slots.
func (t *interner) smallIDs(yield func(extsort.Pair) bool) {
	for id, local := range t.small[:t.smallEnd] {
		if local != 0 && !yield(extsort.Pair{Key: uint64(id) ^ signBit, Value: uint64(local)}) {
			return
		}
	}
}

// divide moves the slots that match to the front, calling match once for each.
func divide(slots []extsort.Pair, match func(*extsort.Pair) bool) (yes, no []extsort.Pair) {
	n := 0
	for i := range slots {
		if match(&slots[i]) {
			slots[n], slots[i] = slots[i], slots[n]
			n++
		}
	}
	return slots[:n], slots[n:]
}

// prefixOf returns the first eight bytes of an id as a key. No id holds a zero byte, so the padding sorts first.
func prefixOf(id []byte) uint64 {
	var prefix [8]byte
	copy(prefix[:], id)
	return binary.BigEndian.Uint64(prefix[:])
}

// sortText sorts distinct ids that agree in their first depth bytes, eight bytes at a time.
func (t *interner) sortText(ids, tmp []extsort.Pair, depth int) {
	if len(ids) <= 16 {
		slices.SortFunc(ids, func(a, b extsort.Pair) int { return bytes.Compare(t.textAt(a.Value), t.textAt(b.Value)) })
		return
	}
	for i := range ids {
		id := t.textAt(ids[i].Value)
		ids[i].Key = prefixOf(id[min(depth, len(id)):])
	}
	extsort.Radix(ids, tmp, t.space.Threads)
	for len(ids) > 0 {
		n := 1
		for n < len(ids) && ids[n].Key == ids[0].Key {
			n++
		}
		t.sortText(ids[:n], tmp, depth+8)
		ids = ids[n:]
	}
}

func (t *interner) writeRun(kind runKind, ids iter.Seq[extsort.Pair]) (run *idRun, err error) {
	const piece = 256 << 10
	var buf []byte
	start := t.ids.Len()
	flush := func() spill.Extent {
		if err == nil {
			_, err = t.ids.Append(buf)
		}
		buf = buf[:0]
		return spill.Extent{Off: start, Len: t.ids.Len() - start}
	}
	for s := range ids {
		if kind.isText() {
			buf = append(buf, t.text[s.Value>>32:][:2+len(t.textAt(s.Value))]...)
		} else {
			buf = binary.LittleEndian.AppendUint64(buf, s.Key)
		}
		if len(buf) >= piece {
			flush()
		}
	}
	run = &idRun{kind: kind, ids: flush()}
	start = t.ids.Len()
	for s := range ids {
		buf = binary.NativeEndian.AppendUint32(buf, uint32(s.Value)-1)
		if len(buf) >= piece {
			flush()
		}
	}
	run.locals = flush()
	return run, err
}
