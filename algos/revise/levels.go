package revise

// This file checks that the levels still hold together.

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/kithdb/kithdb/index/membership"
)

// checkLevels ends the revision if a group is in pieces, since only a warm start can give communities other parents.
// Children that have lost their last link to a sibling, or are new, must still reach each other and the rest.
// Nor can a revision give up a level that has become one group, or a copy of the one below.
func (r *reviser) checkLevels() {
	for level := range len(r.Hierarchy) - 1 {
		isWornOut := func(levels []membership.Level) bool {
			return levels[level+1].K < 2 || levels[level+1].K >= levels[level].K
		}
		r.require(!isWornOut(r.Hierarchy) || isWornOut(r.fit.Hierarchy))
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
				r.require(len(loosePieces(children, func(k uint32) []uint32 { return r.siblings(level, k) })) == 0)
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
	last := -1 // of the siblings to which it has fewer links
	for other, links := range added {
		if links < 0 && r.peek(level, other).Parent == c.Parent {
			last = max(last, int(other))
		}
	}
	lost := false
	if last >= 0 {
		r.eachEarlierBetween(level, k, func(other uint32, links int64) bool {
			lost = links+added[other] == 0 && r.peek(level, other).Parent == c.Parent
			return !lost && int(other) < last
		})
	}
	if lost {
		return []uint32{k}
	}
	return nil
}

func (r *reviser) eachEarlierBetween(level int, k uint32, each func(other uint32, links int64) bool) {
	if int(k) < r.fit.Hierarchy[level].Numbers {
		r.check(r.fit.AtLevel(level).Between(k, each))
	}
}

// siblings returns the communities that have links with one now, and have its parent.
func (r *reviser) siblings(level int, k uint32) (siblings []uint32) {
	parent := r.peek(level, k).Parent
	added := r.Between[membership.PlaceOf(level, k)]
	note := func(other uint32, links int64) bool {
		if links+added[other] > 0 && r.peek(level, other).Parent == parent {
			siblings = append(siblings, other)
		}
		return true
	}
	r.eachEarlierBetween(level, k, note)
	for other := range added {
		note(other, 0)
	}
	slices.Sort(siblings)
	return slices.Compact(siblings)
}
