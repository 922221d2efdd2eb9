package revise

// This file reads nodes as they are needed, and finds the links that have changed.

import (
	"cmp"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/flat"
)

// none is no community.
const none = multilevel.None

// A node has its row before and after the revision, and its list once that has been read.
type node struct {
	number   uint32
	was, now membership.Row
	stirred  int // its links that have changed, or whose other end has moved, since its row was last set
	listed   bool
	to       []uint32
	weights  []float32 // as stored
}

// label returns the node's strongest community, or none.
func (n *node) label() uint32 { return labelOf(&n.now) }

func labelOf(row *membership.Row) uint32 {
	if row.Len == 0 {
		return none
	}
	return row.Slots[0].Community
}

// node returns a node, with the row that it had.
func (r *reviser) node(number uint32) *node {
	if n := r.nodes[number]; n != nil {
		return n
	}
	n := &node{number: number, was: membership.Row{Out: 1, In: 1}}
	if !r.require(len(r.nodes) < mostNodes) || !r.take(nodeBytes) {
		return n
	}
	r.nodes[number] = n
	if nodes := r.Links.Nodes(); number >= nodes { // it has been removed
		r.check(r.rows.Row(r.Removed[number-nodes], &n.was))
		n.listed = true
		return n
	}
	if earlier := r.Shift.Earlier(number); earlier != index.NoNode {
		r.check(r.rows.Row(earlier, &n.was))
	}
	clear(n.was.Slots[n.was.Len:])
	n.now = n.was
	return n
}

// sortedNodes returns those that have been read and that keep accepts, by rising number.
func (r *reviser) sortedNodes(keep func(*node) bool) (nodes []*node) {
	for _, n := range r.nodes {
		if keep(n) {
			nodes = append(nodes, n)
		}
	}
	slices.SortFunc(nodes, func(a, b *node) int { return cmp.Compare(a.number, b.number) })
	return nodes
}

// neighbours returns the present neighbours of a node.
func (r *reviser) neighbours(n *node) []uint32 {
	if !n.listed && r.err == nil {
		to, weights, err := r.reader.Read(r.lists, n.number, mostEntries-r.entries)
		r.entries += len(to) + len(weights)
		if r.check(err) && r.require(r.entries < mostEntries) && r.take(4*(len(to)+len(weights))) {
			n.to = slices.Clone(to)
			n.weights = slices.Clone(weights)
			n.listed = true
		}
	}
	return n.to
}

// worth returns what a node's link counts for in the model.
func (r *reviser) worth(n *node, link int) float32 {
	return r.State.Worths.Of(index.WeightAt(n.weights, link))
}

// membersOf returns the present members of a community of level 0.
func (r *reviser) membersOf(k uint32) *roaring.Bitmap {
	members := r.members[k]
	if members != nil {
		return members
	}
	members = roaring.New()
	r.members[k] = members
	if int(k) < r.fit.Numbers {
		r.check(r.earlierMembers(k, func(nodes []uint32, _ []float32) bool {
			members.AddMany(r.LaterAll(nodes))
			return true
		}))
	}
	return members
}

// A change is a link with its stored weights, which are 0 where there is no link.
type change struct {
	a, b     *node
	was, now float32
}

// readChanges finds the links of the undirected view that differ, and sets the degrees of their ends.
func (r *reviser) readChanges(edges [][2]index.End) {
	for _, number := range r.Added {
		r.node(number)
	}
	for i := range r.Removed {
		r.addMass(&r.node(r.Links.Nodes()+uint32(i)).was, -1)
	}
	pairs := map[uint64][2]index.End{}
	for _, e := range edges {
		if a, b := r.numberOf(e[0]), r.numberOf(e[1]); a != index.NoNode && b != index.NoNode {
			pairs[pairOf(a, b)] = e
		}
	}
	earlier := r.Earlier.Old.Sparse().Links()
	for _, pair := range slices.Sorted(maps.Keys(pairs)) {
		from, to := pairs[pair][0], pairs[pair][1]
		c := change{a: r.node(r.numberOf(from)), b: r.node(r.numberOf(to))}
		if c.a.was.Degree > c.b.was.Degree { // the shorter list is read sooner
			from, to = to, from
		}
		c.was = r.weightIn(earlier, from.Was, to.Was)
		c.now = r.weightIn(r.lists, from.Now, to.Now)
		if c.was != c.now {
			r.changed = append(r.changed, c)
		}
	}
	for _, c := range r.changed {
		r.noteChange(c, c.a, c.b)
		r.noteChange(c, c.b, c.a)
	}
}

func pairOf(a, b uint32) uint64 { return uint64(min(a, b))<<32 | uint64(max(a, b)) }

// numberOf returns NoNode for a node that has come and gone.
func (r *reviser) numberOf(e index.End) uint32 {
	if at, removed := slices.BinarySearch(r.Removed, e.Was); removed {
		return r.Links.Nodes() + uint32(at)
	}
	return e.Now
}

func (r *reviser) weightIn(lists index.Lists, from, to uint32) float32 {
	if from == index.NoNode || to == index.NoNode || r.err != nil {
		return 0
	}
	weight, err := index.WeightOf(lists, from, to)
	r.check(err)
	return weight
}

// noteChange counts a changed link at one of its ends.
func (r *reviser) noteChange(c change, n, other *node) {
	if n.was.Len > 0 {
		lineage := r.lineage(labelOf(&n.was))
		for level := range r.Hierarchy {
			group := r.community(level, lineage[level])
			group.Drift += 1 / max(group.CoreVolume, 1)
		}
	}
	if n.number >= r.Links.Nodes() {
		return
	}
	n.now.Degree += uint32(flat.Count(c.was == 0) - flat.Count(c.now == 0))
	n.stirred++
	if c.now == 0 {
		r.doubtLink(n, &other.was)
	}
}
