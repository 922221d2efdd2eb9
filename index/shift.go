package index

import (
	"slices"
	"sort"
)

// A Shift translates between the numbers of an earlier graph and a later one. Both number their nodes in the order of
// the ids, so it keeps their order.
type Shift struct {
	Removed []uint32 // rising, in the earlier graph
	Added   []uint32 // rising, in the later one
}

// Later returns what a node of the earlier graph has become, or NoNode.
func (s *Shift) Later(node uint32) uint32 { return across(node, s.Removed, s.Added) }

// Earlier returns what a node of the later graph was, or NoNode.
func (s *Shift) Earlier(node uint32) uint32 { return across(node, s.Added, s.Removed) }

// across finds a node's place among those that both graphs have, and skips those that only the other has.
func across(node uint32, onlyHere, onlyThere []uint32) uint32 {
	before, missing := slices.BinarySearch(onlyHere, node)
	if missing {
		return NoNode
	}
	place := node - uint32(before)
	return place + uint32(sort.Search(len(onlyThere), func(i int) bool { return onlyThere[i]-uint32(i) > place }))
}

// LaterAll returns what is left of some nodes of the earlier graph, in the same order.
func (s *Shift) LaterAll(nodes []uint32) []uint32 { return translate(nodes, s.Later) }

func translate(nodes []uint32, to func(uint32) uint32) (left []uint32) {
	for _, node := range nodes {
		if other := to(node); other != NoNode {
			left = append(left, other)
		}
	}
	return left
}

// Then returns the shift that makes this one and then the next.
func (s *Shift) Then(next *Shift) Shift {
	both := Shift{slices.Concat(s.Removed, translate(next.Removed, s.Earlier)), append(next.LaterAll(s.Added), next.Added...)}
	slices.Sort(both.Removed)
	slices.Sort(both.Added)
	return both
}
