package mmsb

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/special"
)

const (
	rounds       = 3
	leastMessage = 0.05
	leastEntry   = 0.02
	restless     = 0.05 // the share of its links that must change community for a node to count as having moved
)

// The cells of a pass's sums.
const (
	cellChange = iota
	cells
)

// A candidate is a community of the node's old row, or one that a neighbour offers.
type candidate struct {
	k        uint32
	rate     rate
	old      float64 // n_ik before the update
	pull     float64 // π_ik β_k before the update
	pure     float64 // link weight to neighbours that have no other community; their messages are all alike
	a, n     float64
	miss, ln float64 // Π (1 − φ) over links of weight 1, and Σ y ln(1 − φ) over the others
}

// A term is the message p of a neighbour with several communities about one candidate.
type term struct {
	candidate uint32
	p         float32
}

// A mixedLink leads to a neighbour with several communities. Its terms end at end.
type mixedLink struct {
	end    uint32
	weight float32
}

// An updater is one thread's scratch.
type updater struct {
	*fit
	at         []uint32    // the place of each community among the candidates, or 0
	candidates []candidate // the first is a blank, whose pull is 0
	terms      []term
	links      []mixedLink
	_          [64]byte
}

// BytesPerEntry is the scratch for each link of a hub: its terms, and a candidate.
const BytesPerEntry = 8*membership.Slots + 8 + 88

// Needs implements engine.Kernel.
func (f *fit) Needs() engine.Needs {
	return engine.Needs{Cells: cells, Totals: f.cells(), BytesPerThread: 4 * f.K, BytesPerEntry: BytesPerEntry}
}

// Worker implements engine.Kernel.
func (f *fit) Worker(longest int) engine.Update[row] {
	u := &updater{
		fit: f, at: make([]uint32, f.K), candidates: make([]candidate, 1, 1+min(membership.Slots*(longest+1), f.K)),
		terms: make([]term, 0, membership.Slots*longest), links: make([]mixedLink, 0, longest),
	}
	return u.update
}

func (u *updater) offer(k uint32) uint32 {
	at := uint32(len(u.candidates))
	u.at[k], u.candidates = at, u.candidates[:at+1]
	c := &u.candidates[at]
	*c = candidate{}
	if c.k, c.rate = k, u.rates[k]; c.rate.strength < 0 {
		c.rate.strength = 0
	}
	return at
}

func (u *updater) update(n *engine.Node[row], next *row, sums engine.Sums) bool {
	if n.Row.length == 0 || u.isSettled(n) {
		return false
	}
	degree, lnRates := u.listen(n)
	u.shareOut()
	change, expected := u.rewrite(n.Row, next)
	lnW := 0.0
	if w := float64(n.Row.popularity); u.variant == AMP {
		// Half a guarded Newton step on ln w, whose prior is Normal(0, 1), towards the degree x that the model expects.
		x := w * (expected + u.Background*(u.totals.At(popularity)-w))
		lnW = special.Ln(w)
		next.popularity = float32(w * special.Exp(0.5*(degree-x-lnW)/(degree+special.Above0(x-degree)+1)))
	}
	sums.Add(cellChange, change)
	next.likelihood, next.unrest = float32(lnRates/2+degree*lnW), calm
	if change > restless*degree {
		next.unrest = shifted
	} else if step := float64(next.popularity / n.Row.popularity); step > 1+2*restless || step < 1-2*restless {
		next.unrest = stirred
	}
	return true
}

// isSettled reports whether a node can skip a pass: its last update changed little, and at most a quarter of its
// neighbours have moved since.
func (u *updater) isSettled(n *engine.Node[row]) bool {
	if n.Row.unrest != calm || u.rates[n.Row.entries[0].k].strength < 0 {
		return false
	}
	moved := 0
	for _, j := range n.To {
		moved += int(n.Rows[j].unrest / shifted)
	}
	return 4*moved <= len(n.To)
}

// listen collects the candidates and the neighbours' messages, and returns Σ y and Σ y ln(z + ε), where
// z = Σ_k π_ik π_jk β_k. A message is the neighbour's row without what this very link put there:
//
//	e_k = y π_ik π_jk β_k / (z + ε)      p_jk = min(1, (max(0, n_jk − e_k) + 0.01 π_jk) / (max(0, n_j − Σ e_k) + 0.01))
func (u *updater) listen(n *engine.Node[row]) (degree, lnRates float64) {
	u.candidates = u.candidates[:1]
	perLink := 1 / float64(n.Row.total)
	for _, e := range n.Row.used() {
		c := &u.candidates[u.offer(e.k)]
		c.old, c.pull = float64(e.n), float64(e.n)*perLink*float64(c.rate.strength)
	}
	terms, links, at, eps := u.terms[:0], u.links[:0], u.at, u.Background
	y, product := 1.0, 1.0
	for i, j := range n.To {
		r, z := &n.Rows[j], 0.0
		if len(n.Weight) > 0 {
			y = float64(n.Weight[i])
		}
		if r.length == 1 { // p = 1
			place := at[r.entries[0].k]
			if place == 0 {
				place = u.offer(r.entries[0].k)
			}
			c := &u.candidates[place]
			c.pure, z = c.pure+y, c.pull
		} else {
			entries, total := r.used(), float64(r.total)
			for _, e := range entries {
				z += u.candidates[at[e.k]].pull * float64(e.n)
			}
			perTotal := 1 / total
			z *= perTotal
			echo := y / (z + eps)
			scale := perTotal / (special.Above0(total-echo*z) + leastLinks)
			least := float32(leastMessage / ((total + leastLinks) * scale)) // no smaller entry can reach leastMessage
			for _, e := range entries {
				if e.n < least {
					break
				}
				place := at[e.k]
				p := float64(e.n) * (special.Above0(total-echo*u.candidates[place].pull) + leastLinks) * scale
				if p < leastMessage {
					continue
				} else if p > 1 {
					p = 1
				}
				if place == 0 {
					place = u.offer(e.k)
				}
				u.candidates[place].a += y * p
				terms = append(terms, term{place, float32(p)})
			}
			links = append(links, mixedLink{uint32(len(terms)), float32(y)})
		}
		if degree += y; y != 1 {
			lnRates += y * special.Ln(z+eps)
		} else if product *= z + eps; product < 1e-200 || product > 1e200 {
			lnRates, product = lnRates+special.Ln(product), 1
		}
	}
	u.terms, u.links = terms, links
	return degree, lnRates + special.Ln(product)
}

// shareOut divides the links among the candidates, which begin at their votes a_k = Σ_j y p_jk. Each round is
//
//	a_k ← a_k / load_k                                      the non-links, in closed form
//	φ_jk = a_k p_jk β_k / (ε Σ_l a_l + Σ_l a_l p_jl β_l)    the share of link j that k explains
//	n_k = Σ_j y φ_jk
//	a_k ← n_k · logistic(−Σ_j y ln(1 − φ_jk) − n_k − price_k)    the gate, which the largest n_k skips
//
// Without the gate, pairs of stray links become memberships and surplus communities never die.
func (u *updater) shareOut() {
	all := u.candidates
	cs := all[1:]
	for i := range cs {
		if c := &cs[i]; c.rate.strength > 0 {
			c.a += c.pure
		} else {
			c.a = 0
		}
	}
	for round := 1; ; round++ {
		last := round == rounds || len(cs) == 1 // a lone candidate has the same n in every round
		back := 0.0
		for i := range cs {
			c := &cs[i]
			a := c.a / float64(c.rate.load)
			back, c.a = back+a, a*float64(c.rate.strength)
		}
		back = back*u.Background + 1e-300
		for i := range cs {
			c := &cs[i]
			if c.n, c.miss, c.ln = 0, 1, 0; c.pure > 0 {
				z := 1 / (back + c.a)
				if c.n = c.pure * c.a * z; c.pure == 1 {
					c.miss = back * z
				} else if !last {
					c.ln = c.pure * special.Ln(back*z)
				}
			}
		}
		lo := uint32(0)
		for _, link := range u.links {
			terms, y, z := u.terms[lo:link.end], float64(link.weight), back
			for _, t := range terms {
				z += all[t.candidate].a * float64(t.p)
			}
			z, lo = 1/z, link.end
			for _, t := range terms {
				c := &all[t.candidate]
				phi := c.a * float64(t.p) * z
				if c.n += y * phi; y == 1 {
					c.miss *= 1 - phi
				} else if !last {
					c.ln += y * special.Ln(special.Above0(1-phi))
				}
			}
		}
		if last {
			return
		}
		gate(cs)
	}
}

func gate(cs []candidate) {
	top := 0
	for i := range cs {
		if cs[i].n > cs[top].n {
			top = i
		}
	}
	for i := range cs {
		c := &cs[i]
		if c.a = c.n; i != top && c.n+c.ln < 700 {
			c.a /= 1 + c.miss*special.Exp(c.n+c.ln)*float64(c.rate.odds)
		}
	}
}

// rewrite steps the row, n_ik ← (1 − ρ) n_ik + ρ n_k, and keeps the largest entries. It returns the link ends that
// changed community, and Σ_k π_ik β_k (T_k − w_i π_ik(old)), the node's expected links in communities for w = 1.
func (u *updater) rewrite(old, next *row) (change, expected float64) {
	next.entries = [membership.Slots]entry{}
	kept := next.entries[:0]
	for i := range u.candidates[1:] {
		c := &u.candidates[i+1]
		e := entry{c.k, float32(u.step*c.n + (1-u.step)*c.old)}
		if e.n < leastEntry {
			continue
		}
		at := len(kept)
		if at < membership.Slots {
			kept = kept[:at+1]
		}
		for ; at > 0 && (kept[at-1].n < e.n || kept[at-1].n == e.n && kept[at-1].k > e.k); at-- {
			if at < membership.Slots {
				kept[at] = kept[at-1]
			}
		}
		if at < membership.Slots {
			kept[at] = e
		}
	}
	if len(kept) == 0 {
		kept = append(kept, entry{old.entries[0].k, leastLinks})
	}
	total, oldShare := 0.0, float64(old.popularity)/float64(old.total)
	for _, e := range kept {
		c, n := &u.candidates[u.at[e.k]], float64(e.n)
		total, change = total+n, change+special.Above0(n-c.old)
		expected += n * float64(c.rate.strength) * special.Above0(float64(c.rate.mass)-c.old*oldShare)
	}
	for i := range u.candidates[1:] {
		u.at[u.candidates[i+1].k] = 0
	}
	next.total, next.length = float32(total), uint16(len(kept))
	return change, expected / total
}
