package published

import (
	"math"
	"math/rand/v2"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/special"
)

// epsilon is the probability of a link between nodes that draw different communities.
const epsilon = 1e-30

// An assortative is the posterior of a-MMSB, or of aHDPR.
//
// A step moves every row, the untouched ones towards the prior. So that it need not visit them,
// G_i = base + decay·excess_i, where base and decay carry what all rows share.
type assortative[T number] struct {
	*space[T]
	*graph
	run          *run
	prior, base  []T // α, or the stick weights b; and what G tends to
	excess       []T
	a, target    []T
	lambda       [][2]float64 // the Beta posterior of each strength, for y = 0 and 1
	scalars      []assortativeScalars
	pairs        [2]pairTerms[T]
	scratch      [4][]T
	stamps       []int // the step at which a node was last touched
	touched      []int
	isStructured bool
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

func newAssortative[T number](r *run, s *space[T], g *graph) *assortative[T] {
	n := g.nodes() * s.width
	m := &assortative[T]{
		space: s, graph: g, run: r, prior: s.filled(1 / float64(s.k)), base: s.filled(1 / float64(s.k)),
		excess: table[T](r, n), a: table[T](r, n), target: table[T](r, n), stamps: table[int](r, g.nodes()),
		lambda: make([][2]float64, s.k), scalars: []assortativeScalars{{decay: 1, k: s.k, annealing: true}},
	}
	for y := range m.pairs {
		m.pairs[y] = pairTerms[T]{s.vector(), s.vector(), s.vector(), T([]float64{1 - epsilon, epsilon}[y]), s.vector()}
	}
	for i := range m.scratch {
		m.scratch[i] = s.vector()
	}
	return m
}

func (m *assortative[T]) parts() []engine.Part {
	return []engine.Part{engine.Table(m.prior), engine.Table(m.base), engine.Table(m.excess), engine.Table(m.lambda), engine.Table(m.scalars)}
}

// posterior sets g to G of a node.
func (m *assortative[T]) posterior(g []T, node int) []T {
	m.Mix(g, 1, m.base, T(m.scalars[0].decay), m.row(m.excess, node))
	return g
}

// seed starts from labels, with G_i = α + (N − 1) m_i, or without any from G_ik ~ Gamma(100)/100.
func (m *assortative[T]) seed(labels []uint32, key uint64) {
	if labels == nil {
		draws := keyed.Stream(key)
		random := rand.New(&draws)
		clear(m.base)
		for i := range m.excess { // the cube of a normal draw, as Wilson and Hilferty found, is as good at this shape
			m.excess[i] = T(math.Pow(1-1.0/900+random.NormFloat64()/30, 3)) * m.ones[i%m.width]
		}
		for k := range m.lambda {
			m.lambda[k] = [2]float64{1, 1}
		}
		return
	}
	for node, label := range labels {
		for k := range m.k {
			m.row(m.target, node)[k] = T(seeded(label, k, m.k))
		}
		m.Mix(m.row(m.excess, node), T(m.nodes()-1), m.row(m.target, node), 0, m.ones)
	}
	links, others := m.pairSums(m.target)
	for k := range m.lambda {
		m.lambda[k] = [2]float64{1 + others[k], 1 + links[k]}
	}
}

// pairSums returns Σ m_ik m_jk over the links, and over the non-links.
func (m *assortative[T]) pairSums(shares []T) (links, others []float64) {
	all, squares, linked, around := m.newColumns(), m.newColumns(), m.newColumns(), m.scratch[0]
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
			p.f[k], p.above[k], p.logRatio[k] = T(f), T(f-float64(p.fEpsilon)), T(lnF-special.Ln(float64(p.fEpsilon)))
		}
	}
}

// touch makes a node part of this step, and returns its a and its target.
func (m *assortative[T]) touch(node int) (a, target []T) {
	a, target = m.row(m.a, node), m.row(m.target, node)
	if step := m.scalars[0].steps; m.stamps[node] != step {
		m.stamps[node], m.touched = step, append(m.touched, node)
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

// meanField goes on from there as the paper does: φ_ik ∝ a_ik exp(φ_jk ln(f_k/f_ε)) at each end in turn, until both settle.
func (m *assortative[T]) meanField(ai, aj []T, y int, phiI, phiJ, both []T) {
	update := func(phi, a, other []T) T {
		m.Mul(both, other, m.pairs[y].logRatio)
		m.Exp(both, -max(0, m.Max(both)))
		m.Mul(both, both, a)
		m.Scale(both, 1/m.sum(both), 0)
		change := m.Distance(both, phi)
		copy(phi, both)
		return change / T(m.k)
	}
	for range 50 {
		if first, second := update(phiI, ai, phiJ), update(phiJ, aj, phiI); first < 1e-5 && second < 1e-5 {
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
	if m.structured(ai, aj, y, phiI, phiJ, both); !m.isStructured {
		m.meanField(ai, aj, y, phiI, phiJ, both)
	}
	m.add(targetI, T(scale), phiI)
	m.add(targetJ, T(scale), phiJ)
	m.add(m.pairs[y].both, T(scale), both)
}

// stepRows steps every G_i towards α + its target.
func (m *assortative[T]) stepRows(step float64) {
	s := &m.scalars[0]
	m.Mix(m.base, T(1-step), m.base, T(step), m.prior)
	if s.decay *= 1 - step; s.decay < 1e-6 {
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

// AMMSB fits a-MMSB by stochastic variational inference (Gopalan and others 2012; Gopalan and Blei 2013).
func AMMSB(p *model.Problem) (*model.Result, error) { return fitAssortative(p, false) }

// AHDPR fits aHDPR, with its sticks and pruning moves (Kim, Gopalan, Blei and Sudderth 2013).
func AHDPR(p *model.Problem) (*model.Result, error) { return fitAssortative(p, true) }

func beginAssortative(p *model.Problem, sticks bool) (*assortative[float32], *monitor, error) {
	r, err := begin(p, usualStart)
	if err != nil {
		return nil, nil, err
	}
	m := newAssortative(r, fast(r.K), r.graph)
	if r.failed != nil {
		return nil, nil, r.failed
	} else if sticks {
		m.useSticks()
	}
	if r.saved == nil {
		m.seed(r.labels, p.Engine.Key())
	}
	watch, err := newMonitor(r)
	return m, watch, err
}

func fitAssortative(p *model.Problem, sticks bool) (*model.Result, error) {
	m, watch, err := beginAssortative(p, sticks)
	if err != nil {
		return nil, err
	}
	r := m.run
	rows := r.schedule(schedule{1024, 0.5})
	err = r.iterate(p.PassesOr(usualPasses), append(m.parts(), engine.Table(watch.state)), func(n int) (float64, bool) {
		m.shrinkTo(m.scalars[0].k) // as a checkpoint left it
		switch {
		case p.Sampler != "link":
			m.samplePass(p.Sampler, keyed.Stream(p.Engine.Key()), rows)
		case p.Tau == 0 && p.Kappa == 0:
			m.linkPass(1)
		default:
			m.linkPass(rows.step(n))
		}
		if sticks {
			if m.solveSticks(); n > 1 {
				m.prune()
			}
		}
		objective, stop := watch.watch(m.probabilities())
		if s := &m.scalars[0]; p.Sampler == "link" && s.annealing && (stop || n == annealingPasses) {
			s.annealing, stop, watch.state[0] = false, false, monitorState{}
		}
		return objective, stop
	})
	if err != nil {
		return nil, err
	}
	m.shrinkTo(m.scalars[0].k)
	r.K = m.k
	result := r.result(m.shares, byLinks)
	result.Form, result.Background = membership.FormRate, epsilon
	result.Strength = func(k uint32) float32 { return float32(m.strength(int(k))) }
	return result, nil
}
