package sbm

// This file has the E-step: the scores of one node's blocks, and what the node adds to the statistics.

import (
	"slices"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/special"
	"github.com/kithdb/kithdb/internal/vec"
)

const (
	// Up to mostDense blocks a node scores them all, and beyond that a shortlist. It changes the fit, so it is a constant.
	mostDense = 128
	// A node keeps its row with this chance. Two neighbours in one wave could otherwise swap blocks for ever.
	laziness = 0.1
	// A block that scores this far below the best has no chance: e^−7 is less than 1/unit.
	hopeless = 7
)

func isLazy(key uint64) bool { return keyed.Unit(key) < laziness }

// An updater is one thread's E-step, with its scratch.
type updater struct {
	*em
	profiles  [2]profile // by side
	shortlist profile
	terms     []uint32 // the vectors of the tables that the scores are a sum of
	factors   []float32
	all       []uint32  // 0, 1, 2, …
	blocks    []uint32  // those that have been scored
	scores    []float32 // one for each of them
	best      float32
	chances   []chance
	_         [64]byte // so that two threads share no cache line
}

func (m *em) newUpdater() *updater {
	k := m.t.k
	u := &updater{em: m, profiles: [2]profile{newProfile(k), newProfile(k)}, shortlist: newProfile(k), scores: make([]float32, m.t.width)}
	for block := range uint32(k) {
		u.all = append(u.all, block)
	}
	return u
}

// gather sets the profiles from the neighbours' stances.
func (u *updater) gather(l *engine.List, stances []uint32) {
	for side := range u.sides {
		to, weights := u.Side(l, side)
		u.profiles[side].gather(stances[:len(to)], weights)
		stances = stances[len(to):]
	}
}

func (u *updater) addTerm(vector uint32, factor float32) {
	u.terms = append(u.terms, vector)
	u.factors = append(u.factors, factor)
}

// listTerms lists what the scores are made of. Up to a constant, they equal the papers' sum over all other nodes:
//
//	s_k = b_k + Σ_l c_l W_kl − θ h_k + Σ_l τ_l C_kl (bernoulli only) + the attributes' terms,    for each side
func (u *updater) listTerms(list *engine.List, own *place) {
	t := &u.t
	u.terms, u.factors = u.terms[:0], u.factors[:0]
	for side := range u.sides {
		first := uint32(side * t.k)
		p := &u.profiles[side]
		for _, l := range p.used {
			u.addTerm(t.gains+first+l, p.weights[l])
		}
		if u.law != degreeCorrected || u.mode != arriving { // under dc it is alike for all blocks until the nodes have arrived
			u.addTerm(t.fields+uint32(side), -own.theta[side])
		}
		if u.law == bernoulli {
			own.stance.each(func(block uint32, share float32) { u.addTerm(t.costs+first+block, share) })
		}
	}
	for _, a := range model.AttributesOf(list) {
		u.addTerm(t.attributes+a, 1)
	}
}

// score sets the blocks that a node may take, with their scores and the best of those.
func (u *updater) score(list *engine.List, own *place) {
	t := &u.t
	if t.k > mostDense {
		u.vote(own.stance)
		if len(u.blocks) > 0 {
			u.scoreShortlist(list, own)
			return
		}
	}
	u.listTerms(list, own)
	u.blocks = u.all
	copy(u.scores, t.vector(t.bias))
	vec.Fast.AddRows(u.scores, t.values, u.terms, u.factors)
	u.best = vec.Fast.Max(u.scores)
}

// vote sets the blocks to a shortlist: those that the neighbours' blocks link with most, and the node's own.
func (u *updater) vote(own stance) {
	list := &u.shortlist
	list.reset()
	for side := range u.sides {
		p := &u.profiles[side]
		for _, l := range p.used {
			for _, e := range u.t.near[side*u.t.k+int(l)].used() {
				list.add(uint32(e.block), p.weights[l]*float32(e.weight))
			}
		}
	}
	if len(list.used) > model.Slots {
		top := make([]model.Share[float32], 0, model.Slots)
		for _, block := range list.used {
			top = model.Insert(top, model.Share[float32]{Community: block, Weight: list.weights[block]})
		}
		list.reset()
		for _, s := range top {
			list.add(s.Community, 1)
		}
	}
	own.each(list.add)
	u.blocks = list.used
}

// scoreShortlist sets the scores of a few blocks, exactly.
func (u *updater) scoreShortlist(list *engine.List, own *place) {
	blocks := u.blocks
	scores := u.scores[:len(blocks)]
	bias := u.t.vector(u.t.bias)
	for i, k := range blocks {
		scores[i] = bias[k]
	}
	if len(blocks) > 1 {
		u.listTerms(list, own)
		for at, term := range u.terms {
			values := u.t.vector(term)
			factor := u.factors[at]
			for i, k := range blocks {
				scores[i] += float32(factor * values[k])
			}
		}
	}
	u.best = slices.Max(scores)
}

// likeliest returns the stance that the scores give. Of equal blocks it takes the earlier.
func (u *updater) likeliest() stance {
	first, second := -1, -1
	bar := u.best - hopeless
	for i, s := range u.scores[:len(u.blocks)] {
		switch {
		case s < bar:
		case s == u.best && first < 0:
			first = i
		case s > bar:
			second = i
			bar = s
		}
	}
	if second < 0 {
		return sure(u.blocks[first])
	}
	return between(u.blocks[first], u.blocks[second], float32(special.Exp(float64(bar-u.best))))
}

// setChances sets the chances to the posterior times their total, which it returns.
func (u *updater) setChances() (total float32) {
	u.chances = u.chances[:0]
	for i, s := range u.scores[:len(u.blocks)] {
		if s-u.best > -hopeless {
			c := chance{u.blocks[i], float32(special.Exp(float64(s - u.best)))}
			u.chances = append(u.chances, c)
			total += c.weight
		}
	}
	return total
}

// tally adds the node and its ends of its links to the sums, and counts it if it has moved.
func (u *updater) tally(list *engine.List, was, now stance, sums engine.Sums) {
	now.each(func(block uint32, share float32) { u.tallyBlock(list, int(block), float64(share), sums) })
	if u.law == bernoulli {
		now.each(func(block uint32, share float32) {
			selves := sums[u.at.selves+int(block)*u.t.k:]
			now.each(func(other uint32, otherShare float32) { selves.Add(int(other), float64(share*otherShare)) })
		})
	}
	if now.first() != was.first() {
		sums.Add(u.at.totals, 1)
	}
}

func (u *updater) tallyBlock(list *engine.List, block int, share float64, sums engine.Sums) {
	k := u.t.k
	out, in := &u.profiles[0], &u.profiles[1]
	for _, l := range out.used {
		sums.Add(block*k+int(l), share*float64(out.weights[l]))
	}
	for _, l := range in.used {
		sums.Add(int(l)*k+block, share*float64(in.weights[l]))
	}
	sums.Add(u.at.sizes+block, share)
	for _, a := range model.AttributesOf(list) {
		sums.Add(u.at.attributes+int(a)*k+block, share)
	}
}
