package motifs

// This file finds nodes in a short list.

import (
	"math/bits"

	"github.com/kithdb/kithdb/internal/flat"
)

// places is a hash table of the positions in a list of distinct nodes, plus 1.
type places []uint32

// fill takes a list that will grow to at most so many nodes. The table has a power of two slots, and some to spare.
func (p *places) fill(nodes []uint32, most int) {
	*p = flat.Resize(*p, 2<<bits.Len(uint(most)))
	clear(*p)
	for i, node := range nodes {
		*p.slot(nodes, node) = uint32(i) + 1
	}
}

// slot finds a node of the list, or the empty slot for another, by Fibonacci hashing and linear probing.
func (p *places) slot(nodes []uint32, node uint32) *uint32 {
	slots := *p
	const golden = 0x9e3779b1 // a prime near 2³²/φ
	for h := uint64(node*golden) * uint64(len(slots)) >> 32; ; h = (h + 1) & uint64(len(slots)-1) {
		if s := &slots[h]; *s == 0 || nodes[*s-1] == node {
			return s
		}
	}
}
