package arena

import (
	"bytes"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	slabUnit  = 64 << 10 // a multiple of any page size
	slabBytes = 32 << 20 // holds the small arrays of a fit of a million links
	// slabPiece is the largest array that comes from a slab, and slabBudget the least budget that has one.
	slabPiece  = 2<<20 - slabUnit
	slabBudget = 1 << 30
)

// A slab lends out pieces of one mapping. A job makes and frees thousands of arrays too small for huge pages, and mapping
// each afresh would cost a fault for every small page. The slab is charged to the budget beside the pieces, so that its
// free parts are paid for, until something needs the room.
type slab struct {
	arena     *Arena
	mu        sync.Mutex
	memory    []byte
	lent      [slabBytes / slabUnit]byte // 1 for each unit
	touched   int                        // the bytes beyond are still zero
	closed    bool
	discarded int64
}

var freeUnits [slabPiece / slabUnit]byte

// take returns a piece, or nil. It is zero if asked for.
func (s *slab) take(size int, zero bool) []byte {
	if size > slabPiece || !s.arena.hasSlab() {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.memory == nil && !s.closed && s.arena.TryTake(slabBytes) {
		s.memory, _ = s.arena.mapTaken(slabBytes) // if the system refuses, it will refuse the caller too
		refuseHugePages(s.memory)
	}
	units := (size + slabUnit - 1) / slabUnit
	at := bytes.Index(s.lent[:], freeUnits[:units])
	if s.memory == nil || s.closed || at < 0 {
		return nil
	}
	for i := range units {
		s.lent[at+i] = 1
	}
	at *= slabUnit
	if zero {
		clear(s.memory[at:max(at, min(at+size, s.touched))])
	}
	s.touched = max(s.touched, at+size)
	return s.memory[at:][:size:size]
}

// give takes back a piece, and reports whether it was one.
func (s *slab) give(piece []byte) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := uintptr(unsafe.Pointer(&piece[0])) - uintptr(unsafe.Pointer(unsafe.SliceData(s.memory)))
	if at >= uintptr(len(s.memory)) {
		return false
	}
	units := (len(piece) + slabUnit - 1) / slabUnit
	clear(s.lent[at/slabUnit:][:units])
	if s.closed {
		s.discard(int(at/slabUnit), units)
	}
	return true
}

// Held implements memory.Spiller.
func (s *slab) Held() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return 0
	}
	return int64(len(s.memory))
}

// Spill implements memory.Spiller. The free units go back to the system, and the others will when they are given back.
func (s *slab) Spill() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed && s.memory != nil {
		for unit, lent := range s.lent {
			if lent == 0 {
				s.discard(unit, 1)
			}
		}
		s.arena.Give(slabBytes)
	}
	s.closed = true
	return nil
}

func (s *slab) discard(first, units int) {
	_ = unix.Madvise(s.memory[first*slabUnit:][:units*slabUnit], unix.MADV_DONTNEED) // it fails only outside a mapping
	s.discarded += int64(units * slabUnit)
	noteMapped(-int64(units * slabUnit))
}
