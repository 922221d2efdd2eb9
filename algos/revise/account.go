package revise

// This file brings the counts of every level up to date. Each node and link that has changed is taken out as it was, and
// put in as it is.

import (
	"slices"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/flat"
)

// levelRows are a node's row on each level.
type levelRows []membership.Row

func (r *reviser) lift(row *membership.Row) levelRows {
	var of membership.Lineages
	for slot, e := range row.Entries() {
		of[slot] = r.lineage(e.Community)
	}
	rows := make(levelRows, len(r.Hierarchy))
	for level := range rows {
		rows[level] = *row
		rows[level].Lift(&of, level)
	}
	return rows
}

// sameGroups reports whether two rows have the same strongest community and the same memberships.
func sameGroups(a, b membership.Row) bool {
	for _, e := range slices.Concat(a.Entries(), b.Entries()) {
		if a.IsMember(e.Community) != b.IsMember(e.Community) {
			return false
		}
	}
	return labelOf(&a) == labelOf(&b)
}

// account fills in the Result: the rows that differ, and the counts that follow from them and from the changed links.
func (r *reviser) account() {
	r.Rows = map[uint32]*membership.Row{}
	r.Between = map[membership.Place]map[uint32]int64{}
	links := r.changed
	counted := map[uint64]bool{}
	for _, c := range links {
		counted[pairOf(c.a.number, c.b.number)] = true
	}
	for _, n := range r.sortedNodes(func(n *node) bool { return n.now != n.was || r.isAdded(n) }) {
		was, now := r.lift(&n.was), r.lift(&n.now)
		r.countNode(n, was, -1)
		r.countNode(n, now, 1)
		if n.number < r.Links.Nodes() {
			r.Rows[n.number] = &n.now
		}
		if slices.EqualFunc(was, now, sameGroups) {
			continue
		}
		for i, j := range r.neighbours(n) {
			if weight := index.WeightAt(n.weights, i); !counted[pairOf(n.number, j)] {
				counted[pairOf(n.number, j)] = true
				links = append(links, change{n, r.node(j), weight, weight})
			}
		}
	}
	for _, c := range links {
		r.countLink(r.lift(&c.a.was), r.lift(&c.b.was), c.was, -1)
		r.countLink(r.lift(&c.a.now), r.lift(&c.b.now), c.now, 1)
	}
	if r.require(r.State.Volume > 0) {
		r.conclude()
		r.checkLevels()
	}
}

func (r *reviser) isAdded(n *node) bool {
	_, added := slices.BinarySearch(r.Added, n.number)
	return added
}

func (r *reviser) countNode(n *node, rows levelRows, sign int) {
	r.Covered += int64(sign * flat.Count(rows[0].Len > 0))
	for level, row := range rows {
		for slot, e := range row.Entries() {
			c := r.community(level, e.Community)
			c.Popularity = max(c.Popularity, row.In)
			if !row.InCover(slot) {
				continue
			}
			c.Size += uint32(sign)
			c.Primary += uint32(sign * flat.Count(slot == 0))
			c.changed = append(c.changed, n)
			r.Hierarchy[level].Memberships += int64(sign)
		}
	}
}

func (r *reviser) countLink(a, b levelRows, stored float32, sign int) {
	if stored == 0 {
		return
	}
	weight := float64(sign) * float64(stored) / r.State.Unit
	r.State.Volume += 2 * weight
	for level := range a {
		r.countEnd(level, &a[level], &b[level], weight, sign)
		r.countEnd(level, &b[level], &a[level], weight, sign)
	}
}

// countEnd counts the end of a link at a node with the row own.
func (r *reviser) countEnd(level int, own, other *membership.Row, weight float64, sign int) {
	for slot, e := range own.Entries() {
		if !own.InCover(slot) {
			continue
		}
		c := r.community(level, e.Community)
		c.volume += weight
		if other.IsMember(e.Community) {
			c.inside += weight
			c.ends += int64(sign)
		}
	}
	from, to := labelOf(own), labelOf(other)
	if from == none {
		return
	}
	r.community(level, from).coreVolume += weight
	switch place := membership.PlaceOf(level, from); {
	case from == to:
		r.State.Inside[level] += weight
	case to == none:
	case r.Between[place] == nil:
		r.Between[place] = map[uint32]int64{to: int64(sign)}
	default:
		r.Between[place][to] += int64(sign)
	}
}

// conclude finishes the summaries of the communities and of the levels.
func (r *reviser) conclude() {
	r.Communities = map[membership.Place]*membership.Community{}
	for level := range r.Hierarchy {
		l := &r.Hierarchy[level]
		largestShrank := false
		for _, place := range r.places(level) {
			_, k := place.Split()
			c := r.communities[place]
			r.State.Squares[level] += c.coreVolume * (2*float64(c.CoreVolume) + c.coreVolume)
			c.settle()
			r.chooseLeaders(level, k, c)
			r.Communities[place] = &c.Community
			if l.Remainder == nil || *l.Remainder != int(k) {
				l.K += flat.Count(c.Size > 0) - flat.Count(c.was.Size > 0)
				largestShrank = largestShrank || int(c.was.Size) == r.fit.Hierarchy[level].Largest && c.Size < c.was.Size
				l.Largest = max(l.Largest, int(c.Size))
			}
		}
		if largestShrank {
			l.Largest = r.largest(level)
		}
		l.Modularity = new(r.State.Modularity(level))
	}
}

// settle adds the changes to the summary.
func (c *community) settle() {
	c.Volume = float32(float64(c.Volume) + c.volume)
	c.Inside = float32(float64(c.Inside) + c.inside)
	c.CoreVolume = float32(float64(c.CoreVolume) + c.coreVolume)
	c.Links += c.ends / 2
}

func (r *reviser) largest(level int) (size int) {
	l := &r.Hierarchy[level]
	for k := range l.Numbers {
		if l.Remainder == nil || *l.Remainder != k {
			size = max(size, int(r.peek(level, uint32(k)).Size))
		}
	}
	return size
}
