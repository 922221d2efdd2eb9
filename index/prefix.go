package index

// This file reads parts of a list that may be a hub's, and so too long to hold.

import "slices"

// WeightOf returns the weight of the link from one node to another, or 0 if there is none.
func WeightOf(lists Lists, from, to uint32) (weight float32, err error) {
	err = lists.Parts(from, func(part []uint32, weights []float32) bool {
		at, found := slices.BinarySearch(part, to)
		if found {
			weight = WeightAt(weights, at)
		}
		return at == len(part)
	})
	return weight, err
}

// A PrefixReader reads the starts of lists, on one goroutine.
type PrefixReader struct{ list piece }

// Read returns the list of a node, but stops once it has at least so many entries. It is valid until the next call.
func (r *PrefixReader) Read(lists Lists, node uint32, enough int) ([]uint32, []float32, error) {
	r.list.empty()
	err := lists.Parts(node, func(to []uint32, weights []float32) bool {
		r.list.add(piece{to, weights})
		return len(r.list.to) < enough
	})
	return r.list.to, r.list.weight, err
}
