package published

// This file has the posterior of a-MMSB, and its updates.

import (
	"math"
	"math/rand/v2"

	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/special"
)

// epsilon is the probability of a link between nodes that draw different communities. The value is the authors'.
const epsilon = 1e-30

// An assortative is the variational posterior of a-MMSB, or of aHDPR: Dirichlet(G_i) for a node's memberships, and
// Beta(λ_k) for a community's strength. The priors are α = 1/K and Beta(1, 1).
//
// A step moves every row, the untouched ones towards the prior. The update is lazy, so that it need not visit them:
// G_i = base + decay·excess_i, where base and decay carry what all rows share.
type assortative[T number] struct {
	*vectors[T]
	*graph
	prior, base  []T // α, or the stick weights b; and what G tends to
	excess       []T
	a, target    []T
	lambda       [][2]float64         // for y = 0 and 1
	scalars      []assortativeScalars // one, as a slice for the checkpoint
	pairs        [2]pairTerms[T]
	scratch      [4][]T
	stamps       []int // the step at which a node was last touched
	touched      []int
	isStructured bool // a pair keeps its exact posterior, and does not go on to the mean field
}

type assortativeScalars struct {
	decay     float64
	rest      float64 // b_{K+1}; 0 in a-MMSB
	steps     int
	k         int
	annealing bool
}

// pairTerms are what the pairs with one y share within a step.
type pairTerms[T number] struct {
	f, above, logRatio []T // f_k = exp(ψ(λ_ky) − ψ(Σλ_k)), f_k − f_ε, and ln(f_k/f_ε)
	fEpsilon           T
	both               []T // Σ s·both_k
}

func (m *assortative[T]) allocate(a *allocator, nodes, k int) {
	m.excess = denseRows[T](a, nodes, k)
	m.a = denseRows[T](a, nodes, k)
	m.target = denseRows[T](a, nodes, k)
	m.stamps = table[int](a, nodes)
	m.touched = table[int](a, nodes)[:0]
}

func newAssortative[T number](a *allocator, s *vectors[T], g *graph) (*assortative[T], error) {
	m := &assortative[T]{
		vectors: s, graph: g, prior: s.filled(1 / float64(s.k)), base: s.filled(1 / float64(s.k)),
		lambda: make([][2]float64, s.k), scalars: []assortativeScalars{{decay: 1, k: s.k, annealing: true}},
	}
	for y, fEpsilon := range [2]float64{1 - epsilon, epsilon} {
		p := &m.pairs[y]
		p.fEpsilon = T(fEpsilon)
		s.create(&p.f, &p.above, &p.logRatio, &p.both)
	}
	s.create(&m.scratch[0], &m.scratch[1], &m.scratch[2], &m.scratch[3])
	m.allocate(a, g.nodes(), s.width) // pruning lowers k, and leaves the width
	return m, a.err()
}

// posterior sets g to G of a node.
func (m *assortative[T]) posterior(g []T, node int) []T {
	m.Mix(g, 1, m.base, T(m.scalars[0].decay), m.row(m.excess, node))
	return g
}

// seed starts from labels, with G_i = α + (N − 1) m_i, or without any at random.
func (m *assortative[T]) seed(labels labeller, key uint64) {
	if labels == nil {
		m.randomise(keyed.Stream(key))
		return
	}
	for node := range m.nodes() {
		label := labels(node)
		shares := m.row(m.target, node)
		for k := range m.k {
			shares[k] = T(seeded(label, k, m.k))
		}
		m.Mix(m.row(m.excess, node), T(m.nodes()-1), shares, 0, m.ones)
	}
	links, others := m.pairSums(m.target)
	for k := range m.lambda {
		m.lambda[k] = [2]float64{1 + others[k], 1 + links[k]}
	}
}

// randomise draws G_ik ~ Gamma(s)/s with s = 100, as svinet does. At that shape the cube of a normal draw with mean
// 1 − 1/9s and variance 1/9s is as good (Wilson and Hilferty 1931).
func (m *assortative[T]) randomise(draws keyed.Stream) {
	random := rand.New(&draws)
	clear(m.base)
	for i := range m.excess {
		m.excess[i] = T(math.Pow(1-1.0/900+random.NormFloat64()/30, 3)) * m.ones[i%m.width]
	}
	for k := range m.lambda {
		m.lambda[k] = [2]float64{1, 1}
	}
}

// pairSums returns Σ m_ik m_jk over the links, and over the non-links: ((Σ_i m_ik)² − Σ_i m_ik²)/2 less the first.
func (m *assortative[T]) pairSums(shares []T) (links, others []float64) {
	all, squares, linked := m.newColumns(), m.newColumns(), m.newColumns()
	around := m.scratch[0]
	var ones []T
	for node := range m.nodes() {
		clear(around)
		later := m.after(node)
		for len(ones) < len(later) {
			ones = append(ones, 1)
		}
		m.AddRows(around, shares, later, ones[:len(later)])
		own := m.row(shares, node)
		all.add(own, m.ones)
		squares.add(own, own)
		linked.add(own, around)
	}
	links, others = linked.totals(), squares.totals()
	for k, sum := range all.totals() {
		others[k] = max(0, (sum*sum-others[k])/2-links[k])
	}
	return links, others
}

// beginStep sets the terms of the pairs from the strengths.
func (m *assortative[T]) beginStep() {
	m.scalars[0].steps++
	m.touched = m.touched[:0]
	for y := range m.pairs {
		p := &m.pairs[y]
		for _, v := range [][]T{p.f, p.above, p.logRatio, p.both} {
			clear(v)
		}
		for k, l := range m.lambda[:m.k] {
			lnF := special.Digamma(l[y]) - special.Digamma(l[0]+l[1])
			f := special.Exp(lnF)
			p.f[k] = T(f)
			p.above[k] = T(f - float64(p.fEpsilon))
			p.logRatio[k] = T(lnF - special.Ln(float64(p.fEpsilon)))
		}
	}
}

// touch makes a node part of this step, and returns its a and its target.
func (m *assortative[T]) touch(node int) (a, target []T) {
	a, target = m.row(m.a, node), m.row(m.target, node)
	if step := m.scalars[0].steps; m.stamps[node] != step {
		m.stamps[node] = step
		m.touched = append(m.touched, node)
		m.expect(a, m.posterior(m.scratch[0], node))
		clear(target)
	}
	return a, target
}

// structured sets the exact posterior of a pair's two draws, and returns its Z:
//
//	Z = f_ε + Σ_k a_ik a_jk (f_k − f_ε)      both_k = a_ik a_jk f_k / Z      φ_ik = both_k + a_ik (1 − a_jk) f_ε / Z
func (m *assortative[T]) structured(ai, aj []T, y int, phiI, phiJ, both []T) T {
	p := &m.pairs[y]
	m.Mul(both, ai, aj)
	z := p.fEpsilon + m.Dot(both, p.above)
	m.Mul(phiJ, both, p.above)
	m.Mix(phiI, 1/z, phiJ, p.fEpsilon/z, ai)
	m.Mix(phiJ, 1/z, phiJ, p.fEpsilon/z, aj)
	m.Mul(both, both, p.f)
	m.Scale(both, 1/z, 0)
	return z
}

// The mean field of a pair has settled when the mean change of each φ is this small. Both limits are svinet's.
const (
	meanFieldChange = 1e-5
	meanFieldRounds = 50
)

// meanField goes on from there as the paper does: φ_ik ∝ a_ik exp(φ_jk ln(f_k/f_ε)) at each end in turn, until both settle.
func (m *assortative[T]) meanField(ai, aj []T, y int, phiI, phiJ, both []T) {
	update := func(phi, a, other []T) (settled bool) {
		m.Mul(both, other, m.pairs[y].logRatio)
		m.Exp(both, -max(0, m.Max(both)))
		m.Mul(both, both, a)
		m.Scale(both, 1/m.sum(both), 0)
		change := m.Distance(both, phi)
		copy(phi, both)
		return change/T(m.k) < meanFieldChange
	}
	for range meanFieldRounds {
		first := update(phiI, ai, phiJ)
		second := update(phiJ, aj, phiI)
		if first && second {
			break
		}
	}
	m.Mul(both, phiI, phiJ)
}

// visit adds a pair to the targets, with a scale.
func (m *assortative[T]) visit(i, j, y int, scale float64) {
	ai, targetI := m.touch(i)
	aj, targetJ := m.touch(j)
	phiI, phiJ, both := m.scratch[1], m.scratch[2], m.scratch[3]
	m.structured(ai, aj, y, phiI, phiJ, both)
	if !m.isStructured {
		m.meanField(ai, aj, y, phiI, phiJ, both)
	}
	m.add(targetI, T(scale), phiI)
	m.add(targetJ, T(scale), phiJ)
	m.add(m.pairs[y].both, T(scale), both)
}

// leastDecay is where the decay is multiplied into the rows, before the excess outgrows a float32's precision.
const leastDecay = 1e-6

// stepRows steps every G_i towards α + its target.
func (m *assortative[T]) stepRows(step float64) {
	s := &m.scalars[0]
	m.Mix(m.base, T(1-step), m.base, T(step), m.prior)
	s.decay *= 1 - step
	if s.decay < leastDecay {
		m.Mix(m.excess, T(s.decay), m.excess, 0, m.excess)
		s.decay = 1
	}
	for _, node := range m.touched {
		m.add(m.row(m.excess, node), T(step/s.decay), m.row(m.target, node))
	}
}

// endStep steps the rows and the strengths, whose target is λ̂_ky = 1 + Σ s·both_k.
func (m *assortative[T]) endStep(rows, strengths float64) {
	m.stepRows(rows)
	for y, p := range m.pairs {
		for k := range m.k {
			m.lambda[k][y] += strengths * (1 + float64(p.both[k]) - m.lambda[k][y])
		}
	}
}

func (m *assortative[T]) strength(k int) float64 {
	return m.lambda[k][1] / (m.lambda[k][0] + m.lambda[k][1])
}

// probabilities returns P_ij = ε + Σ_k π_ik π_jk β_k as things stand.
func (m *assortative[T]) probabilities() func(a, b int) float64 {
	strengths := m.vector()
	for k := range m.k {
		strengths[k] = T(m.strength(k))
	}
	return func(a, b int) float64 {
		x, y := m.posterior(m.scratch[0], a), m.posterior(m.scratch[1], b)
		scale := float64(m.sum(x)) * float64(m.sum(y))
		m.Mul(x, x, y)
		return epsilon + float64(m.Dot(x, strengths))/scale
	}
}

func (m *assortative[T]) shares(node int, to []float64) { m.widen(to, m.posterior(m.scratch[0], node)) }
