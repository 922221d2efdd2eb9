package extsort

// This file has the binary heap of a k-way merge.

import "github.com/kithdb/kithdb/internal/flat"

// A Heap merges cursors: its first is the one whose current item is least. Items compare by key, and then by Less.
type Heap[C any] struct {
	Less    func(a, b C) bool // nil if the keys say all
	entries []heapEntry[C]
}

type heapEntry[C any] struct {
	key    uint64
	cursor C
}

// Len returns the number of cursors.
func (h *Heap[C]) Len() int { return len(h.entries) }

// First returns the first cursor and its key.
func (h *Heap[C]) First() (C, uint64) { return h.entries[0].cursor, h.entries[0].key }

// Push adds a cursor.
func (h *Heap[C]) Push(cursor C, key uint64) {
	h.entries = append(h.entries, heapEntry[C]{})
	h.rise(len(h.entries)-1, heapEntry[C]{key, cursor})
}

// Fix restores the order after the first cursor has moved on to a key, or removes it if it has no more.
// It is the bottom-up sift: the gap sinks to the bottom first, which takes no unpredictable branch,
// and the cursor rises from there.
func (h *Heap[C]) Fix(more bool, key uint64) {
	moved := heapEntry[C]{key, h.entries[0].cursor}
	if !more {
		last := len(h.entries) - 1
		moved = h.entries[last]
		h.entries = h.entries[:last]
		if last == 0 {
			return
		}
	}
	e := h.entries
	gap := 0
	for child := 1; child < len(e); child = 2*gap + 1 {
		if child+1 < len(e) {
			child += flat.Count(h.before(&e[child+1], &e[child]))
		}
		e[gap] = e[child]
		gap = child
	}
	h.rise(gap, moved)
}

func (h *Heap[C]) rise(gap int, moved heapEntry[C]) {
	for e := h.entries; gap > 0 && h.before(&moved, &e[(gap-1)/2]); gap = (gap - 1) / 2 {
		e[gap] = e[(gap-1)/2]
	}
	h.entries[gap] = moved
}

func (h *Heap[C]) before(a, b *heapEntry[C]) bool {
	if h.Less != nil && a.key == b.key {
		return h.Less(a.cursor, b.cursor)
	}
	return a.key < b.key
}
