package revise

// This file holds the communities that a revision changes or adds.

import (
	"slices"

	"github.com/kithdb/kithdb/index/membership"
)

// A community has its summary as it will be stored, and what the changes so far add to its counts.
type community struct {
	membership.Community
	was                        membership.Summary
	ends                       int64
	volume, inside, coreVolume float64
	promised                   float64 // the volume of the children that were born to it, until they are counted
	changed                    []*node // that are or were its members
}

// peek returns a community that is not to be changed.
func (r *reviser) peek(level int, k uint32) *membership.Community {
	if c := r.communities[membership.PlaceOf(level, k)]; c != nil {
		return &c.Community
	}
	c, err := r.fit.AtLevel(level).Community(k)
	if !r.check(err) {
		return new(membership.Community)
	}
	return c
}

// community returns one that is to be changed.
func (r *reviser) community(level int, k uint32) *community {
	place := membership.PlaceOf(level, k)
	if r.communities[place] == nil {
		was := r.peek(level, k)
		r.communities[place] = &community{Community: membership.Community{Summary: was.Summary, Leaders: was.Leaders}, was: was.Summary}
	}
	return r.communities[place]
}

// places returns the places of a level's communities that are being changed, in order.
func (r *reviser) places(level int) (places []membership.Place) {
	for place := range r.communities {
		if own, _ := place.Split(); own == level {
			places = append(places, place)
		}
	}
	slices.Sort(places)
	return places
}

func (r *reviser) addMass(row *membership.Row, sign float32) {
	for _, e := range row.Entries() {
		r.community(0, e.Community).Mass += sign * row.In * e.Weight
	}
}

// addCommunity returns the number of a new one.
func (r *reviser) addCommunity(level int) uint32 {
	k := uint32(r.Hierarchy[level].Numbers)
	r.Hierarchy[level].Numbers++
	r.communities[membership.PlaceOf(level, k)] = new(community)
	return k
}

// lineage returns the ancestors of a community of level 0. A new one has them once findParents has run.
func (r *reviser) lineage(k uint32) membership.Lineage {
	if int(k) >= r.fit.Numbers {
		return r.Born[int(k)-r.fit.Numbers]
	}
	lineage, err := r.fit.Lineage(k)
	r.check(err)
	return lineage
}
