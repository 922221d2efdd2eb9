package index

// This file ends a chunk: it sorts the ids of the table and writes them as runs.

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

// endChunk writes the table's ids as runs. It sorts them within the table's slots, which it leaves in disorder.
func (t *interner) endChunk() error {
	used, spare := t.table.compact()
	integers, texts := divide(used, func(s *slot) bool {
		s.Key ^= signBit
		return textOffset(*s) == 0
	})
	floats, texts := divide(texts, t.keyAsFloat)
	c := chunk{size: t.table.size}
	for kind, all := range [...][]slot{integerRun: integers, textRun: texts, floatAsIntegerRun: floats, floatAsTextRun: floats} {
		for ids := range slices.Chunk(all, max(1, len(spare))) { // a wide table has little room left to sort in
			if runKind(kind).isText() {
				t.sortText(ids, spare, 0)
			} else {
				extsort.Radix(ids, spare, t.space.Threads)
			}
			run, err := t.writeRun(runKind(kind), slices.Values(ids))
			if err != nil {
				return err
			}
			c.runs = append(c.runs, run)
		}
	}
	if t.table.directEnd > 0 {
		run, err := t.writeRun(integerRun, t.table.directSlots)
		if err != nil {
			return err
		}
		c.runs = append(c.runs, run)
	}
	t.chunks = append(t.chunks, c)
	t.table.forget()
	return nil
}

// keyAsFloat reports whether the text of a slot may yet stand for an integer, as 3.0 may, and makes that its key.
func (t *interner) keyAsFloat(s *slot) bool {
	if t.hasText {
		return false
	}
	spelling, value := ident.Classify(t.table.textOf(*s))
	s.Key = uint64(value) ^ signBit
	if spelling == ident.Rounded {
		t.rounded = string(t.table.textOf(*s))
	}
	return spelling == ident.Float
}

// compact moves the used slots to the front. It takes no branch, since half of the slots are used, at random.
func (t *idTable) compact() (used, spare []slot) {
	n := 0
	for _, s := range t.slots {
		t.slots[n] = s
		n += flat.Count(s.Value != 0)
	}
	return t.slots[:n], t.slots[n:]
}

// directSlots yields the integers of the direct table as sorted slots.
func (t *idTable) directSlots(yield func(slot) bool) {
	for id, value := range t.direct[:t.directEnd] {
		if value != 0 && !yield(slot{Key: uint64(id) ^ signBit, Value: uint64(value)}) {
			return
		}
	}
}

// divide moves the slots that match to the front, calling match once for each.
func divide(slots []slot, match func(*slot) bool) (yes, no []slot) {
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

// sortText sorts distinct ids that agree in their first depth bytes, by a radix sort on eight bytes at a time.
func (t *interner) sortText(ids, tmp []slot, depth int) {
	const few = 16 // that a radix sort would only slow
	if len(ids) <= few {
		slices.SortFunc(ids, func(a, b slot) int { return bytes.Compare(t.table.textOf(a), t.table.textOf(b)) })
		return
	}
	for i := range ids {
		id := t.table.textOf(ids[i])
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

func (t *interner) writeRun(kind runKind, slots iter.Seq[slot]) (*idRun, error) {
	appendID := func(b []byte, s slot) []byte { return binary.LittleEndian.AppendUint64(b, s.Key) }
	if kind.isText() {
		appendID = func(b []byte, s slot) []byte {
			text := t.table.textOf(s)
			b = binary.LittleEndian.AppendUint16(b, uint16(len(text)))
			return append(b, text...)
		}
	}
	ids, err := t.writeColumn(slots, appendID)
	if err != nil {
		return nil, err
	}
	locals, err := t.writeColumn(slots, func(b []byte, s slot) []byte { return binary.NativeEndian.AppendUint32(b, localNumber(s)) })
	return &idRun{kind: kind, ids: ids, locals: locals}, err
}

// writeColumn writes one field of each slot, and returns where they lie.
func (t *interner) writeColumn(slots iter.Seq[slot], appendField func([]byte, slot) []byte) (spill.Extent, error) {
	const writeSize = 256 << 10 // a longer write is no faster
	start := t.ids.Len()
	buf := t.column[:0]
	for s := range slots {
		buf = appendField(buf, s)
		if len(buf) < writeSize {
			continue
		}
		if _, err := t.ids.Append(buf); err != nil {
			return spill.Extent{}, err
		}
		buf = buf[:0]
	}
	t.column = buf
	_, err := t.ids.Append(buf)
	return spill.Extent{Off: start, Len: t.ids.Len() - start}, err
}
