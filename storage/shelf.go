package storage

// This file finds cached pages without a lock.

import "sync/atomic"

// mostShelved keeps a shelf, which memory.Reserve pays for, to 256 KiB. Further pages are found through Cached.
const mostShelved = 1 << 15

// A Shelf is Cached for a family whose pages are numbered from 0. A hit is one load, and no lock keeps the processor
// from overlapping it with the next. A slot is filled only while the cache has its page.
type Shelf[P any] struct {
	artefact *Artefact
	family   byte
	slots    slots[P]
}

type slots[P any] []atomic.Pointer[P]

// A slotter is slots of any type.
type slotter interface{ empty(number uint64) }

func (s slots[P]) empty(number uint64) {
	if number < uint64(len(s)) {
		s[number].Store(nil)
	}
}

// NewShelf returns the shelf for a family of so many pages. All readers of the artefact share its slots.
func NewShelf[P any](a *Artefact, family byte, pages int) Shelf[P] {
	c := a.store.cache
	source := a.sourceOf(family)
	c.mu.RLock()
	shared := c.shelves[source]
	c.mu.RUnlock()
	if shared == nil {
		shared = c.addShelf(source, make(slots[P], min(pages, mostShelved)))
	}
	return Shelf[P]{a, family, shared.(slots[P])}
}

// addShelf keeps the slots of a source, unless another reader came first, and returns those that count.
func (c *cache) addShelf(source uint64, fresh slotter) slotter {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.shelves[source] == nil {
		c.shelves[source] = fresh
	}
	return c.shelves[source]
}

// Page is as Cached.
func (s *Shelf[P]) Page(number int, decode func() (*P, int, error)) (*P, error) {
	if number >= len(s.slots) {
		return Cached(s.artefact, s.family, number, decode)
	}
	if page := s.slots[number].Load(); page != nil && !s.artefact.closed.Load() {
		return page, nil
	}
	page, err := Cached(s.artefact, s.family, number, decode)
	if err != nil {
		return nil, err
	}
	c := s.artefact.store.cache
	c.mu.RLock()
	defer c.mu.RUnlock()
	if kept, ok := c.pages[pageKey{s.artefact.sourceOf(s.family), uint64(number)}].page.(*P); ok {
		s.slots[number].Store(kept)
	}
	return page, nil
}
