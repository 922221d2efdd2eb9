package motifs

// This file has the view of one node, and its making from messages.

import (
	"math/bits"
	"slices"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/keyed"
)

// A View is the motifs that one node takes part in. It has all that the node owns, and a weighted sample of the others,
// so its size has a bound that no degree exceeds. Nodes names each partner once, neighbours first. Words is for Parse.
type View struct {
	Nodes []uint32
	Words []uint32
}

// Parts are what the words of a view say. They refer to partners by their position in Nodes.
//
// A group is a, n, and n words of b<<1 | closed. It has n motifs of the node with partners a and b.
type Parts struct {
	Neighbours int      // so many partners are neighbours
	Degree     int      // they are a sample of so many
	Scale      uint32   // each motif in Closed and Leaves stands for so many
	Own        []uint32 // groups of motifs with the node as their centre
	Closed     []uint32 // groups of triangles that a owns
	Leaves     []Leaf
}

// A Leaf stands for Count open motifs in which the node is a leaf. Other is the second leaf of one of them.
type Leaf struct{ Centre, Other, Count uint32 }

// viewHeader is the words before the groups: the first three fields of Parts, and the lengths of the next two.
const viewHeader = 5

// Parse returns the parts of a view's words.
func Parse(words []uint32) Parts {
	own := words[viewHeader:][:words[3]]
	closed := words[viewHeader+words[3]:]
	return Parts{int(words[0]), int(words[1]), words[2], own, closed[:words[4]], flat.Cast[Leaf](closed[words[4]:])}
}

// These bound a view. Some hundreds of neighbours or motifs give a node's shares within a few percent.
const (
	mostNeighbours = 1 << 10
	mostReceived   = 1 << 11 // words of messages from other centres
)

// LongestView bounds the nodes and words of a view, for nodes of up to some degree.
func LongestView(delta, degree int) int {
	pairs := Sampling{Delta: delta}.pairs(degree)
	const wordsPerReceived = 3 // a partner, and its place in a group or a Leaf
	return viewHeader + min(degree, mostNeighbours) + pairs + 3*min(degree, pairs) + wordsPerReceived*min(mostReceived, degree*(delta+leafHeader+3))
}

// A viewMaker makes one view after another. It samples by hashes, and halves a sample whenever it is too large.
type viewMaker struct {
	seed, key  uint64
	leafSample int
	node       uint32
	view       View
	degree     int
	own        []uint32 // the node's message to itself
	received   []uint32 // the others that are kept, each after its length
	halvings   int      // of those
	leaves     []Leaf
	places     places // in view.Nodes
}

// survives reports whether a neighbour is in a sample that has been halved so many times.
func (v *viewMaker) survives(neighbour uint32, halvings int) bool {
	return halvings == 0 || bits.LeadingZeros64(keyed.With(v.key, uint64(neighbour))) >= halvings
}

func (v *viewMaker) begin(node uint32, lists index.Lists) error {
	v.node = node
	v.key = keyed.With(v.seed, uint64(node))
	v.view.Nodes = v.view.Nodes[:0]
	v.own = v.own[:0]
	v.received = v.received[:0]
	v.degree = 0
	v.halvings = 0
	halvings := 0
	return lists.Parts(node, func(to []uint32, _ []float32) bool {
		v.degree += len(to)
		for _, j := range to {
			if v.survives(j, halvings) {
				v.view.Nodes = append(v.view.Nodes, j)
			}
			for len(v.view.Nodes) > mostNeighbours {
				halvings++
				v.view.Nodes = slices.DeleteFunc(v.view.Nodes, func(j uint32) bool { return !v.survives(j, halvings) })
			}
		}
		return true
	})
}

func (v *viewMaker) add(message []uint32) {
	if message[0] == v.node {
		v.own = append(v.own, message...)
		return
	}
	v.sample(message)
	for len(v.received) > mostReceived {
		v.halvings++
		received := v.received
		v.received = v.received[:0]
		for len(received) > 0 {
			message, received = received[1:][:received[0]], received[1+received[0]:]
			v.sample(message)
		}
	}
}

// sample keeps a message if its centre is in the sample.
func (v *viewMaker) sample(message []uint32) {
	if v.survives(message[0], v.halvings) {
		v.received = append(append(v.received, uint32(len(message))), message...)
	}
}

func (v *viewMaker) finish() *View {
	neighbours := len(v.view.Nodes)
	v.places.fill(v.view.Nodes, neighbours+len(v.received)+len(v.own))
	v.view.Words = append(v.view.Words[:0], uint32(neighbours), uint32(v.degree), 1<<v.halvings, 0, 0)
	v.addOwn()
	owned := len(v.view.Words)
	v.leaves = v.leaves[:0]
	for received := v.received; len(received) > 0; received = received[1+received[0]:] {
		v.addReceived(received[1:][:received[0]])
	}
	v.view.Words[3] = uint32(owned - viewHeader)
	v.view.Words[4] = uint32(len(v.view.Words) - owned)
	v.view.Words = append(v.view.Words, flat.Cast[uint32](v.leaves)...)
	return &v.view
}

// addOwn appends the node's own groups, with the positions in its ring turned into those in the view.
func (v *viewMaker) addOwn() {
	if len(v.own) == 0 {
		return
	}
	ring := v.own[2:][:v.own[1]]
	for p, member := range ring {
		ring[p] = v.position(member)
	}
	words := v.view.Words
	for groups := v.own[2+len(ring):]; len(groups) > 0; groups = groups[2+groups[1]:] {
		words = append(words, ring[groups[0]], groups[1])
		for _, word := range groups[2:][:groups[1]] {
			words = append(words, ring[word>>1]<<1|word&1)
		}
	}
	v.view.Words = words
}

// addReceived appends the leaves of one centre's message, which share its open motifs evenly, and the group of its closed ones.
func (v *viewMaker) addReceived(message []uint32) {
	centre := v.position(message[0])
	open := message[1]
	kept := min(open, uint32(v.leafSample))
	for i, other := range message[leafHeader:][:kept] {
		v.leaves = append(v.leaves, Leaf{centre, v.position(other), (open + uint32(i)) / kept})
	}
	if closed := message[leafHeader+kept:]; len(closed) > 0 {
		v.view.Words = append(v.view.Words, centre, uint32(len(closed)))
		for _, b := range closed {
			v.view.Words = append(v.view.Words, v.position(b)<<1|stateClosed)
		}
	}
}

func (v *viewMaker) position(node uint32) uint32 {
	s := v.places.slot(v.view.Nodes, node)
	if *s == 0 {
		v.view.Nodes = append(v.view.Nodes, node)
		*s = uint32(len(v.view.Nodes))
	}
	return *s - 1
}
