package index

// This file has the hash table that gives the ids of one chunk their local numbers.

import (
	"bytes"
	"encoding/binary"

	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/vec"
	"github.com/kithdb/kithdb/internal/work"
)

const (
	tableName   = "the table of ids" // in a refusal for lack of memory
	leastSlots  = 1 << 10            // a small graph then never grows the table
	mostSlots   = 1 << 31            // a slot's place and a local number have 32 bits
	leastText   = 1 << 10
	mostText    = 1 << 32 // and so has the offset of a text
	mostDirect  = 1 << 24 // 64 MiB of direct table; a larger one misses the cache as often as the hash table does
	directShare = 64      // the direct table takes one entry for so many bytes of room
	lengthBytes = 2       // before each text; they hold ident.MaxLen
	// prefetchRun is how many slots are asked for at once, one such run before they are needed. It lets the cache
	// misses of a large table overlap.
	prefetchRun = 32
)

// An idTable numbers ids in the order in which it meets them. It is open addressing with linear probing, beside a
// direct table for small integers, which need no hashing and later no sorting.
type idTable struct {
	space *work.Space
	size  int // ids in both tables

	slots  []slot
	hashed int    // ids in slots: at most half of them, or 7/8 of a wide table
	wide   bool   // see widen
	text   []byte // the texts, each after its length; offset 0 stays unused

	direct    []uint32 // by integer: its local number plus 1, or 0
	directEnd int      // no entry from here on is used
}

// A slot is a Pair so that the table can be radix-sorted in place. Its Key is the integer, or the hash of the text.
// Its Value is 0 if it is empty, and otherwise textOffset<<32 | local number + 1.
type slot = extsort.Pair

// textOffset is 0 for an integer.
func textOffset(s slot) uint64 { return s.Value >> 32 }

func localNumber(s slot) uint32 { return uint32(s.Value) - 1 }

func (t *idTable) textOf(s slot) []byte {
	record := t.text[textOffset(s):]
	return record[lengthBytes:][:binary.LittleEndian.Uint16(record)]
}

// home returns the slot at which the search for a key starts.
func (t *idTable) home(key uint64) int {
	return int(keyed.Below(keyed.Mix(key), uint64(len(t.slots))))
}

// appendNumbers appends the local number of each id, given its key and, unless all are integers, its text.
// The table must have room for all.
func (t *idTable) appendNumbers(numbers []uint32, keys []uint64, textOf func(i int) []byte) []uint32 {
	var homes [prefetchRun]uint32
	for i, key := range keys {
		var text []byte
		if textOf != nil {
			text = textOf(i)
		}
		if key < uint64(len(t.direct)) && len(text) == 0 {
			numbers = append(numbers, t.directNumber(key))
			continue
		}
		if i%prefetchRun == 0 {
			next := keys[min(i+prefetchRun, len(keys)):min(i+2*prefetchRun, len(keys))]
			for j, key := range next {
				homes[j] = uint32(t.home(key))
			}
			vec.Prefetch(t.slots, homes[:len(next)])
		}
		numbers = append(numbers, t.hashedNumber(key, text))
	}
	return numbers
}

func (t *idTable) directNumber(integer uint64) uint32 {
	if t.direct[integer] == 0 {
		t.size++
		t.direct[integer] = uint32(t.size)
		t.directEnd = max(t.directEnd, int(integer)+1)
	}
	return t.direct[integer] - 1
}

func (t *idTable) hashedNumber(key uint64, text []byte) uint32 {
	for i := t.home(key); ; i++ {
		if i == len(t.slots) {
			i = 0
		}
		s := &t.slots[i]
		if s.Value == 0 {
			t.size++
			t.hashed++
			*s = slot{Key: key, Value: uint64(t.size)}
			if len(text) > 0 {
				s.Value |= uint64(len(t.text)) << 32
				t.text = binary.LittleEndian.AppendUint16(t.text, uint16(len(text)))
				t.text = append(t.text, text...)
			}
			return localNumber(*s)
		}
		isText := textOffset(*s) != 0
		if s.Key == key && isText == (len(text) > 0) && (!isText || bytes.Equal(t.textOf(*s), text)) {
			return localNumber(*s)
		}
	}
}

// grow makes room for so many more ids and bytes of text. It reports false if the budget has none, unless the table
// is empty, in which case the lack is an error.
func (t *idTable) grow(ids, textBytes int) (bool, error) {
	if t.direct == nil {
		var err error
		t.direct, err = arena.Alloc[uint32](t.space.Arena, int(min(t.space.Room()/directShare, mostDirect)), tableName)
		if err != nil {
			return false, err
		}
	}
	slots := max(len(t.slots), leastSlots)
	for 2*(t.hashed+ids) > slots {
		slots *= 2
	}
	text := cap(t.text)
	for len(t.text)+textBytes+1 > text {
		text = max(2*text, leastText)
	}
	more := 0
	if slots > len(t.slots) {
		more += slots * flat.Size[slot]()
	}
	if text > cap(t.text) {
		more += text
	}
	if more > 0 && t.hashed > 0 && (int64(more) > t.space.Room() || text > mostText || slots > mostSlots) {
		return false, nil
	}
	if text > cap(t.text) {
		if err := t.growText(text); err != nil {
			return false, err
		}
	}
	if slots > len(t.slots) {
		return true, t.rehash(slots)
	}
	return true, nil
}

func (t *idTable) growText(size int) error {
	grown, err := arena.Alloc[byte](t.space.Arena, size, tableName)
	if err != nil {
		return err
	}
	n := copy(grown, t.text)
	arena.Release(t.space.Arena, t.text)
	t.text = grown[:max(1, n)]
	return nil
}

// rehash moves the ids to a table of so many slots, which is a power of two.
func (t *idTable) rehash(slots int) error {
	grown, err := arena.Alloc[slot](t.space.Arena, slots, tableName)
	if err != nil {
		return err
	}
	old := t.slots
	t.slots = grown
	for _, s := range old {
		if s.Value == 0 {
			continue
		}
		i := t.home(s.Key)
		for grown[i].Value != 0 {
			i = (i + 1) & (slots - 1)
		}
		grown[i] = s
	}
	arena.Release(t.space.Arena, old)
	return nil
}

// widen replaces the slots of an empty table by as many as the budget holds. An id is sorted and merged once for
// every chunk that meets it, so few chunks are worth a crowded table. It is for the middle of a list of integer pairs,
// when nothing else needs memory.
func (t *idTable) widen(ids int) error {
	t.releaseSlots()
	room := t.space.Room() / 16 * 15 // the rest is for the spill buffers
	slots := max(int64(2*ids), min(room/int64(flat.Size[slot]()), mostSlots))
	t.wide = true
	var err error
	t.slots, err = arena.Alloc[slot](t.space.Arena, int(slots), tableName)
	return err
}

// wideHolds reports whether a wide table has room for so many more integers. Beyond 7/8, linear probing stalls.
func (t *idTable) wideHolds(ids int) bool { return 8*(t.hashed+ids) <= 7*len(t.slots) }

// forget empties the table but for its slots, which the caller clears or releases.
func (t *idTable) forget() {
	clear(t.direct[:t.directEnd])
	t.directEnd = 0
	t.text = t.text[:min(1, len(t.text))]
	t.size = 0
	t.hashed = 0
}

func (t *idTable) releaseSlots() {
	arena.Release(t.space.Arena, t.slots)
	t.slots = nil
	t.wide = false
}

func (t *idTable) release() {
	t.releaseSlots()
	arena.Release(t.space.Arena, t.text)
	arena.Release(t.space.Arena, t.direct)
	t.text = nil
	t.direct = nil
}
