package revise

// This file gives the communities that were born their place in the levels, and checks that the levels still hold together.

import (
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/membership"
)

// findParents gives each new community its lineage, in order.
func (r *reviser) findParents() {
	for k := uint32(r.fit.Numbers); int(k) < r.Hierarchy[0].Numbers && r.err == nil; k++ {
		lineage := membership.Lineage{k}
		if !r.membersOf(k).IsEmpty() {
			lineage = r.findLineage(k)
		}
		r.Born = append(r.Born, lineage)
	}
}

// findLineage climbs the levels. On each, a community joins the group that gains most by the level's own rule, and then
// has that group's ancestors. If none gains, it is a new group there too.
func (r *reviser) findLineage(k uint32) membership.Lineage {
	links, volume := r.linksFrom(k)
	lineage := membership.Lineage{k}
	for level := 1; level < len(r.Hierarchy); level++ {
		via := r.bestGroup(level, links, volume)
		if via == None {
			lineage[level] = r.bear(level)
		} else {
			joined := r.lineage(via)
			copy(lineage[level:], joined[level:])
		}
		r.community(level-1, lineage[level-1]).Parent = lineage[level]
		if via != None {
			break
		}
	}
	for level := range r.Hierarchy {
		r.community(level, lineage[level]).promised += volume
	}
	return lineage
}

// linksFrom returns the weight of the links from a community's core to that of each with a lower number, and of all.
func (r *reviser) linksFrom(k uint32) (links map[uint32]float64, volume float64) {
	links = map[uint32]float64{}
	for _, member := range r.membersOf(k).ToArray() {
		n := r.node(member)
		for i := 0; n.label() == k && i < len(r.neighbours(n)); i++ {
			weight := float64(index.WeightAt(n.weights, i)) / r.State.Unit
			volume += weight
			if other := r.node(n.to[i]).label(); other < k {
				links[other] += weight
			}
		}
	}
	return links, volume
}

// bestGroup returns a community of level 0 in the group that gains most by modularity, x − γ v v_g/V + price, or None.
// On a level at its ceiling any linked group is better than a new one.
func (r *reviser) bestGroup(level int, links map[uint32]float64, volume float64) uint32 {
	others := slices.Sorted(maps.Keys(links))
	toGroup := map[uint32]float64{}
	for _, other := range others {
		toGroup[r.lineage(other)[level]] += links[other]
	}
	l := &r.Hierarchy[level]
	best, most := None, -l.Price*r.State.Volume
	for _, other := range others {
		group := r.lineage(other)[level]
		c := r.community(level, group)
		gain := toGroup[group] - l.Resolution*volume*(float64(c.CoreVolume)+c.promised)/r.State.Volume
		if gain > most || best == None && r.Earlier.IsCapped(level) {
			best, most = other, gain
		}
	}
	return best
}

// checkLevels ends the revision if a group is in pieces, since only a warm start can give communities other parents.
// Children that have lost their last link to a sibling, or are new, must still reach each other and the rest.
func (r *reviser) checkLevels() {
	for level := range len(r.Hierarchy) - 1 {
		loose := map[uint32][]uint32{} // by parent
		for _, place := range r.places(level) {
			_, k := place.Split()
			if c := r.communities[place]; c.Size > 0 {
				loose[c.Parent] = append(loose[c.Parent], r.looseWith(level, k, c)...)
			}
		}
		for parent, children := range loose {
			remainder := r.Hierarchy[level+1].Remainder
			if remainder == nil || *remainder != int(parent) {
				r.within(len(loosePieces(children, func(k uint32) []uint32 { return r.siblings(level, k) })) == 0)
			}
		}
	}
}

// looseWith returns a community if it has lost its last link to a sibling. If it is new it adds an old sibling.
func (r *reviser) looseWith(level int, k uint32, c *community) []uint32 {
	if c.was.Size == 0 && int(c.Parent) < r.fit.Hierarchy[level+1].Numbers {
		children, err := r.fit.AtLevel(level + 1).Children(c.Parent)
		if !r.check(err) {
			return nil
		}
		if old, ok := first(roaring.Values(children), func(other uint32) bool { return r.peek(level, other).Size > 0 }); ok {
			return []uint32{k, old}
		}
	}
	if c.was.Size == 0 {
		return []uint32{k}
	}
	added := r.Between[membership.PlaceOf(level, k)]
	lost := false
	if slices.ContainsFunc(slices.Collect(maps.Values(added)), func(links int64) bool { return links < 0 }) {
		r.eachEarlierBetween(level, k, func(other uint32, links int64) {
			lost = lost || links+added[other] == 0 && r.peek(level, other).Parent == c.Parent
		})
	}
	if lost {
		return []uint32{k}
	}
	return nil
}

func (r *reviser) eachEarlierBetween(level int, k uint32, each func(other uint32, links int64)) {
	if int(k) < r.fit.Hierarchy[level].Numbers {
		r.check(r.fit.AtLevel(level).Between(k, func(other uint32, links int64) bool {
			each(other, links)
			return true
		}))
	}
}

// siblings returns the communities that have links with one now, and have its parent.
func (r *reviser) siblings(level int, k uint32) (siblings []uint32) {
	parent := r.peek(level, k).Parent
	added := r.Between[membership.PlaceOf(level, k)]
	note := func(other uint32, links int64) {
		if links+added[other] > 0 && r.peek(level, other).Parent == parent {
			siblings = append(siblings, other)
		}
	}
	r.eachEarlierBetween(level, k, note)
	for other := range added {
		note(other, 0)
	}
	slices.Sort(siblings)
	return slices.Compact(siblings)
}
