package storage

import (
	"testing"

	. "github.com/kithdb/kithdb/internal/testkit"
)

func TestAShelfHoldsNoPageThatTheCacheHasEvicted(t *testing.T) {
	const pages, pageBytes = 100, freeCache / 10
	s := openStore(t, t.TempDir())
	a := Must(s.Artefact(publish(t, s, 1, 2)))
	shelf := NewShelf[int](a, 'A', pages/2) // the rest have no slot
	for i := range 10 * pages {
		number := i * 7 % pages
		page := Must(shelf.Page(number, func() (*int, int, error) { return &number, pageBytes, nil }))
		if *page != number {
			t.Fatalf("got page %d for %d", *page, number)
		}
	}
	s.cache.Shed()
	Must(shelf.Page(0, func() (*int, int, error) { return new(0), 0, nil }))
	for number := range shelf.slots {
		_, cached := s.cache.pages[pageKey{a.sourceOf('A'), uint64(number)}]
		if filled := shelf.slots[number].Load() != nil; filled != cached {
			t.Errorf("page %d: cached is %v, and filled %v", number, cached, filled)
		}
	}
}
