package revise

// This file brings the leaders of the communities up to date.

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kithdb/kithdb/index/membership"
)

// chooseLeaders takes a community's leaders from those that it had and the members that have changed. If one has left a
// community of level 0, all its members are looked at.
func (r *reviser) chooseLeaders(level int, k uint32, c *community) {
	score := func(number uint32) float32 {
		row := r.lift(&r.node(number).now)[level]
		if !row.IsMember(k) {
			return -1
		}
		return row.Weight(k) * float32(row.Degree)
	}
	had := len(c.Leaders)
	c.Leaders = r.LaterAll(c.Leaders)
	candidates := slices.Clone(c.Leaders)
	unchanged := len(c.Leaders) == had
	for _, n := range c.changed {
		if slices.Contains(c.Leaders, n.number) || float32(n.now.Degree) >= c.Bar && score(n.number) >= c.Bar {
			candidates = append(candidates, n.number)
			unchanged = false
		}
	}
	if unchanged {
		return
	}
	c.rank(candidates, score)
	if len(c.Leaders) < min(int(c.Size), membership.MaxLeaders) && level == 0 {
		c.rank(r.membersOf(k).ToArray(), score)
	}
	r.require(c.Size == 0 || len(c.Leaders) > 0)
}

func (c *community) rank(candidates []uint32, score func(uint32) float32) {
	scores := map[uint32]float32{}
	for _, number := range candidates {
		if s := score(number); s >= 0 {
			scores[number] = s
		}
	}
	c.Leaders = slices.SortedFunc(maps.Keys(scores), func(a, b uint32) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b)) })
	c.Bar = 0
	if len(c.Leaders) >= membership.MaxLeaders {
		c.Leaders = c.Leaders[:membership.MaxLeaders]
		c.Bar = scores[c.Leaders[membership.MaxLeaders-1]]
	}
}
