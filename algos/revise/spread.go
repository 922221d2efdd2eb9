package revise

// This file updates rows by the model, outwards from the change.

import (
	"github.com/kithdb/kithdb/algos/mmsb"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/keyed"
)

const (
	// usualRounds is how far a change spreads. Each round stirs a small fraction of the nodes of the one before.
	usualRounds = 4
	// A node is updated once one of its links in so many is stirred. With fewer it is updated by chance, in proportion.
	// A stirred link thus costs so many rows on average, even at a hub, and no node is left behind for long.
	linksPerStirred = 6
)

func (r *reviser) spread() {
	r.rateNewCommunities()
	update, err := mmsb.NewLocal(r.Engine, r.variant, r.State, r.Hierarchy[0], func(k uint32) *membership.Summary { return &r.peek(0, k).Summary })
	if !r.check(err) {
		return
	}
	defer update.Close()
	key := keyed.With(r.Engine.Key(), uint64(r.Earlier.New.Edges)) // so that the chances differ from one revision to the next
	for round := 1; round <= r.PassesOr(usualRounds) && r.err == nil; round++ {
		moved := 0
		for _, n := range r.sortedNodes(func(n *node) bool { return n.stirred > 0 && n.now.Len > 0 }) {
			chance := float64(linksPerStirred*n.stirred) / float64(n.now.Degree)
			n.stirred = 0
			if keyed.Unit(keyed.With(key+uint64(round), uint64(n.number))) < chance && r.update(update, n) {
				moved++
			}
		}
		r.Trace = append(r.Trace, model.Pass{Pass: round, Objective: r.fit.Score, Change: float64(moved) / float64(r.Links.Nodes())})
		if moved == 0 {
			return
		}
	}
}

// update sets a node's row from those of its neighbours. If its strongest community changes it stirs them, and reports true.
func (r *reviser) update(by *mmsb.Local, n *node) (moved bool) {
	neighbours := r.neighbours(n)
	if !r.require(len(r.nodes)+len(neighbours) < mostNodes) {
		return false
	}
	for i, j := range neighbours {
		by.Add(&r.node(j).now, r.worth(n, i))
	}
	row := by.Update(&n.now)
	if r.Threshold > 0 {
		row.CoverFrom(r.Threshold)
	}
	moved = labelOf(&row) != n.label()
	r.setRow(n, row)
	for i := 0; moved && i < len(neighbours); i++ {
		r.node(neighbours[i]).stirred++
	}
	return moved
}

// rateNewCommunities gives each community without a rate β = E/(T² − Q + 2), as a pass would. It has only core members yet.
func (r *reviser) rateNewCommunities() {
	for k := uint32(r.fit.Numbers); int(k) < r.Hierarchy[0].Numbers; k++ {
		c := r.community(0, k)
		if c.Rate > 0 {
			continue
		}
		var ends, mass, squares float32
		for _, member := range r.membersOf(k).ToArray() {
			row := &r.node(member).now
			ends += row.Links * row.Weight(k)
			mass += row.In
			squares += row.In * row.In
		}
		c.Rate = ends / (max(0, mass*mass-squares) + 2)
		c.Strength = c.Rate * float32(r.State.PerWorth)
	}
}
