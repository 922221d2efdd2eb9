package mmsb

// This file has the second half of an update: how a node's links are shared among its candidates.

import (
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/special"
)

// rounds returns 3, where the shares have all but settled. A large graph makes too few passes to win back a share that
// the prior has taken, and predicts links better with 2.
func (f *fit) rounds() int { return 3 - flat.Count(f.isLarge()) }

// shareOut divides the links among the candidates, which begin at their votes a_k = Σ_j y p_jk. Each round is
//
//	a_k ← a_k / load_k                                      the non-links, in closed form
//	φ_jk = a_k p_jk β_k / (ε Σ_l a_l + Σ_l a_l p_jl β_l)    the share of link j that k explains
//	n_k = Σ_j y φ_jk
//	a_k ← n_k · logistic(−Σ_j y ln(1 − φ_jk) − n_k − price_k)    the sparsity prior, which the largest n_k skips
//
// The prior is a spike and slab: the logistic is the chance that k is needed at all, given the likelihood that is lost
// without it. Without it, pairs of stray links become memberships and surplus communities never die. The papers'
// exp ψ(n + 1/K) cannot take its place, since that is about e^−K at n = 0 and no node would ever join a community.
func (u *updater) shareOut() {
	all, live := u.candidates, u.live
	n := 0
	for i := range all {
		c := &all[i]
		if c.rate.strength <= 0 {
			c.a, c.rate.strength = 0, 0
		}
		live[n] = uint32(i)
		n += flat.Count(c.a > 0)
	}
	u.live = live[:n]
	for round := 1; ; round++ {
		last := round == u.rounds() || len(u.live) <= 1 // a lone candidate has the same n in every round
		back := u.sharePure(last)
		u.shareMixed(back, last)
		if last {
			return
		}
		top := u.top()
		if round == 1 {
			u.dropStrays(top, back)
		}
		u.applyPrior(top)
	}
}

// sharePure turns each a_k into a_k β_k / load_k, shares out the links to neighbours that have one community,
// and returns the background's term ε Σ_l a_l.
func (u *updater) sharePure(last bool) (back float64) {
	all := u.candidates
	for _, place := range u.live {
		c := &all[place]
		a := c.a / float64(c.rate.load)
		back += a
		c.a = a * float64(c.rate.strength)
	}
	back = back*u.Background + 1e-300 // so that no φ is 0/0
	for _, place := range u.live {
		c := &all[place]
		z := 1 / (back + c.a)
		c.n = c.pure * c.a * z
		c.miss, c.ln = 1, 0
		if c.pure > 0 && !last {
			c.ln = c.pure * special.Ln(back*z)
		}
	}
	return back
}

// shareMixed shares out the other links.
func (u *updater) shareMixed(back float64, last bool) {
	all, links := u.candidates, u.links
	for i := range links {
		links[i].z = back
	}
	for _, t := range u.terms {
		links[t.link].z += all[t.place].a * float64(t.p)
	}
	for _, t := range u.terms {
		c, l := &all[t.place], &links[t.link]
		phi := c.a * float64(t.p) / l.z
		if l.weight == 1 {
			c.n += phi
			c.miss *= 1 - phi
			continue
		}
		c.n += l.weight * phi
		if !last {
			c.ln += l.weight * special.Ln(special.Above0(1-phi))
		}
	}
}

// top returns the place of the first candidate with the largest share.
func (u *updater) top() (top uint32) {
	most := -1.0
	for _, place := range u.live {
		if n := u.candidates[place].n; n > most {
			top, most = place, n
		}
	}
	return top
}

// dropStrays takes out the candidates that the prior would starve in the end. Where the links that name k weigh no
// more than one, a round multiplies a_k by at most β_k / (load_k · ε Σ_l a_l · e^price_k), so if that is under 1 its
// only fixed point is 0. The rounds get there slowly, and would leave every stray link as an entry in its node's row.
func (u *updater) dropStrays(top uint32, back float64) {
	all, live := u.candidates, u.live
	kept := 0
	for _, place := range live {
		c := &all[place]
		stays := flat.Count(place == top) | flat.Count(c.links > 1) |
			flat.Count(float64(c.rate.strength) >= float64(c.rate.odds)*float64(c.rate.load)*back)
		c.n *= float64(stays)
		c.a = 0
		live[kept] = place
		kept += stays
	}
	u.live = live[:kept]
	if kept == len(live) {
		return
	}
	kept = 0
	for _, t := range u.terms {
		u.terms[kept] = t
		kept += flat.Count(all[t.place].n > 0)
	}
	u.terms = u.terms[:kept]
}

// applyPrior sets each a_k from n_k. The product of the 1 − φ is kept as it is for links of weight 1, which spares their logarithms.
func (u *updater) applyPrior(top uint32) {
	const certain = 700 // e to more overflows, and the logistic is then 1
	all := u.candidates
	for _, place := range u.live {
		c := &all[place]
		c.a = c.n
		if place != top && c.n+c.ln < certain {
			c.a /= 1 + c.miss*special.Exp(c.n+c.ln)*float64(c.rate.odds)
		}
	}
}
