package index

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math"
	"slices"

	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/ident"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/spill"
	"github.com/kithdb/kithdb/internal/vec"
	"github.com/kithdb/kithdb/internal/work"
)

// An interner gives ids local numbers and writes rows as pairs of those. When its table can grow no more it ends
// the chunk: it writes the ids out in sorted runs, for the dictionary to merge, and starts again.
type interner struct {
	space *work.Space
	seed  maphash.Seed
	// A slot's Key is the integer or the hash of the text. Its Value is the offset of the text's record, 0 for an
	// integer, above the local number plus 1. At most half of the slots are used, or 7/8 of a wide table.
	slots []extsort.Pair
	wide  bool
	text  []byte // records of a two-byte length and the id
	used  int
	keys  []uint64
	words []uint32
	// Small has the local number, plus 1, of each integer below its length, which needs no hashing and no sorting.
	small    []uint32
	smallEnd int
	hashed   int

	rows   *spill.Buffer // batches, each behind a batchHeader
	ids    *spill.Buffer
	chunks []chunk
	// A file's balance sums a hash of each row, with the sign of its direction. It is 0 if every row has a mirror image.
	balance []uint64
	hasText bool   // some id is no whole number
	rounded string // an id that a spreadsheet has rounded
	stored  *Graph // the graph that is appended to, whose nodes were interned first
}

type batchHeader struct{ rows, weights, chunk, file uint32 }

type chunk struct {
	size int
	runs []*idRun
}

func newInterner(s *work.Space) *interner {
	return &interner{space: s, seed: maphash.MakeSeed(), rows: spill.NewBuffer(s), ids: spill.NewBuffer(s)}
}

func (t *interner) add(b *batch) error {
	if err := t.makeRoom(len(b.ends)+len(b.pairs), len(b.text)+2*len(b.ends)*min(1, len(b.text)), len(b.pairs) > 0); err != nil {
		return err
	}
	t.keys = flat.Resize(t.keys, len(b.ends))
	for i, e := range b.ends {
		t.keys[i] = uint64(e.integer)
		if e.length > 0 {
			t.keys[i] = maphash.Bytes(t.seed, b.text[e.start:][:e.length])
		}
	}
	weights := b.weights
	if !slices.ContainsFunc(weights, func(w float32) bool { return w != 1 }) {
		weights = nil
	}
	err := t.write(b.file, t.keys, weights, func(i int) []byte { return b.text[b.ends[i].start:][:b.ends[i].length] })
	t.weigh(b)
	if err != nil {
		return err
	}
	err = t.write(b.file, flat.Cast[uint64](b.pairs), nil, nil)
	if err != nil || !b.last {
		return err
	}
	return t.narrow()
}

// write interns ids, given their keys and, unless all are integers, their text, and writes them as rows.
func (t *interner) write(file int, keys []uint64, weights []float32, textOf func(i int) []byte) error {
	if len(keys) == 0 {
		return nil
	}
	header := batchHeader{uint32(len(keys) / 2), uint32(len(weights)), uint32(len(t.chunks)), uint32(file)}
	words := append(t.words[:0], flat.Words(&header)...)
	const ahead = 32
	var homes [ahead]uint32
	for i, key := range keys {
		var text []byte
		if textOf != nil {
			text = textOf(i)
		}
		if key < uint64(len(t.small)) && len(text) == 0 {
			if t.small[key] == 0 {
				t.used++
				t.small[key] = uint32(t.used)
				t.smallEnd = max(t.smallEnd, int(key)+1)
			}
			words = append(words, t.small[key]-1)
			continue
		}
		if next := keys[min(i+ahead, len(keys)):min(i+2*ahead, len(keys))]; i%ahead == 0 {
			for j, key := range next {
				homes[j] = uint32(t.home(key))
			}
			vec.Prefetch(t.slots, homes[:len(next)])
		}
		words = append(words, t.intern(key, text))
	}
	t.words = append(words, flat.Cast[uint32](weights)...)
	_, err := t.rows.Append(flat.Bytes(t.words))
	return err
}

func (t *interner) home(key uint64) int {
	return int(keyed.Below(keyed.Mix(key), uint64(len(t.slots))))
}

func (t *interner) textAt(value uint64) []byte {
	record := t.text[value>>32:]
	return record[2:][:binary.LittleEndian.Uint16(record)]
}

func (t *interner) intern(key uint64, text []byte) uint32 {
	for i := t.home(key); ; i++ {
		if i == len(t.slots) {
			i = 0
		}
		switch s := &t.slots[i]; {
		case s.Value == 0:
			t.used++
			t.hashed++
			*s = extsort.Pair{Key: key, Value: uint64(t.used)}
			if len(text) > 0 {
				s.Value |= uint64(len(t.text)) << 32
				t.text = append(binary.LittleEndian.AppendUint16(t.text, uint16(len(text))), text...)
			}
			return uint32(t.used - 1)
		case s.Key != key || (s.Value>>32 == 0) != (len(text) == 0):
		case len(text) == 0 || bytes.Equal(t.textAt(s.Value), text):
			return uint32(s.Value) - 1
		}
	}
}

// weigh adds the rows of b to the balance of their file.
func (t *interner) weigh(b *batch) {
	for len(t.balance) <= b.file {
		t.balance = append(t.balance, 0)
	}
	for i := 0; i < len(b.ends) && len(b.text) > 0 && !t.hasText; i++ {
		if e := b.ends[i]; e.length > 0 { // 3.0 mirrors 3
			spelling, v := ident.Classify(b.text[e.start:][:e.length])
			t.hasText = spelling == ident.Text
			if spelling == ident.Float {
				t.keys[i] = uint64(v)
			}
		}
	}
	sum := t.balance[b.file]
	for i, w := range b.weights {
		if from, to := t.keys[2*i], t.keys[2*i+1]; w > 0 {
			weight := uint64(math.Float32bits(w)) << 32
			sum += keyed.With(keyed.Mix(from)+weight, to) - keyed.With(keyed.Mix(to)+weight, from)
		}
	}
	t.balance[b.file] = sum
}

// makeRoom grows the table and the text for the given ids and bytes, or ends the chunk if the budget has no room.
// Plain says that the ids come from a list of integer pairs.
func (t *interner) makeRoom(ids, bytes int, plain bool) error {
	if t.wide {
		if bytes == 0 && 8*(t.hashed+ids) <= 7*len(t.slots) {
			return nil
		}
		if err := t.narrow(); err != nil {
			return err
		}
		if bytes == 0 {
			return t.widen(ids)
		}
	}
	if t.small == nil {
		var err error
		t.small, err = arena.Alloc[uint32](t.space.Arena, int(min(t.space.Room()/64, 1<<24)), "the table of ids")
		if err != nil {
			return err
		}
	}
	slots := max(len(t.slots), 1<<10)
	text := cap(t.text)
	for 2*(t.hashed+ids) > slots {
		slots *= 2
	}
	for len(t.text)+bytes+1 > text {
		text = max(2*text, 1<<10)
	}
	more := int64(0)
	if slots > len(t.slots) {
		more += 16 * int64(slots)
	}
	if text > cap(t.text) {
		more += int64(text)
	}
	if more == 0 {
		return nil
	}
	if t.hashed > 0 && (more > t.space.Room() || text > 1<<32 || slots > 1<<31) {
		if err := t.endChunk(); err != nil {
			return err
		}
		if plain && bytes == 0 {
			return t.widen(ids)
		}
		clear(t.slots)
		return t.makeRoom(ids, bytes, plain)
	}
	if text > cap(t.text) {
		grown, err := arena.Alloc[byte](t.space.Arena, text, "the table of ids")
		if err != nil {
			return err
		}
		n := copy(grown, t.text)
		arena.Release(t.space.Arena, t.text)
		t.text = grown[:max(1, n)] // offset 0 marks an integer
	}
	if slots > len(t.slots) {
		return t.rehash(slots)
	}
	return nil
}

// widen replaces a table whose chunk has ended by the largest that the budget holds. An id is sorted and merged once
// for every chunk that meets it, so few chunks are worth a crowded table. Nothing else needs memory in the middle of
// a list of integer pairs, and any text or the end of the file narrows the table again.
func (t *interner) widen(ids int) (err error) {
	arena.Release(t.space.Arena, t.slots)
	slots := max(int64(2*ids), min(t.space.Room()/16*15/int64(flat.Size[extsort.Pair]()), 1<<31))
	t.slots, err = arena.Alloc[extsort.Pair](t.space.Arena, int(slots), "the table of ids")
	t.wide = true
	return err
}

// narrow ends the chunk of a wide table, and frees the table.
func (t *interner) narrow() error {
	if !t.wide {
		return nil
	}
	err := t.endChunk()
	arena.Release(t.space.Arena, t.slots)
	t.slots = nil
	t.wide = false
	return err
}

func (t *interner) rehash(slots int) error {
	grown, err := arena.Alloc[extsort.Pair](t.space.Arena, slots, "the table of ids")
	if err != nil {
		return err
	}
	old := t.slots
	t.slots = grown
	for _, s := range old {
		if s.Value != 0 {
			i := t.home(s.Key)
			for grown[i].Value != 0 {
				i = (i + 1) & (slots - 1)
			}
			grown[i] = s
		}
	}
	arena.Release(t.space.Arena, old)
	return nil
}

func (t *interner) finish() error {
	err := t.endChunk()
	arena.Release(t.space.Arena, t.slots)
	arena.Release(t.space.Arena, t.text)
	arena.Release(t.space.Arena, t.small)
	t.slots = nil
	t.text = nil
	t.small = nil
	return err
}
