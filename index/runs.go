package index

// This file ends a chunk: it sorts the ids of the table and writes them as runs.

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"

	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/ident"
	"github.com/kithdb/kithdb/internal/spill"
	"github.com/kithdb/kithdb/internal/vec"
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
	c := chunk{hashed: t.table.hashed, directEnd: int(t.table.directEnd)}
	for kind, all := range [...][]slot{integerRun: integers, textRun: texts, floatAsIntegerRun: floats, floatAsTextRun: floats} {
		for ids := range slices.Chunk(all, max(1, len(spare))) { // a wide table has little room left to sort in
			if runKind(kind).isText() {
				t.sortText(ids, spare, 0)
			} else {
				extsort.Radix(ids, spare, t.space.Threads)
			}
			run, err := t.writeRun(runKind(kind), t.table.withTexts(ids))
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
	for i, word := range t.directWords() {
		for ; word != 0; word &= word - 1 {
			id := uint64(64*i + bits.TrailingZeros64(word))
			if !yield(slot{Key: id ^ signBit, Value: id}) {
				return
			}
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
	const half = keyBytes / 2
	switch n := len(id); {
	case n >= keyBytes:
		return binary.BigEndian.Uint64(id)
	case n >= half: // the first half and the last, which overlap
		return uint64(binary.BigEndian.Uint32(id))<<32 | uint64(binary.BigEndian.Uint32(id[n-half:]))<<(8*(keyBytes-n))
	}
	prefix := uint64(0)
	for i, c := range id {
		prefix |= uint64(c) << (8 * (keyBytes - 1 - i))
	}
	return prefix
}

// prefetchAfter asks, at the start of each run of slots, for the texts of the next run from an offset on.
func (t *idTable) prefetchAfter(slots []slot, i, offset int) {
	if i%prefetchRun != 0 || len(t.text) <= 1 {
		return
	}
	t.places = t.places[:0]
	for _, s := range slots[min(i+prefetchRun, len(slots)):min(i+2*prefetchRun, len(slots))] {
		t.places = append(t.places, uint32(textOffset(s))+uint32(offset))
	}
	vec.Prefetch(t.text, t.places)
}

// withTexts yields slots, whose texts are then in the cache.
func (t *idTable) withTexts(slots []slot) iter.Seq[slot] {
	return func(yield func(slot) bool) {
		for i, s := range slots {
			t.prefetchAfter(slots, i, 0)
			if !yield(s) {
				return
			}
		}
	}
}

// sortText sorts distinct ids that agree in their first depth bytes, by a radix sort on eight bytes at a time.
func (t *interner) sortText(ids, tmp []slot, depth int) {
	const few = 16 // that a radix sort would only slow
	if len(ids) <= few {
		slices.SortFunc(ids, func(a, b slot) int { return bytes.Compare(t.table.textOf(a), t.table.textOf(b)) })
		return
	}
	for i := range ids {
		t.table.prefetchAfter(ids, i, depth)
		id := t.table.textOf(ids[i])
		ids[i].Key = prefixOf(id[min(depth, len(id)):])
	}
	extsort.Radix(ids, tmp, t.space.Threads)
	for len(ids) > 0 {
		n := 1
		for n < len(ids) && ids[n].Key == ids[0].Key {
			n++
		}
		if n > 1 {
			t.sortText(ids[:n], tmp, depth+keyBytes)
		}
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
