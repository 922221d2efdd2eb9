package arena

// This file lends out pieces of a few large mappings. A job makes and frees thousands of arrays, and mapping each afresh
// would cost a fault for every page.

import (
	"bytes"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	slabUnit  = 64 << 10 // a multiple of any page size
	slabBytes = 32 << 20
	// slabPiece is the largest array that comes from a slab, and slabBudget the least budget that has any.
	slabPiece  = slabBytes / 2
	slabBudget = 1 << 30
	// smallStart is the part of the first slab that keeps to small pages, so that a small job takes no more than it touches.
	smallStart = hugePage
)

// The slabs are charged to the budget whole, and their pieces once more, so that the free parts are paid for. When
// something needs the room, Spill discards the free parts, ends the first charge and closes the slabs for good.
type slabs struct {
	arena     *Arena
	mu        sync.Mutex
	all       []*slab
	closed    bool
	discarded int64
}

type slab struct {
	memory  []byte
	lent    [slabBytes / slabUnit]byte // 1 for each unit
	touched int                        // the bytes beyond are still zero
}

// freeUnits is all zero: the pattern that take looks for in lent.
var freeUnits [slabPiece / slabUnit]byte

func unitsOf(size int) int { return (size + slabUnit - 1) / slabUnit }

// take returns a piece, or nil. It is zero if asked for.
func (s *slabs) take(size int, zero bool) []byte {
	if size > slabPiece || !s.arena.hasSlabs() {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := 0; !s.closed && (i < len(s.all) || s.grow()); i++ {
		if piece := s.all[i].take(size, zero); piece != nil {
			return piece
		}
	}
	return nil
}

// grow adds a slab if it can.
func (s *slabs) grow() bool {
	if !s.arena.TryTake(slabBytes) {
		return false
	}
	memory, err := s.arena.mapTaken(slabBytes)
	if err != nil { // the system will refuse the caller too
		return false
	}
	if len(s.all) == 0 {
		refuseHugePages(memory[:smallStart])
	}
	s.all = append(s.all, &slab{memory: memory})
	return true
}

func (s *slab) take(size int, zero bool) []byte {
	at := bytes.Index(s.lent[:], freeUnits[:unitsOf(size)])
	if at < 0 {
		return nil
	}
	for i := range unitsOf(size) {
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
func (s *slabs) give(piece []byte) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, from := range s.all {
		at := uintptr(unsafe.Pointer(&piece[0])) - uintptr(unsafe.Pointer(&from.memory[0]))
		if at >= slabBytes {
			continue
		}
		clear(from.lent[at/slabUnit:][:unitsOf(len(piece))])
		if s.closed {
			s.discard(from, int(at/slabUnit), unitsOf(len(piece)))
		}
		return true
	}
	return false
}

// Held implements memory.Spiller.
func (s *slabs) Held() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return 0
	}
	return int64(len(s.all)) * slabBytes
}

// Spill implements memory.Spiller. The free units go back to the system, and the others will when they are given back.
func (s *slabs) Spill() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := 0; !s.closed && i < len(s.all); i++ {
		refuseHugePages(s.all[i].memory)
		for unit, lent := range s.all[i].lent {
			if lent == 0 {
				s.discard(s.all[i], unit, 1)
			}
		}
		s.arena.Give(slabBytes)
	}
	s.closed = true
	return nil
}

func (s *slabs) discard(from *slab, first, units int) {
	_ = unix.Madvise(from.memory[first*slabUnit:][:units*slabUnit], unix.MADV_DONTNEED) // it fails only outside a mapping
	s.discarded += int64(units * slabUnit)
	noteMapped(-int64(units * slabUnit))
}
