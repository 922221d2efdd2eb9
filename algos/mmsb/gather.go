package mmsb

// This file has the first half of an update: the candidates, and the neighbours' messages about them.

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/special"
)

// leastMessage is the least term that is worth its time.
const leastMessage = 0.05

// gather collects the candidates and the neighbours' messages, and returns Σ y and Σ y ln(z + ε), where
// z = Σ_k π_ik π_jk β_k. A message is the neighbour's row without what this very link put there, as in the cavity
// method (Mézard and Parisi 2001). Otherwise a link would vote for itself.
//
//	e_k = y π_ik π_jk β_k / (z + ε)      p_jk = min(1, (max(0, n_jk − e_k) + 0.01 π_jk) / (max(0, n_j − Σ e_k) + 0.01))
func (u *updater) gather(n *engine.Node[row]) (degree, lnRates float64) {
	own := n.Row.used()
	u.votes = u.votes[:1+len(own)]
	u.pulls = [len(u.pulls)]float32{}
	for i, e := range own {
		u.at[e.k] = uint32(i + 1)
		u.votes[i+1].k = e.k
		u.pulls[i+1] = e.n / n.Row.total * max(0, u.rates.At(e.k).strength)
	}
	pure, mixed := sortLinks(u.order, n.Summaries)
	degree = u.gatherPure(n, pure)
	stray := degree
	for i := range own {
		y := float64(u.votes[i+1].pure)
		lnRates += y * special.Ln(float64(u.pulls[i+1])+u.Background)
		stray -= y
	}
	lnRates += stray * special.Ln(u.Background)
	u.links, u.terms = u.links[:0], u.terms[:0]
	if len(mixed) > 0 {
		weight, ln := u.gatherMixed(n, mixed)
		degree += weight
		lnRates += ln
	}
	u.nominate(own)
	return degree, lnRates
}

// sortLinks divides the links into those to neighbours with one community, and the others. The two kinds alternate at
// random, so each link is written at both ends of order, and the end that it belongs to then moves on.
func sortLinks(order, summaries []uint32) (pure, mixed []uint32) {
	order = order[:len(summaries)]
	front, back := 0, len(order)-1
	for i, summary := range summaries {
		isMixed := int(summary / engine.Mixed)
		order[front], order[back] = uint32(i), uint32(i)
		front += 1 - isMixed
		back -= isMixed
	}
	return order[:front], order[front:]
}

// offer returns the place of a community among so many votes, and their new number. It has no branch, since
// new and known communities alternate at random.
func offer(at []uint32, k, votes uint32) (place, now uint32) {
	place = at[k]
	fresh := uint32(flat.Count(place == 0))
	place += votes * fresh
	at[k] = place
	return place, votes + fresh
}

// gatherPure takes the messages p = 1 of the neighbours that have one community, and returns the weight of those links.
func (u *updater) gatherPure(n *engine.Node[row], links []uint32) (weight float64) {
	all, count := u.votes[:cap(u.votes)], uint32(len(u.votes))
	at, summaries, weights := u.at, n.Summaries, n.Weight // read once, for the registers
	y := float32(1)
	for _, i := range links {
		if int(i) < len(weights) {
			y = weights[i]
		}
		k := summaries[i] & summaryCommunity
		var place uint32
		place, count = offer(at, k, count)
		all[place].k = k
		all[place].pure += y
		weight += float64(y)
	}
	u.votes = all[:count]
	return weight
}

// gatherMixed takes the messages of the other neighbours, and returns Σ y and Σ y ln(z + ε) over them.
func (u *updater) gatherMixed(n *engine.Node[row], links []uint32) (weight, ln float64) {
	all, count, at := u.votes[:cap(u.votes)], uint32(len(u.votes)), u.at
	terms, kept := flat.Resize(u.terms, model.Slots*len(links)+1), 0
	u.links = flat.Resize(u.links, len(links))
	background := float32(u.Background)
	single := float32(1) // the share of an entry's weight that is its own link's
	if n.Hub > 0 {
		single = float32(len(n.To)) / float32(n.Hub)
	}
	rates := special.NewLogSum()
	const last = uint32(len(u.pulls) - 1)
	for link, i := range links {
		r, y := n.Peek(int(i)), n.WeightAt(int(i))
		z := float32(0)
		for _, e := range r.used() {
			z += u.pulls[min(at[e.k], last)] * e.n
		}
		z /= r.total
		own := y * single / (z + background) // the factor in what the link itself put into the neighbour's row
		scale := 1 / (r.total * (above0(r.total-own*z) + leastLinks))
		for _, e := range r.used() {
			if e.n*(r.total+leastLinks)*scale < leastMessage { // nor can the smaller entries reach it
				break
			}
			p := atMostOne(e.n * (above0(r.total-own*u.pulls[min(at[e.k], last)]) + leastLinks) * scale)
			if p < leastMessage {
				continue
			}
			var place uint32
			place, count = offer(at, e.k, count)
			v := &all[place]
			v.k = e.k
			v.links += y
			v.a += y * p
			terms[kept] = term{place, uint32(link), p}
			kept++
		}
		u.links[link].weight = float64(y)
		weight += float64(y)
		rates.Add(float64(z)+u.Background, float64(y))
	}
	u.votes, u.terms = all[:count], terms[:kept]
	return weight, rates.Sum()
}

// above0 returns max(x, 0) without a branch.
func above0(x float32) float32 {
	b := math.Float32bits(x)
	return math.Float32frombits(b &^ uint32(int32(b)>>31))
}

// Once one community has a vote of backing, another that only a single link names cannot become the strongest.
const backing = 3

// chosenMark replaces the pure weight of a vote that has become a candidate. Its k is then the candidate's place.
const chosenMark = -1

// nominate makes the candidates, and clears the votes. If some community has that backing, it leaves out the new ones that
// a single link names, which the prior would starve anyway (see dropStrays).
func (u *updater) nominate(own []entry) {
	votes := u.votes[1:]
	u.live = flat.Resize(u.live, len(votes)+1)
	chosen, n := u.live, 0
	backed := 0
	for i := range votes {
		v := &votes[i]
		u.at[v.k] = 0
		backed |= flat.Count(v.pure+v.a >= backing)
		chosen[n] = uint32(i)
		n += flat.Count(v.pure+v.links > 1) | flat.Count(i < len(own))
	}
	if backed == 0 {
		n = len(votes)
		for i := range n {
			chosen[i] = uint32(i)
		}
	}
	u.candidates = flat.Resize(u.candidates, n)
	for place, i := range chosen[:n] {
		v := &votes[i]
		c := &u.candidates[place]
		c.k, c.rate = v.k, u.rates.At(v.k)
		c.links, c.pure, c.a = v.pure+v.links, float64(v.pure), float64(v.pure+v.a)
		c.old, c.n = 0, 0
		v.k, v.pure = uint32(place), chosenMark
	}
	for place, e := range own {
		u.candidates[place].old = float64(e.n)
	}
	kept := 0
	for _, t := range u.terms {
		v := &u.votes[t.place]
		t.place = v.k
		u.terms[kept] = t
		kept += flat.Count(v.pure == chosenMark)
	}
	u.terms = u.terms[:kept]
	clear(votes)
}
