package paths

// This file finds the nodes that two sorted lists share.

import (
	"slices"

	"github.com/kithdb/kithdb/internal/flat"
)

const (
	lopsided = 16      // from this ratio of the lengths, a search for each item beats a pass over both
	markBits = 1 << 18 // which fit the fastest cache
)

// marks have a bit for each node of one list, at its number modulo markBits. Unlike a merge, they cost no branch.
type marks [markBits / 64]uint64

func (m *marks) set(list []uint32) {
	for _, node := range list {
		m[node%markBits/64] |= 1 << (node % 64)
	}
}

func (m *marks) clear(list []uint32) {
	for _, node := range list {
		m[node%markBits/64] = 0
	}
}

// filter returns the nodes of a list whose bit is set, in the memory of buf.
func (m *marks) filter(buf, list []uint32) []uint32 {
	buf = flat.Resize(buf, len(list))
	n := 0
	for _, node := range list {
		buf[n] = node
		n += int(m[node%markBits/64] >> (node % 64) & 1)
	}
	return buf[:n]
}

// findCommon sets c.common to the nodes that the list in c.marks shares with another.
func (c *Counter) findCommon(marked, other []uint32) {
	if len(other) >= lopsided*len(marked) {
		c.common = appendCommon(c.common[:0], marked, other)
		return
	}
	c.common = c.marks.filter(c.common, other)
	if c.graph.Nodes > markBits { // a bit may be that of another node
		c.common = appendCommon(c.common[:0], c.common, marked)
	}
}

// appendCommon appends the items that two sorted lists share. It may overwrite either.
func appendCommon(common, a, b []uint32) []uint32 {
	if len(a) > len(b) {
		a, b = b, a
	}
	search := len(b) >= lopsided*len(a)
	at := 0
	for _, item := range a {
		if search {
			skipped, _ := slices.BinarySearch(b[at:], item)
			at += skipped
		}
		for at < len(b) && b[at] < item {
			at++
		}
		if at < len(b) && b[at] == item {
			common = append(common, item)
		}
	}
	return common
}
