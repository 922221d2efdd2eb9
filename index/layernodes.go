package index

// This file has the nodes that a layer adds and removes, and their stored form.

import (
	"encoding/binary"
	"slices"

	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/wire"
	"github.com/kithdb/kithdb/storage"
)

// A newNode is a node that the base lacks.
type newNode struct {
	id     nodeID
	number uint32
	place  uint32 // the first node of the base whose id does not sort before its own
}

// The memory of one new or removed node, in a layer's table and in a numbering.
const (
	newNodeBytes     = 80
	removedNodeBytes = 36
)

func (n *newNode) bytes() int64 { return newNodeBytes + int64(len(n.id.text)) }

func compareNew(a, b newNode) int { return a.id.compare(b.id) }

// nodeChanges are the nodes that a layer adds, in the order of their ids, and those that it removes, by number.
// One node may be among both.
type nodeChanges struct {
	added   []newNode
	removed []uint32
}

func (c *nodeChanges) len() int64 { return int64(len(c.added) + len(c.removed)) }

func (c *nodeChanges) bytes() int64 {
	bytes := removedNodeBytes * int64(len(c.removed))
	for i := range c.added {
		bytes += c.added[i].bytes()
	}
	return bytes
}

// sort restores the order after nodes were appended.
func (c *nodeChanges) sort() {
	slices.SortStableFunc(c.added, compareNew)
	slices.Sort(c.removed)
}

// join returns the nodes of both, in order.
func (c *nodeChanges) join(other *nodeChanges) *nodeChanges {
	return &nodeChanges{
		added:   mergeSorted(c.added, other.added, func(a, b *newNode) bool { return a.id.compare(b.id) < 0 }),
		removed: mergeSorted(c.removed, other.removed, func(a, b *uint32) bool { return *a < *b }),
	}
}

func mergeSorted[T any](a, b []T, less func(a, b *T) bool) []T {
	merged := make([]T, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		if less(&b[0], &a[0]) {
			a, b = b, a
		}
		merged = append(merged, a[0])
		a = a[1:]
	}
	return append(append(merged, a...), b...)
}

func (c *nodeChanges) encode(b []byte) []byte {
	b = binary.AppendUvarint(b, uint64(len(c.added)))
	for _, n := range c.added {
		b = n.id.encode(b)
		b = binary.AppendUvarint(b, uint64(n.number))
		b = binary.AppendUvarint(b, uint64(n.place))
	}
	last := uint32(0)
	for _, number := range c.removed {
		b = binary.AppendUvarint(b, uint64(number-last))
		last = number
	}
	return b
}

// decode shares the memory of data.
func (c *nodeChanges) decode(data []byte) error {
	r := wire.Reader{Data: data}
	c.added = make([]newNode, min(r.Uvarint(), uint64(len(data))))
	for i := range c.added {
		c.added[i] = newNode{id: decodeID(&r), number: uint32(r.Uvarint()), place: uint32(r.Uvarint())}
	}
	for last := uint32(0); len(r.Data) > 0 && !r.Short; {
		last += uint32(r.Uvarint())
		c.removed = append(c.removed, last)
	}
	if r.Short {
		return errPage
	}
	return nil
}

func (l storedLayer) nodes() (*nodeChanges, error) {
	return storage.Cached(l.artefact, familyNodes, 0, func() (*nodeChanges, int, error) {
		data, err := l.artefact.Long(familyNodes)
		if err != nil {
			return nil, 0, err
		}
		c := new(nodeChanges)
		if err := c.decode(data); err != nil {
			return nil, 0, l.artefact.Damaged(err)
		}
		return c, len(data) + flat.Size[newNode]()*len(c.added) + 4*cap(c.removed), nil
	})
}

// nodesOf returns what some layers do to nodes, together.
func nodesOf(layers []*layer) (*nodeChanges, error) {
	all := new(nodeChanges)
	for _, l := range slices.Backward(layers) { // the small ones first
		nodes, err := l.nodes()
		if err != nil {
			return nil, err
		}
		all = all.join(nodes)
	}
	return all, nil
}
