package extsort

// A Heap merges cursors: its first is the one whose current item is least.
type Heap[C any] struct {
	Cursors []C
	Less    func(a, b C) bool
}

// Init orders the cursors.
func (h *Heap[C]) Init() {
	for i := len(h.Cursors)/2 - 1; i >= 0; i-- {
		h.sink(i)
	}
}

// Fix restores the order after the first cursor has moved on, or removes it if it has no more.
func (h *Heap[C]) Fix(more bool) {
	if last := len(h.Cursors) - 1; !more {
		h.Cursors[0] = h.Cursors[last]
		h.Cursors = h.Cursors[:last]
	}
	h.sink(0)
}

func (h *Heap[C]) sink(i int) {
	for c := h.Cursors; ; {
		child := 2*i + 1
		if child+1 < len(c) && h.Less(c[child+1], c[child]) {
			child++
		}
		if child >= len(c) || !h.Less(c[child], c[i]) {
			return
		}
		c[i], c[child], i = c[child], c[i], child
	}
}
