package revise

// This file keeps the members of each community connected, and every further share backed by a link to the core.
// The earlier fit had both, so only what a change has put in doubt is looked at.

import (
	"iter"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/kithdb/kithdb/index/membership"
)

// doubts are what must be checked again after a change.
type doubts struct {
	// loose has, by community, the members that have lost a link inside it or have just joined. If those are connected,
	// all its members are.
	loose  map[uint32][]uint32
	shares []share
}

// A share is that of a node in a community.
type share struct {
	node      *node
	community uint32
}

// doubtLink notes that a node can no longer count on its link to one with this row.
func (r *reviser) doubtLink(n *node, other *membership.Row) {
	for slot, e := range n.now.Entries() {
		if n.now.InCover(slot) && other.IsMember(e.Community) {
			r.loose[e.Community] = append(r.loose[e.Community], n.number)
		}
		if slot > 0 && labelOf(other) == e.Community {
			r.shares = append(r.shares, share{n, e.Community})
		}
	}
}

// setRow changes a node's row but for its degree, and notes the doubts that follow.
func (r *reviser) setRow(n *node, row membership.Row) {
	before := n.now
	row.Degree = before.Degree
	n.now = row
	r.addMass(&before, -1)
	r.addMass(&row, 1)
	lost := labelOf(&before) != n.label()
	for slot, e := range before.Entries() {
		if before.InCover(slot) && !row.IsMember(e.Community) {
			r.membersOf(e.Community).Remove(n.number)
			r.loose[e.Community] = append(r.loose[e.Community], n.number) // so that what is left is looked at
			lost = true
		}
	}
	for slot, e := range row.Entries() {
		if row.InCover(slot) && !before.IsMember(e.Community) {
			r.membersOf(e.Community).Add(n.number)
			r.loose[e.Community] = append(r.loose[e.Community], n.number)
		}
		if slot > 0 && (before.Weight(e.Community) == 0 || labelOf(&before) == e.Community) {
			r.shares = append(r.shares, share{n, e.Community})
		}
	}
	if lost && before.Len > 0 {
		for _, j := range r.neighbours(n) {
			r.doubtLink(r.node(j), &before)
		}
	}
}

// mostRepairs bounds the rounds in which settling one doubt raises another.
const mostRepairs = 10

// keepConnected settles the doubts, and those that this raises.
func (r *reviser) keepConnected() {
	for round := 0; len(r.shares)+len(r.loose) > 0 && r.require(round < mostRepairs); round++ {
		d := r.doubts
		r.doubts = doubts{loose: map[uint32][]uint32{}}
		for _, s := range d.shares {
			if s.node.now.Weight(s.community) > 0 && s.node.label() != s.community && !r.isBacked(s) {
				r.leave(s.node, s.community)
			}
		}
		for _, k := range slices.Sorted(maps.Keys(d.loose)) {
			r.connect(k, d.loose[k])
		}
		r.adoptAll(0)
	}
	r.require(len(r.sortedNodes(isUnplaced)) == 0)
	r.rateNewCommunities()
}

// neighboursIn returns the neighbours of a node that are members of a community.
func (r *reviser) neighboursIn(n *node, k uint32) (inside []uint32) {
	members := r.membersOf(k)
	for _, j := range r.neighbours(n) {
		if members.Contains(j) {
			inside = append(inside, j)
		}
	}
	return inside
}

// isBacked reports whether the node has a link to the core of the community: the nodes whose strongest it is.
func (r *reviser) isBacked(s share) bool {
	return slices.ContainsFunc(r.neighboursIn(s.node, s.community), func(j uint32) bool { return r.node(j).label() == s.community })
}

// leave takes away a node's share in a community. Without its strongest it has none, until it is adopted.
func (r *reviser) leave(n *node, k uint32) {
	row := n.now
	if n.label() == k {
		row = membership.Row{Out: row.Out, In: row.In}
	}
	row.Rename(func(_ int, other uint32) (uint32, bool) { return other, other != k })
	r.setRow(n, row)
}

// connect makes a community of each piece that has come loose from one. A node alone leaves instead.
func (r *reviser) connect(k uint32, loose []uint32) {
	members := r.membersOf(k)
	loose = slices.DeleteFunc(loose, func(number uint32) bool { return !members.Contains(number) })
	isOld := func(number uint32) bool { return r.node(number).was.IsMember(k) }
	// One that has joined must also reach those that were there.
	for _, number := range loose {
		if isOld(number) {
			continue
		}
		if old, ok := first(slices.Values(r.neighboursIn(r.node(number), k)), isOld); ok {
			loose = append(loose, old)
		} else if old, ok := first(roaring.Values(members), isOld); ok {
			loose = append(loose, old)
		}
	}
	for _, piece := range loosePieces(loose, func(number uint32) []uint32 { return r.neighboursIn(r.node(number), k) }) {
		r.separate(k, piece)
	}
	if members.GetCardinality() == 1 {
		r.separate(k, members.ToArray())
	}
}

func first(numbers iter.Seq[uint32], accept func(uint32) bool) (uint32, bool) {
	for number := range numbers {
		if accept(number) {
			return number, true
		}
	}
	return 0, false
}

// separate makes a community of a piece of k.
func (r *reviser) separate(k uint32, piece []uint32) {
	if len(piece) == 1 {
		r.leave(r.node(piece[0]), k)
		return
	}
	born := r.addCommunity(0)
	for _, number := range piece {
		row := r.node(number).now
		row.Rename(func(_ int, other uint32) (uint32, bool) {
			if other == k {
				return born, true
			}
			return other, true
		})
		r.setRow(r.node(number), row)
	}
}
