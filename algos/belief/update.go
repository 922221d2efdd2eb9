package belief

// This file has one node's update, and the recovery of the messages on its links.

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/special"
)

// The cells of a pass's sums.
const (
	cellEvidence  = iota
	cellSlope     // ∂/∂θ of Σ ln Z_ij
	cellCurvature // −∂²/∂θ² of the same
	cells
)

const (
	// leastExcess is the least excess that is worth a slot.
	leastExcess = 1e-3
	// leastRest keeps every group possible for every node.
	leastRest = 1e-9
)

// A candidate is a group that the node's row or a neighbour's names.
type candidate struct {
	group uint32
	ln    float64 // Σ_j ln F_j(k), less the same for a group that nobody names
}

// A term is one group's part in the two messages of a link. All are ratios to π.
type term struct {
	place      uint32 // among the candidates
	share      float64
	own, other float64 // the marginals of the node and of its neighbour
	from, to   float64 // the messages from the node and to it
}

// An updater is one thread's scratch.
type updater struct {
	*propagation
	at         []uint32 // the place of each group among the candidates, plus 1
	candidates []candidate
	own        []term // the first is for all groups that neither end names
	terms      []term
	_          [64]byte // so that two threads share no cache line
}

// Needs returns the memory of a pass over k groups.
func Needs(k int) engine.Needs {
	perGroup := flat.Size[uint32]() + flat.Size[candidate]() // in an updater
	return engine.Needs{Cells: cells, Totals: 1 + k, BytesPerThread: perGroup * k}
}

// Needs implements engine.Kernel.
func (p *propagation) Needs() engine.Needs { return Needs(p.groups.Len()) }

// Anonymous implements engine.Anonymous.
func (p *propagation) Anonymous() {}

// Worker implements engine.Kernel.
func (p *propagation) Worker(int) engine.Update[row] {
	k := p.groups.Len()
	return (&updater{propagation: p, at: make([]uint32, k), candidates: make([]candidate, 0, k)}).update
}

// update sets a node's marginal from the messages b_j to it, which are ratios to π:
//
//	ψ_k = π_k exp(−d θ crowding_k) Π_j F_j(k) / Z_i,    F_j(k) = 1 − θ + θ b_jk
//
// The evidence is Σ_i ln Z_i − Σ_links ln Z_ij, where Z_ij = 1 − θ + θ Σ_k π_k a_k b_k for the message a the other way.
func (u *updater) update(n *engine.Node[row], next *row, sums engine.Sums) bool {
	if n.Row.degree == 0 {
		return false
	}
	u.begin(n.Row)
	var lnUnnamed, lnLinks, slope, curvature, feedback float64
	for i := range n.To {
		terms := u.pair(n.Neighbour(i))
		agreement := u.recoverMessages(terms)
		unnamed := 1 - u.inside + u.inside*terms[0].to
		for _, t := range terms[1:] {
			u.candidates[t.place].ln += special.Ln((1 - u.inside + u.inside*t.to) / unnamed)
		}
		z := 1 + u.inside*(agreement-1)
		feedback += u.feedback(terms, z)
		lnUnnamed += special.Ln(unnamed)
		lnLinks += special.Ln(z)
		slope += (agreement - 1) / z
		curvature += (agreement - 1) / z * (agreement - 1) / z
	}
	lnZ := u.rewrite(next, min(1, overRelaxation/(1+feedback)))
	sums.AddTimes(cellEvidence, lnZ+lnUnnamed-lnLinks/2, n.Copies)
	sums.AddTimes(cellSlope, slope, n.Copies)
	sums.AddTimes(cellCurvature, curvature, n.Copies)
	return true
}

// begin makes candidates and terms of a node's own entries.
func (u *updater) begin(own *row) {
	u.candidates = u.candidates[:0]
	u.own = append(u.own[:0], term{share: 1, own: float64(own.rest)})
	for _, e := range own.used() {
		g := u.groups.At(e.group)
		u.own = append(u.own, term{place: u.place(e.group), share: g.share, own: own.ratio(e, g)})
		u.own[0].share -= g.share
	}
}

func (u *updater) place(k uint32) uint32 {
	if u.at[k] == 0 {
		u.candidates = append(u.candidates, candidate{group: k})
		u.at[k] = uint32(len(u.candidates))
	}
	return u.at[k] - 1
}

// pair returns the terms of the link to a neighbour.
func (u *updater) pair(other *row) []term {
	terms := append(u.terms[:0], u.own...)
	for i := range terms {
		terms[i].other = float64(other.rest)
	}
	for _, e := range other.used() {
		g := u.groups.At(e.group)
		place := u.place(e.group)
		ratio := other.ratio(e, g)
		if int(place) < len(u.own)-1 {
			terms[1+place].other = ratio
			continue
		}
		terms = append(terms, term{place: place, share: g.share, own: terms[0].own, other: ratio})
		terms[0].share -= g.share
	}
	terms[0].share = special.Above0(terms[0].share)
	u.terms = terms
	return terms
}

// recoveries is how often the messages of a link are solved for. The first time takes Z_ij from the marginals.
const recoveries = 2

// recoverMessages finds the two messages of a link, and returns Σ_k π_k a_k b_k. Each end's marginal is its own message
// times the factor of the other's (Welling and Teh 2001). With both messages scaled by 1/√Z_ij, and c = (1 − θ)/√Z_ij,
//
//	ψ_ik/π_k = a_k (c + θ b_k),    ψ_jk/π_k = b_k (c + θ a_k),
//
// which for a given Z_ij is a quadratic in each a_k.
func (u *updater) recoverMessages(terms []term) (agreement float64) {
	inside := u.inside
	for i := range terms {
		agreement += terms[i].share * terms[i].own * terms[i].other
	}
	var sumFrom, sumTo float64
	for range recoveries {
		c := (1 - inside) / math.Sqrt(1-inside+inside*agreement)
		lean := inside / c
		sumFrom, sumTo, agreement = 0, 0, 0
		for i := range terms {
			t := &terms[i]
			p := c - lean*(t.own-t.other)
			t.from = (math.Sqrt(p*p+4*inside*t.own) - p) / (2 * inside)
			t.to = t.other / (c + inside*t.from)
			sumFrom += t.share * t.from
			sumTo += t.share * t.to
			agreement += t.share * t.from * t.to
		}
		agreement /= sumFrom * sumTo
	}
	sumFrom, sumTo = 1/sumFrom, 1/sumTo
	for i := range terms {
		terms[i].from *= sumFrom
		terms[i].to *= sumTo
	}
	return agreement
}

// feedback returns ρ²/(1 − ρ²), for the correlation ρ of a link's two ends. By so much does a change in the node's
// marginal come back to it, with the other sign, through the recovered message.
func (u *updater) feedback(terms []term, z float64) float64 {
	inside, outside := u.inside/z, (1-u.inside)/z
	covariance := inside * terms[0].share * terms[0].from * terms[0].to
	ownVariance, otherVariance := 1.0, 1.0
	for _, t := range terms[1:] {
		a, b := t.share*t.from, t.share*t.to
		same := inside * a * t.to
		own, other := same+outside*a, same+outside*b
		covariance += same + outside*a*b - own*other
		ownVariance -= own * own
		otherVariance -= other * other
	}
	square := min(covariance*covariance/(ownVariance*otherVariance+leastRest), u.inside*u.inside)
	return square / (1 - square)
}

// overRelaxation lengthens the step that would just cancel the feedback. From about 1.2 on, two linked nodes of one
// wave begin to swing.
const overRelaxation = 1.1

// rewrite moves ln ψ a step towards its new value, and keeps the likeliest candidates in the row.
// It returns ln Z_i less the part of the groups that nobody names.
func (u *updater) rewrite(next *row, step float64) (lnZ float64) {
	pressure := float64(next.degree) * u.inside
	for i := range u.candidates {
		c := &u.candidates[i]
		c.ln -= pressure * u.groups.At(c.group).crowding
		u.at[c.group] = 0
	}
	lnZ = u.lnSum()
	for i := range u.candidates {
		u.candidates[i].ln *= step
	}
	for _, t := range u.own[1:] {
		u.candidates[t.place].ln += (1 - step) * special.Ln(t.own/u.own[0].own)
	}
	lnSum := u.lnSum()
	var room [slots]model.Share[float64]
	kept := room[:0]
	for _, c := range u.candidates {
		kept = model.Insert(kept, model.Share[float64]{Community: c.group, Weight: u.groups.At(c.group).share * special.Exp(c.ln-lnSum)})
	}
	u.store(next, kept)
	return lnZ
}

// lnSum returns ln Σ_k π_k e^ln_k, where ln_k is 0 for a group that is no candidate.
func (u *updater) lnSum() float64 {
	most, unnamed := math.Inf(-1), 1.0
	for _, c := range u.candidates {
		most = max(most, c.ln)
		unnamed -= u.groups.At(c.group).share
	}
	if unnamed < leastRest {
		unnamed = 0
	} else {
		most = max(most, 0)
	}
	sum := unnamed * special.Exp(-most)
	for _, c := range u.candidates {
		sum += u.groups.At(c.group).share * special.Exp(c.ln-most)
	}
	return most + special.Ln(sum)
}

// store writes the likeliest marginals. Those that it leaves out share the rest in proportion to π.
func (u *updater) store(next *row, kept []model.Share[float64]) {
	left, leftShare := 1.0, 1.0
	n := 0
	for ; n < len(kept); n++ {
		share := u.groups.At(kept[n].Community).share
		psi := kept[n].Weight
		if n > 0 && (psi < leastExcess || share > leftShare-leastRest) {
			break
		}
		left -= psi
		leftShare -= share
	}
	rest := max(left/max(leftShare, leastRest), leastRest)
	next.rest = float32(rest)
	next.length = uint32(n)
	next.entries = [slots]entry{}
	for i, s := range kept[:n] {
		next.entries[i] = entry{s.Community, float32(s.Weight - rest*u.groups.At(s.Community).share)}
	}
}
