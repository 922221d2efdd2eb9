package mmsb

// This file has the first half of an update: the candidates, and the neighbours' messages about them.

import (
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
	u.candidates = u.candidates[:1+n.Row.length]
	perLink := 1 / float64(n.Row.total)
	for i, e := range n.Row.used() {
		u.at[e.k] = uint32(i + 1)
		c := &u.candidates[i+1]
		c.k = e.k
		c.old = float64(e.n)
		c.pull = c.old * perLink * special.Above0(float64(u.rates.At(e.k).strength))
	}
	pure, mixed := sortLinks(u.order, n.Summaries)
	rates := u.gatherPure(n, pure)
	u.links, u.terms = u.links[:0], u.terms[:0]
	if len(mixed) > 0 {
		u.fetch(n, mixed)
		rates = u.takeCavities(rates)
		u.gatherMixed()
	}
	for i := range u.candidates[1:] {
		c := &u.candidates[i+1]
		c.rate = u.rates.At(c.k)
		degree += c.pure
	}
	for i := range u.links {
		degree += float64(u.links[i].weight)
	}
	return degree, rates.Sum()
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

// offer returns the place of a community among so many candidates, and their new number. It has no branch, since
// new and known communities alternate at random.
func offer(at []uint32, k, candidates uint32) (place, now uint32) {
	fresh := uint32(flat.Count(at[k] == 0))
	at[k] += candidates * fresh
	return at[k], candidates + fresh
}

// gatherPure takes the messages p = 1 of the neighbours that have one community, and returns the logs of their rates.
func (u *updater) gatherPure(n *engine.Node[row], links []uint32) special.LogSum {
	all := u.candidates[:cap(u.candidates)]
	count := uint32(len(u.candidates))
	at, summaries, list, background := u.at, n.Summaries, n.List, u.Background // read once, for the registers
	rates := special.NewLogSum()
	for _, i := range links {
		k := summaries[i] & summaryCommunity
		y := float64(list.WeightAt(int(i)))
		var place uint32
		place, count = offer(at, k, count)
		c := &all[place]
		c.k = k
		c.pure += y
		rates.Add(c.pull+background, y)
	}
	u.candidates = all[:count]
	return rates
}

// fetch lays the entries of the other neighbours end to end, as terms that still hold k and n_jk, and sums z n_j.
// It copies whole rows, unused entries too, because a copy of fixed length needs no loop.
func (u *updater) fetch(n *engine.Node[row], mixed []uint32) {
	links := u.links[:len(mixed)]
	terms := u.terms[:cap(u.terms)]
	link, end := uint32(0), 0
	before := n.Row
	for _, i := range mixed {
		r := &n.Rows[n.To[i]]
		y := n.WeightAt(int(i))
		if r.total == before.total && link > 0 && y == links[link-1].each && r.entries == before.entries {
			links[link-1].weight += y
			continue
		}
		l := &links[link]
		l.each, l.weight = y, y
		l.total = r.total
		l.z = 0
		entries := r.entries // through a local, so that the compiler need not allow for overlap
		*(*[model.Slots]entry)(terms[end:]) = entries
		of := (*[model.Slots]uint32)(u.linkOf[end:])
		for slot := range of {
			of[slot] = link
		}
		end += int(r.length)
		link++
		before = r
	}
	u.links, u.terms = links[:link], terms[:end]
	all, at, linkOf := u.candidates, u.at, u.linkOf[:end]
	for t, e := range u.terms {
		links[linkOf[t]].z += all[at[e.k]].pull * float64(e.n)
	}
}

// takeCavities turns each n_jk into p_jk, keeps the terms that reach leastMessage, and adds the logs of the links' rates.
func (u *updater) takeCavities(rates special.LogSum) special.LogSum {
	links, terms, linkOf, all, at := u.links, u.terms, u.linkOf[:len(u.terms)], u.candidates, u.at
	for i := range links {
		l := &links[i]
		y, total := float64(l.weight), float64(l.total)
		z := l.z / total
		l.own = float64(l.each) / (z + u.Background)
		l.scale = float32(1 / (total * (special.Above0(total-l.own*z) + leastLinks)))
		rates.Add(z+u.Background, y)
	}
	kept := 0
	for t, e := range terms {
		link := linkOf[t]
		l := &links[link]
		p := e.n * float32(special.Above0(float64(l.total)-l.own*all[at[e.k]].pull)+leastLinks) * l.scale
		terms[kept] = entry{e.k, atMostOne(p)}
		linkOf[kept] = link
		kept += flat.Count(p >= leastMessage)
	}
	u.terms = terms[:kept]
	return rates
}

// gatherMixed makes a candidate of each term's community, and adds the term to its vote.
func (u *updater) gatherMixed() {
	all := u.candidates[:cap(u.candidates)]
	count := uint32(len(u.candidates))
	links, terms, linkOf, at := u.links, u.terms, u.linkOf[:len(u.terms)], u.at
	for t, e := range terms {
		var place uint32
		place, count = offer(at, e.k, count)
		terms[t].k = place
		y := links[linkOf[t]].weight
		c := &all[place]
		c.k = e.k
		c.links += y
		c.a += float64(y * e.n)
	}
	u.candidates = all[:count]
}
