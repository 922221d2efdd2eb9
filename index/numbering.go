package index

// This file numbers the nodes of a changed graph as a fresh ingest would, by the place of each id among all.

import (
	"hash/fnv"
	"math"
	"math/bits"
	"slices"
	"sort"

	"github.com/kithdb/kithdb/storage"
)

// NoNode is the number of no node, such as one that a graph lacks.
const NoNode = math.MaxUint32

// A numbering translates between stable numbers and nodes. A nil one stands for a graph in which they are the same.
type numbering struct {
	baseNodes uint32
	removed   []uint32  // of the base
	added     []newNode // that are still there, in the order of their ids
	addedAt   []uint32  // the node of each
	ofNew     []uint32  // the node of each stable number after the base's, or NoNode

	runs   []run
	blocks []uint32 // the run in which each stable number i<<shift lies
	shift  int
}

// A run is nodes of the base that follow each other in the changed graph too.
type run struct{ number, node, length uint32 }

func noNumbering() (*numbering, error) { return nil, nil }

// loadNumbering returns the numbering of g, from the cache if another reader has made it.
func (g *Graph) loadNumbering() (*numbering, error) {
	if g.Layer == nil || g.Layer.NodeBytes == 0 {
		return noNumbering()
	}
	const family = 'n' // it is never stored
	lineage := fnv.New64()
	for _, e := range g.Lineage {
		_, _ = lineage.Write([]byte(e.Digest)) // a hash takes everything
	}
	return storage.Cached(g.top, family, lineage.Sum64(), func() (*numbering, int, error) {
		nodes, err := nodesOf(g.layers)
		if err != nil {
			return nil, 0, err
		}
		return newNumbering(g.base.Nodes, g.Layer.Numbers, nodes), int(g.Layer.NodeBytes), nil
	})
}

// newNumbering takes over the memory of nodes.
func newNumbering(baseNodes, numbers uint32, nodes *nodeChanges) *numbering {
	ofBase, _ := slices.BinarySearch(nodes.removed, baseNodes)
	n := &numbering{baseNodes: baseNodes, removed: nodes.removed[:ofBase], ofNew: make([]uint32, numbers-baseNodes)}
	for _, number := range nodes.removed[ofBase:] {
		n.ofNew[number-baseNodes] = NoNode
	}
	n.added = slices.DeleteFunc(nodes.added, func(a newNode) bool { return n.ofNew[a.number-baseNodes] == NoNode })
	n.interleave()
	n.shift = bits.Len32(baseNodes / uint32(len(n.runs)) / 4) // so most blocks lie within one run
	n.blocks = make([]uint32, baseNodes>>n.shift+2)
	at := 0
	for block := range n.blocks {
		for at+1 < len(n.runs) && int(n.runs[at+1].number) <= block<<n.shift {
			at++
		}
		n.blocks[block] = uint32(at)
	}
	return n
}

// interleave walks along the base, skips its removed nodes and puts each new one in its place.
func (n *numbering) interleave() {
	var number, node uint32
	removed := n.removed
	n.runs = []run{{}} // so that every number has a run at or before it
	walkTo := func(end uint32) {
		for number < end {
			if len(removed) > 0 && removed[0] == number {
				removed = removed[1:]
				number++
				continue
			}
			length := end - number
			if len(removed) > 0 {
				length = min(length, removed[0]-number)
			}
			n.runs = append(n.runs, run{number, node, length})
			number += length
			node += length
		}
	}
	n.addedAt = make([]uint32, len(n.added))
	for i, a := range n.added {
		walkTo(a.place)
		n.addedAt[i] = node
		n.ofNew[a.number-n.baseNodes] = node
		node++
	}
	walkTo(n.baseNodes)
}

// node returns the node with a stable number, or NoNode if it was removed.
func (n *numbering) node(number uint32) uint32 {
	switch {
	case n == nil:
		return number
	case number >= n.baseNodes:
		return n.ofNew[number-n.baseNodes]
	}
	lo := n.blocks[number>>n.shift]
	hi := n.blocks[number>>n.shift+1]
	for lo < hi {
		if mid := hi - (hi-lo)/2; n.runs[mid].number <= number {
			lo = mid
		} else {
			hi = mid - 1
		}
	}
	r := n.runs[lo]
	if number-r.number >= r.length {
		return NoNode
	}
	return r.node + number - r.number
}

// number returns the stable number of a node, and its entry among the new nodes unless it is of the base.
func (n *numbering) number(node uint32) (uint32, *newNode) {
	if n == nil {
		return node, nil
	}
	if i, isNew := slices.BinarySearch(n.addedAt, node); isNew {
		return n.added[i].number, &n.added[i]
	}
	r := n.runs[sort.Search(len(n.runs), func(i int) bool { return n.runs[i].node > node })-1]
	return r.number + node - r.node, nil
}

// search turns the place of an id in the base into its place among all nodes.
func (n *numbering) search(id nodeID, place uint32, inBase bool) (node uint32, found bool) {
	if n == nil {
		return place, inBase
	}
	newer, isNew := slices.BinarySearchFunc(n.added, newNode{id: id}, compareNew)
	gone, isGone := slices.BinarySearch(n.removed, place)
	return place - uint32(gone) + uint32(newer), isNew || inBase && !isGone
}
