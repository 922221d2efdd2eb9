package revise

// This file gives the communities that were born their place in the levels.

import (
	"maps"
	"slices"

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
		if via == none {
			lineage[level] = r.addCommunity(level)
		} else {
			joined := r.lineage(via)
			copy(lineage[level:], joined[level:])
		}
		r.community(level-1, lineage[level-1]).Parent = lineage[level]
		if via != none {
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

// bestGroup returns a community of level 0 in the group that gains most by modularity, x − γ v v_g/V + price, or none.
// On a level at its ceiling any linked group is better than a new one.
func (r *reviser) bestGroup(level int, links map[uint32]float64, volume float64) uint32 {
	others := slices.Sorted(maps.Keys(links))
	toGroup := map[uint32]float64{}
	for _, other := range others {
		toGroup[r.lineage(other)[level]] += links[other]
	}
	l := &r.Hierarchy[level]
	best, most := none, -l.Price*r.State.Volume
	for _, other := range others {
		group := r.lineage(other)[level]
		c := r.community(level, group)
		gain := toGroup[group] - l.Resolution*volume*(float64(c.CoreVolume)+c.promised)/r.State.Volume
		if gain > most || best == none && r.Earlier.IsCapped(level) {
			best, most = other, gain
		}
	}
	return best
}
