package mmsb

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/special"
)

const leastMessage = 0.05

// listen collects the candidates and the neighbours' messages, and returns Σ y and Σ y ln(z + ε), where
// z = Σ_k π_ik π_jk β_k. A message is the neighbour's row without what this very link put there:
//
//	e_k = y π_ik π_jk β_k / (z + ε)      p_jk = min(1, (max(0, n_jk − e_k) + 0.01 π_jk) / (max(0, n_j − Σ e_k) + 0.01))
func (u *updater) listen(n *engine.Node[row]) (degree, lnRates float64) {
	u.candidates = u.candidates[:1+n.Row.length]
	perLink := 1 / float64(n.Row.total)
	for i, e := range n.Row.used() {
		c := &u.candidates[i+1]
		u.at[e.k], c.k, c.old = uint32(i+1), e.k, float64(e.n)
		c.pull = c.old * perLink * special.Above0(float64(u.rates[e.k].strength))
	}
	order, pure, mixed := u.order[:len(n.Briefs)], 0, len(n.Briefs)-1
	for i, brief := range n.Briefs {
		whole := int(brief / engine.Whole)
		order[pure], order[mixed] = uint32(i), uint32(i)
		pure, mixed = pure+1-whole, mixed-whole
	}
	rates := u.hearPure(n, order[:pure])
	if u.links, u.terms = u.links[:0], u.terms[:0]; pure < len(order) {
		u.fetch(n, order[pure:])
		rates = u.removeEchoes(rates)
		u.hearMixed()
	}
	for i := range u.candidates[1:] {
		c := &u.candidates[i+1]
		c.rate = u.rates[c.k]
		degree += c.pure
	}
	for i := range u.links {
		degree += float64(u.links[i].weight)
	}
	return degree, rates.Sum()
}

// offer returns the place of a community among so many candidates, and their new number.
func offer(at []uint32, k, candidates uint32) (place, now uint32) {
	place = at[k]
	fresh := uint32(flat.Count(place == 0))
	place |= candidates & -fresh
	at[k] = place
	return place, candidates + fresh
}

// hearPure takes the messages p = 1 of the neighbours that have one community, and returns the logs of their rates.
func (u *updater) hearPure(n *engine.Node[row], links []uint32) special.LogSum {
	all, count := u.candidates[:cap(u.candidates)], uint32(len(u.candidates))
	at, briefs, weights, eps, rates := u.at, n.Briefs, n.Weight, u.Background, special.NewLogSum()
	for _, i := range links {
		var place uint32
		k, y := briefs[i]&briefCommunity, float64(index.WeightAt(weights, int(i)))
		place, count = offer(at, k, count)
		c := &all[place]
		if c.k, c.pure = k, c.pure+y; y == 1 && rates.Fits() {
			rates = rates.Plus(c.pull + eps)
		} else {
			rates = rates.PlusTimes(c.pull+eps, y)
		}
	}
	u.candidates = all[:count]
	return rates
}

// fetch lays the entries of the other neighbours end to end, as terms that still hold k and n_jk, and sums z n_j.
func (u *updater) fetch(n *engine.Node[row], mixed []uint32) {
	links, terms, linkOf, end := u.links[:len(mixed)], u.terms[:cap(u.terms)], u.linkOf, 0
	link, before := uint32(0), n.Row
	for _, i := range mixed {
		r, y := &n.Rows[n.To[i]], index.WeightAt(n.Weight, int(i))
		if r.total == before.total && link > 0 && y == links[link-1].each && r.entries == before.entries {
			links[link-1].weight += y
			continue
		}
		l := &links[link]
		l.each, l.weight, l.total, l.z = y, y, r.total, 0
		to := (*[membership.Slots]entry)(terms[end:])
		to[0], to[1], to[2], to[3] = r.entries[0], r.entries[1], r.entries[2], r.entries[3]
		to[4], to[5], to[6], to[7] = r.entries[4], r.entries[5], r.entries[6], r.entries[7]
		of := (*[membership.Slots]uint32)(linkOf[end:])
		of[0], of[1], of[2], of[3], of[4], of[5], of[6], of[7] = link, link, link, link, link, link, link, link
		end, link, before = end+int(r.length), link+1, r
	}
	all, at := u.candidates, u.at
	links, terms, linkOf = links[:link], terms[:end], linkOf[:end]
	for t, e := range terms {
		links[linkOf[t]].z += all[at[e.k]].pull * float64(e.n)
	}
	u.links, u.terms = links, terms
}

// removeEchoes turns each n_jk into p_jk, keeps the terms that reach leastMessage, and adds the logs of the links' rates.
func (u *updater) removeEchoes(rates special.LogSum) special.LogSum {
	links, terms, linkOf, all, at := u.links, u.terms, u.linkOf[:len(u.terms)], u.candidates, u.at
	for i := range links {
		l := &links[i]
		y, total := float64(l.weight), float64(l.total)
		z := l.z / total
		l.echo = float64(l.each) / (z + u.Background)
		if l.scale = float32(1 / (total * (special.Above0(total-l.echo*z) + leastLinks))); y == 1 && rates.Fits() {
			rates = rates.Plus(z + u.Background)
		} else {
			rates = rates.PlusTimes(z+u.Background, y)
		}
	}
	kept := 0
	for t, e := range terms {
		link := linkOf[t]
		l := &links[link]
		p := math.Float32bits(e.n * float32(special.Above0(float64(l.total)-l.echo*all[at[e.k]].pull)+leastLinks) * l.scale)
		terms[kept], linkOf[kept] = entry{e.k, math.Float32frombits(min(p, oneBits))}, link
		kept += flat.Count(p >= math.Float32bits(leastMessage))
	}
	u.terms = terms[:kept]
	return rates
}

// hearMixed makes a candidate of each term's community, and adds the term to its vote.
func (u *updater) hearMixed() {
	all, count := u.candidates[:cap(u.candidates)], uint32(len(u.candidates))
	links, terms, linkOf, at := u.links, u.terms, u.linkOf[:len(u.terms)], u.at
	for t, e := range terms {
		var place uint32
		place, count = offer(at, e.k, count)
		c, y := &all[place], links[linkOf[t]].weight
		terms[t].k, c.k, c.links, c.a = place, e.k, c.links+y, c.a+float64(y*e.n)
	}
	u.candidates = all[:count]
}
