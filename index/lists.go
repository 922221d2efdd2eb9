package index

// This file has the interfaces through which lists are read, and what works on any of them.

import "cmp"

// A Lister returns whole lists, sorted, fastest in rising order of node. A list is valid until the next call, and
// its weights are empty when all are 1. A Lister belongs to one goroutine.
type Lister interface {
	List(node uint32) (to []uint32, weight []float32, err error)
}

// Lists is a Lister that can also stream a long list.
type Lists interface {
	Lister
	// Parts passes the list of node in pieces of bounded size, for as long as each returns true.
	// An empty list may have no piece.
	Parts(node uint32, each func(to []uint32, weight []float32) bool) error
}

// Degree returns the length of a node's list, without holding it.
func Degree(lists Lists, node uint32) (degree int, err error) {
	err = lists.Parts(node, func(to []uint32, _ []float32) bool {
		degree += len(to)
		return true
	})
	return degree, err
}

// EachLink passes the entries in the list of a node, up to the first error.
func EachLink(lists Lists, node uint32, each func(to uint32, weight float32) error) error {
	var failed error
	err := lists.Parts(node, func(to []uint32, weights []float32) bool {
		for i := 0; i < len(to) && failed == nil; i++ {
			failed = each(to[i], WeightAt(weights, i))
		}
		return failed == nil
	})
	return cmp.Or(err, failed)
}

// WeightAt returns the weight of entry i of a list.
func WeightAt(weights []float32, i int) float32 {
	if len(weights) == 0 {
		return 1
	}
	return weights[i]
}

// A piece is a stretch of a list. Its weights are empty when all are 1.
type piece struct {
	to     []uint32
	weight []float32
}

func (p *piece) empty() { *p = piece{p.to[:0], p.weight[:0]} }

func (p *piece) add(more piece) {
	p.to = append(p.to, more.to...)
	p.weight = append(p.weight, more.weight...)
}

// first returns the first n entries.
func (p piece) first(n int) piece { return piece{p.to[:n], p.weight[:min(n, len(p.weight))]} }

// from returns what follows the first n entries.
func (p piece) from(n int) piece { return piece{p.to[n:], p.weight[min(n, len(p.weight)):]} }
