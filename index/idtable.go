package index

// This file has the hash table that gives the ids of one chunk their local numbers.

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"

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
	mostText    = 1 << 32 // the offset of a text has 32 bits
	mostDirect  = 1 << 24 // their node numbers take 64 MiB later, however few of them there are
	directShare = 64      // one integer is direct for so many bytes of room
	lengthBytes = 2       // before each text; they hold ident.MaxLen
	// prefetchRun is how many slots are asked for at once, two such runs before they are needed. It lets the cache
	// misses of a large table overlap.
	prefetchRun = 32
)

// An idTable gives ids local numbers. A small integer is direct: it is its own number, and a bitmap notes it, so it needs
// no hashing and later no sorting. The other ids count down from −1 as they come, in open addressing with linear probing.
type idTable struct {
	space *work.Space

	slots  []slot
	hashed int    // ids in slots: at most half of them, or 7/8 of a wide table
	wide   bool   // see widen
	text   []byte // the texts, each after its length; offset 0 stays unused

	direct    []uint64
	directEnd uint64 // no integer from here on is in it

	places []uint32 // to prefetch
}

// A slot is a Pair so that the table can be radix-sorted in place. Its Key is the integer, or the textKey.
// Its Value is 0 if it is empty, and otherwise textOffset<<32 | local number.
type slot = extsort.Pair

// textOffset is 0 for an integer.
func textOffset(s slot) uint64 { return s.Value >> 32 }

func localNumber(s slot) uint32 { return uint32(s.Value) }

const (
	keyBytes  = 8
	hashedKey = 0xff // the low byte of a key that is a hash; UTF-8 has no such byte
)

// textKey returns a short text itself, so that finding it reads no text, and the hash of a longer one.
func textKey(seed maphash.Seed, text []byte) uint64 {
	if len(text) <= keyBytes {
		return prefixOf(text)
	}
	return maphash.Bytes(seed, text) | hashedKey
}

func (t *idTable) textOf(s slot) []byte {
	record := t.text[textOffset(s):]
	return record[lengthBytes:][:binary.LittleEndian.Uint16(record)]
}

// home returns the slot at which the search for a key starts.
func (t *idTable) home(key uint64) int {
	return int(keyed.Below(keyed.Mix(key), uint64(len(t.slots))))
}

// number sets the local number of each id, given its key and, unless all are integers, the batch that has its text.
// The table must have room for all.
func (t *idTable) number(numbers []uint32, keys []uint64, texts *batch) {
	for lo := 0; lo < len(keys); lo += prefetchRun {
		run := keys[lo:min(lo+prefetchRun, len(keys))]
		if texts == nil && t.numberDirect(numbers[lo:], run) {
			continue
		}
		ahead := keys[lo+len(run):]
		t.prefetchSlots(ahead[min(prefetchRun, len(ahead)):])
		if texts != nil {
			t.prefetchTexts(ahead)
		}
		for i := lo; i < lo+len(run); i++ {
			var text []byte
			if texts != nil {
				text = texts.textOf(i)
			}
			switch {
			case i >= 2 && keys[i] == keys[i-2] && (texts == nil || texts.ends[i] == texts.ends[i-2]): // as in a list by source
				numbers[i] = numbers[i-2]
			case len(text) == 0 && t.isDirect(keys[i]):
				t.numberDirect(numbers[i:], keys[i:i+1])
			default:
				numbers[i] = t.hashedNumber(keys[i], text)
			}
		}
	}
}

func (t *idTable) isDirect(integer uint64) bool { return integer/64 < uint64(len(t.direct)) }

// numberDirect numbers integers for as long as they are direct, and reports whether all were.
func (t *idTable) numberDirect(numbers []uint32, integers []uint64) bool {
	for i, integer := range integers {
		if !t.isDirect(integer) {
			return false
		}
		t.direct[integer/64] |= 1 << (integer % 64)
		t.directEnd = max(t.directEnd, integer+1)
		numbers[i] = uint32(integer)
	}
	return true
}

// prefetchSlots asks for the homes of a run of keys.
func (t *idTable) prefetchSlots(keys []uint64) {
	var homes [prefetchRun]uint32
	keys = keys[:min(len(keys), prefetchRun)]
	for i, key := range keys {
		homes[i] = uint32(t.home(key))
	}
	vec.Prefetch(t.slots, homes[:len(keys)])
}

// prefetchTexts asks for the long texts in the homes of a run of keys.
func (t *idTable) prefetchTexts(keys []uint64) {
	const line = 64 // bytes of the cache; most long ids reach into a second
	t.places = t.places[:0]
	for _, key := range keys[:min(len(keys), prefetchRun)] {
		if key&hashedKey == hashedKey {
			at := uint32(textOffset(t.slots[t.home(key)]))
			t.places = append(t.places, at, at+line)
		}
	}
	vec.Prefetch(t.text, t.places)
}

func (t *idTable) hashedNumber(key uint64, text []byte) uint32 {
	for i := t.home(key); ; i++ {
		if i == len(t.slots) {
			i = 0
		}
		s := &t.slots[i]
		if s.Value == 0 {
			t.hashed++
			*s = slot{Key: key, Value: uint64(uint32(-t.hashed))}
			if len(text) > 0 {
				s.Value |= uint64(len(t.text)) << 32
				t.text = binary.LittleEndian.AppendUint16(t.text, uint16(len(text)))
				t.text = append(t.text, text...)
			}
			return localNumber(*s)
		}
		isText := textOffset(*s) != 0
		if s.Key == key && isText == (len(text) > 0) && (len(text) <= keyBytes || bytes.Equal(t.textOf(*s), text)) {
			return localNumber(*s)
		}
	}
}

// grow makes room for so many more ids and bytes of text. It reports false if the budget has none, unless the table
// is empty, in which case the lack is an error.
func (t *idTable) grow(ids, textBytes int) (bool, error) {
	if t.direct == nil {
		var err error
		t.direct, err = arena.Alloc[uint64](t.space.Arena, int(min(t.space.Room()/directShare, mostDirect)/64), tableName)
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

func (t *idTable) directWords() []uint64 { return t.direct[:(t.directEnd+63)/64] }

// forget empties the table but for its slots, which the caller clears or releases.
func (t *idTable) forget() {
	clear(t.directWords())
	t.directEnd = 0
	t.text = t.text[:min(1, len(t.text))]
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
