package index

// This file finds an id in a base. Nearly all its time is cache misses, so it reads as few places as it can.

import (
	"sort"
	"sync/atomic"

	"github.com/kithdb/kithdb/storage"
)

// fences has the sort key of the first id of each page of the dictionary, or 0 until that page has been read.
type fences []atomic.Uint64

// sortKey returns a number that is not 0, and never falls as ids rise. Close ids may have the same.
func (a nodeID) sortKey() uint64 {
	if a.text == nil {
		return (uint64(a.integer)^signBit)>>1 | 1
	}
	return signBit | prefixOf(a.text)>>1
}

// loadFences returns those that other readers of the base have filled, if the cache has kept them.
func (b *base) loadFences() (*fences, error) {
	return storage.Cached(b.artefact, familyIDs+toDirectory, 0, func() (*fences, int, error) {
		f := make(fences, (uint64(b.Nodes)+idsPerPage-1)/idsPerPage)
		return &f, 8 * len(f), nil
	})
}

// A basePlace is the first node of a base whose id does not sort before some id, and whether the two are equal.
type basePlace struct {
	number uint32
	found  bool
}

// An idSearch is a search that has got as far as the page of its id, without reading that.
type idSearch struct {
	page  *idPage // nil if the id sorts before all
	first uint32  // node of the page
	guess int     // within a full page
}

// search is Graph.Search in the base alone.
func (b *base) search(id nodeID) (number uint32, found bool, err error) {
	s, err := b.beginSearch(id)
	place := s.finish(id)
	return place.number, place.found, err
}

func (b *base) beginSearch(id nodeID) (s idSearch, err error) {
	known, err := b.fences()
	if err != nil {
		return s, err
	}
	page, err := b.pageOf(*known, id)
	if page < 0 || err != nil {
		return s, err
	}
	p, err := b.cachedIDs(uint32(page))
	if err != nil {
		return s, err
	}
	guess := idsPerPage / 2
	if page+1 < len(*known) {
		guess = interpolate((*known)[page].Load(), id.sortKey(), (*known)[page+1].Load(), idsPerPage)
	}
	return idSearch{p, uint32(page * idsPerPage), guess}, nil
}

// fetch brings into the processor's cache what finish will read first. Its result only keeps the load from being dropped.
func (s *idSearch) fetch() uint64 {
	if s.page == nil {
		return 0
	}
	return s.page.at(min(s.guess, s.page.len()-1)).sortKey()
}

func (s *idSearch) finish(id nodeID) basePlace {
	p := s.page
	if p == nil {
		return basePlace{}
	}
	i := searchFrom(min(s.guess, p.len()-1), p.len(), func(i int) bool { return p.at(i).compare(id) >= 0 })
	return basePlace{s.first + uint32(i), i < p.len() && p.at(i).compare(id) == 0}
}

// pageOf returns the last page whose first id does not sort after id, or −1. It reads a page only where the fences leave a doubt.
func (b *base) pageOf(known fences, id nodeID) (page int, err error) {
	key := id.sortKey()
	after := sort.Search(len(known), func(page int) bool {
		fence := known[page].Load()
		if fence != 0 && fence != key || err != nil {
			return fence > key
		}
		var p *idPage
		p, err = b.cachedIDs(uint32(page))
		if err != nil {
			return true
		}
		if fence == 0 {
			known[page].Store(p.at(0).sortKey())
		}
		return p.at(0).compare(id) > 0
	})
	return after - 1, err
}

// interpolate returns where key would lie among n keys that are spread evenly from lo to hi.
func interpolate(lo, key, hi uint64, n int) int {
	if key <= lo || hi <= lo {
		return 0
	}
	return int(min(float64(key-lo)/float64(hi-lo)*float64(n), float64(n-1)))
}

// searchFrom is sort.Search that starts at a guess below n, and takes longer steps the further off that is.
func searchFrom(guess, n int, f func(int) bool) int {
	const firstStep = 8 // the keys in a cache line
	lo, hi := 0, n
	if f(guess) {
		hi = guess
		for step := firstStep; hi-step > lo; step *= 4 {
			if !f(hi - step) {
				lo = hi - step + 1
				break
			}
			hi -= step
		}
	} else {
		lo = guess + 1
		for step := firstStep; lo+step < hi; step *= 4 {
			if f(lo + step) {
				hi = lo + step
				break
			}
			lo += step + 1
		}
	}
	return lo + sort.Search(hi-lo, func(i int) bool { return f(lo + i) })
}
