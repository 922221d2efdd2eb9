package web

// This file pages through communities by size.

import (
	"maps"
	"slices"

	"github.com/kithdb/kithdb"
)

// A Stretch is a page of the communities of one level, largest first. A remainder comes after all others.
type Stretch struct {
	Page[kithdb.Community]
	Level int `json:"level"`
	Total int `json:"total"` // communities on all pages
	Rest  int `json:"rest"`  // the sizes of those on later pages, added up
}

// bySize ranks the communities of a level, or those within parents, by a counting sort. Its memory follows the number
// of distinct sizes, which is about the root of the number of nodes, however late the page.
func bySize(level *kithdb.Fit, offset, limit int, parents ...int) (Stretch, error) {
	s := Stretch{Level: level.Info().Level}
	key := func(e kithdb.Extent) int {
		if e.Remainder {
			return 0
		}
		return -e.Size
	}
	places := map[int]int{} // first the count of each key, and then the next place for it
	for e, err := range level.Sizes(parents...) {
		if err != nil {
			return s, err
		}
		places[key(e)]++
	}
	for _, key := range slices.Sorted(maps.Keys(places)) {
		count := places[key]
		places[key] = s.Total
		s.Total += count
	}
	s.Items = make([]kithdb.Community, max(0, min(limit, s.Total-offset)))
	for e, err := range level.Sizes(parents...) {
		at := places[key(e)] - offset
		places[key(e)]++
		switch {
		case err != nil:
		case at >= limit:
			s.Next = new(offset + limit)
			s.Rest += e.Size
		case at >= 0:
			s.Items[at], err = level.Community(e.Community)
		}
		if err != nil {
			return s, err
		}
	}
	return s, nil
}

func largest(q *request) (Stretch, error) {
	parents, err := q.parents()
	if err != nil {
		return Stretch{}, err
	}
	offset, limit, err := q.span()
	if err != nil {
		return Stretch{}, err
	}
	return bySize(q.fit, offset, limit, parents...)
}
