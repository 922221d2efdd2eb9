package engine

// This file has what a model gives a RowPass, and what it is given.

import "github.com/kithdb/kithdb/internal/flat"

// A Node is what an update reads. It is valid for one call.
type Node[R any] struct {
	Number uint32
	Key    uint64 // the only randomness: a hash of the seed, the pass and Number
	Copies int64  // the nodes that the update stands for; more than 1 only under an Anonymous kernel
	Row    *R
	List
	Part, Hub int      // as in a Span
	Summaries []uint32 // one for each To, if the rows have summaries
	// Rows, unless nil, has the row of every node. Kernels call Neighbour, which works either way.
	Rows []R

	heaps    *[Waves][]uint32
	places   []uint32 // one for each To
	unpacked R
}

// Neighbour returns the row of entry i as it stood when the wave began. If there are summaries, the entry's must have the
// bit Mixed. The row is valid until the next call.
func (n *Node[R]) Neighbour(i int) *R {
	if n.Rows != nil {
		return &n.Rows[n.To[i]]
	}
	return n.unpack(i)
}

func (n *Node[R]) packed(i int) []uint32 {
	place := n.places[i]
	return n.heaps[place>>offsetBits%Waves][place&offsetMask:]
}

func (n *Node[R]) unpack(i int) *R {
	words := n.packed(i)
	var zero R
	n.unpacked = zero
	copy(flat.Words(&n.unpacked), words[1:1+words[0]])
	return &n.unpacked
}

// Peek is like Neighbour, and copies nothing. The words after the row's last that is not zero may hold anything.
func (n *Node[R]) Peek(i int) *R {
	if n.Rows != nil {
		return &n.Rows[n.To[i]]
	}
	row, _ := flat.Next[R](n.packed(i)[1:])
	return row
}

// An Update sets next, which starts as a copy of the node's row, and reports whether it has changed it.
type Update[R any] func(n *Node[R], next *R, sums Sums) bool

// A Kernel is a model's part in a pass over rows.
type Kernel[R any] interface {
	Needs() Needs
	// Worker returns one thread's update, with its own scratch for lists of up to longest entries and tags.
	Worker(longest int) Update[R]
}

// Totalled is a Kernel that keeps totals over all rows, which follow the waves.
type Totalled[R any] interface {
	Totals() Sums
	// Count adds a row to some totals so many times, or with a negative number takes it out.
	Count(totals Sums, row *R, times int64)
	// EndWave is called when the totals have taken the changes of a wave, or of as many as its Needs allow.
	EndWave()
}

// Anonymous marks a Kernel whose update reads neither Number nor Key, so that one call serves duplicate nodes.
// It must add to the sums Copies times.
type Anonymous interface{ Anonymous() }

// Additive marks a Kernel that changes no row, and only adds up over links. It gets each part of a hub's list.
type Additive interface{ Additive() }
