package storage

// This file caches decoded pages.

import (
	"io/fs"
	"maps"
	"sync"

	"github.com/kithdb/kithdb/internal/memory"
)

// freeCache is the part of the cache that memory.Reserve pays for, so that look-ups stay quick beside a greedy job.
const freeCache = 1 << 20

// A cache keeps decoded pages for look-ups. It holds only memory that no job wants, and evicts at random.
type cache struct {
	budget  *memory.Budget
	mu      sync.RWMutex
	pages   map[pageKey]cachedPage
	shelves map[uint64]slotter // by source
	bytes   int64
	taken   int64
}

type pageKey struct {
	source uint64 // the artefact's serial, above the family
	number uint64
}

const familyBits = 8

func (a *Artefact) sourceOf(family byte) uint64 { return a.serial<<familyBits | uint64(family) }

type cachedPage struct {
	page  any
	bytes int64
}

func newCache(b *memory.Budget) *cache {
	c := &cache{budget: b, pages: map[pageKey]cachedPage{}, shelves: map[uint64]slotter{}}
	b.SetCache(c)
	return c
}

// Cached returns a decoded page of a, calling decode only if the cache lacks it. Decode also returns the page's
// size in bytes. The page is shared and must not be changed.
func Cached[P any, N int | uint32 | uint64](a *Artefact, family byte, number N, decode func() (*P, int, error)) (*P, error) {
	if a.closed.Load() {
		return nil, fs.ErrClosed
	}
	c := a.store.cache
	key := pageKey{a.sourceOf(family), uint64(number)}
	c.mu.RLock()
	page, ok := c.pages[key].page.(*P)
	c.mu.RUnlock()
	if ok {
		return page, nil
	}
	page, bytes, err := decode()
	if err == nil {
		const overhead = 256 // of the entry in the map and of the page's own struct, rounded up
		c.put(key, cachedPage{page, int64(bytes) + overhead})
	}
	return page, err
}

func (c *cache) put(key pageKey, p cachedPage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, ok := c.pages[key]; ok { // another reader came first
		return
	}
	c.bytes += p.bytes
	c.pages[key] = p
	// Evicted pages linger until they are collected, so the cache leaves half of the budget alone.
	short := c.bytes - c.taken - freeCache
	if short > 0 && c.budget.TryTake(short, c.budget.Size()/2) {
		c.taken += short
	}
	c.evict()
}

func (c *cache) evict() {
	for key, p := range c.pages {
		if c.bytes <= c.taken+freeCache {
			return
		}
		c.bytes -= p.bytes
		delete(c.pages, key)
		if shelf, ok := c.shelves[key.source]; ok {
			shelf.empty(key.number)
		}
	}
}

// serialOf returns the number under which the cache keeps the pages of an artefact. The caller holds s.mu.
func (s *Store) serialOf(digest string) uint64 {
	if s.serials[digest] == 0 {
		if len(s.serials) >= s.tidyAt {
			s.forgetDropped()
		}
		s.serial++
		s.serials[digest] = s.serial
	}
	return s.serials[digest]
}

// forgetDropped frees the pages of the artefacts that are neither listed nor open, of which a live graph leaves many.
func (s *Store) forgetDropped() {
	const between = 32 // artefacts that are opened between two scans of the cache
	wanted := map[uint64]bool{}
	for _, a := range s.open {
		wanted[a.serial] = true
	}
	if last := s.lastRead.Load(); last != nil {
		for _, e := range last.manifest.Artefacts {
			wanted[s.serials[e.Digest]] = true
		}
	}
	maps.DeleteFunc(s.serials, func(_ string, serial uint64) bool { return !wanted[serial] })
	s.tidyAt = len(s.serials) + between
	s.cache.keepOnly(wanted)
}

func (c *cache) keepOnly(serials map[uint64]bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key, p := range c.pages {
		if !serials[key.source>>familyBits] {
			c.bytes -= p.bytes
			delete(c.pages, key)
		}
	}
	maps.DeleteFunc(c.shelves, func(source uint64, _ slotter) bool { return !serials[source>>familyBits] })
	spare := c.taken - min(c.taken, max(0, c.bytes-freeCache))
	c.budget.Give(spare)
	c.taken -= spare
}

// Held implements memory.Cache.
func (c *cache) Held() int64 {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.taken
}

// Shed implements memory.Cache.
func (c *cache) Shed() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.budget.Give(c.taken)
	c.taken = 0
	c.evict()
}
