package revise

// This file finds the pieces into which a connected set of nodes has fallen.

import "slices"

// A search is the nodes that have been reached from some of the first ones. It has looked around those before next.
type search struct {
	nodes []uint32
	next  int
}

// loosePieces returns the connected pieces that hold any of some nodes, all but one. It searches from each by turns, and
// stops when the rest have met, so its cost follows the smaller pieces (Even and Shiloach 1981).
func loosePieces(from []uint32, neighbours func(node uint32) []uint32) (pieces [][]uint32) {
	searchOf := map[uint32]*search{}
	var open []*search
	for _, node := range from {
		if searchOf[node] == nil {
			searchOf[node] = &search{nodes: []uint32{node}}
			open = append(open, searchOf[node])
		}
	}
	for len(open) > 1 {
		s := open[0]
		open = open[1:]
		if s.next == len(s.nodes) {
			pieces = append(pieces, s.nodes)
			continue
		}
		s.next++
		for _, node := range neighbours(s.nodes[s.next-1]) {
			switch other := searchOf[node]; other {
			case s:
			case nil:
				searchOf[node] = s
				s.nodes = append(s.nodes, node)
			default:
				open = slices.DeleteFunc(open, func(o *search) bool { return o == other })
				s.absorb(other, searchOf)
			}
		}
		open = append(open, s)
	}
	return pieces
}

func (s *search) absorb(other *search, searchOf map[uint32]*search) {
	for _, node := range other.nodes {
		searchOf[node] = s
	}
	s.nodes = append(slices.Insert(s.nodes, s.next, other.nodes[:other.next]...), other.nodes[other.next:]...)
	s.next += other.next
}
