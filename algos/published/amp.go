package published

// This file has AMP.

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/special"
)

// A popular is the posterior of AMP. A pair links with probability logistic(θ_i + θ_j + B_k) if both draw k, and
// logistic(θ_i + θ_j) otherwise. The posteriors of θ_i and B_k are normal, with means t_i and μ_k and fixed variances.
type popular[T number] struct {
	*assortative[T] // for its rows
	t               []float64
	mu, h, above    []T // μ, h = E[exp B] = exp(μ + ⅛), and h − 1
	slope, curve    []T // Σ s·both (y − c h), and Σ s·both·max(y, c h)
}

// The variances are those of sviamp, the authors' program. The prior variance of a strength is 1.
const (
	popularityPrior    = 10 * 10
	popularityVariance = 0.1 * 0.1
	strengthVariance   = 0.5 * 0.5
)

const (
	// ampBatches is the number of steps in a pass, and about the number of non-links that a node samples.
	ampBatches = 100
	// pairRounds of the bound's own parameter c bring it close to its optimum.
	pairRounds = 2
	// damping is the most of a Newton step that a strength takes, since all strengths step at once.
	damping = 0.1
	// leastZ keeps a normaliser above 0 when all its terms underflow.
	leastZ = 1e-30
)

// ampSteps is kithdb's own, and counts passes. With the authors' τ of 65,536 the rows hardly move.
var ampSteps = schedule{1, 0.5}

func (m *popular[T]) allocate(a *allocator, nodes int) { m.t = table[float64](a, nodes) }

// newPopular starts from μ = 0 and t_i = ln((d_i + ½)/√(2M)), which gives each node about its degree.
func newPopular[T number](a *allocator, rows *assortative[T]) (*popular[T], error) {
	m := &popular[T]{assortative: rows}
	m.create(&m.mu, &m.h, &m.above, &m.slope, &m.curve)
	m.allocate(a, rows.nodes())
	for node := range m.t {
		m.t[node] = math.Log((float64(len(m.of(node))) + 0.5) / math.Sqrt(float64(len(m.to))))
	}
	return m, a.err()
}

func (m *popular[T]) setStrengths() {
	for k, mu := range m.mu[:m.k] {
		m.h[k] = T(math.Exp(float64(mu) + strengthVariance/2))
		m.above[k] = m.h[k] - 1
	}
	clear(m.slope)
	clear(m.curve)
}

// A pairBound is where the bound of one pair stands.
type pairBound struct{ r, c, z, h float64 }

// pair makes rounds of the structured update with f_k = exp(y μ_k − c (h_k − 1)) and f_ε = 1, where
//
//	R = exp(t_i + t_j + 0.01)      H = 1 + Σ_k both_k (h_k − 1)      c = R/(1 + RH)
//
// It leaves a_i·a_j in product and Z·both in weighted. The c that it returns is that of the last round.
func (m *popular[T]) pair(i, j, y, rounds int, product, weighted []T) (b pairBound) {
	m.Mul(product, m.row(m.a, i), m.row(m.a, j))
	apart := special.Above0(1 - float64(m.sum(product)))
	b.r = special.Exp(m.t[i] + m.t[j] + popularityVariance)
	b.h = 1 + float64(m.Dot(product, m.above))
	for range rounds {
		b.c = b.r / (1 + b.r*b.h)
		m.Mix(weighted, T(y), m.mu, T(-b.c), m.above)
		m.Exp(weighted, 0)
		m.Mul(weighted, weighted, product)
		b.z = apart + float64(m.sum(weighted)) + leastZ
		b.h = 1 + float64(m.Dot(weighted, m.above))/b.z
	}
	return b
}

// A nodeTarget is the gradient of the bound in one node's t, and a bound on its curvature.
type nodeTarget struct{ slope, curve float64 }

// visit adds a pair to the targets of node i and to those of the strengths.
func (m *popular[T]) visit(i, j, y int, scale float64, own *nodeTarget) {
	product, weighted, rates := m.scratch[1], m.scratch[2], m.scratch[3]
	target := m.row(m.target, i)
	b := m.pair(i, j, y, pairRounds, product, weighted)
	c := b.r / (1 + b.r*b.h)
	s := T(scale / b.z)
	m.Mix(product, 1, weighted, -1, product) // Z φ_i = Z·both + a_i − a_i a_j
	m.add(target, s, product)
	m.add(target, s, m.row(m.a, i))
	own.slope += scale * (float64(y) - c*b.h)
	own.curve += scale * max(float64(y), c*b.h)
	m.Mix(rates, T(y), m.ones, T(-c), m.h)
	m.MulAdd(m.slope, s, weighted, rates)
	copy(rates, m.h)
	m.Scale(rates, T(c), T(y))
	m.MulAdd(m.curve, s, weighted, rates)
}

// pass takes the nodes in random order, a batch at a time, each with all its links and its non-links to one residue.
// Only the nodes of the batch change.
func (m *popular[T]) pass(draws keyed.Stream, step float64, cancelled func() bool) {
	n := m.nodes()
	order := rand.New(&draws).Perm(n)
	targets := make([]nodeTarget, max(1, n/ampBatches))
	modulus := (n + ampBatches - 1) / ampBatches
	for node := range n {
		m.expect(m.row(m.a, node), m.posterior(m.scratch[0], node))
	}
	for batch := range slices.Chunk(order, len(targets)) {
		if cancelled() {
			return
		}
		m.setStrengths()
		for at, node := range batch {
			targets[at] = nodeTarget{-m.t[node] / popularityPrior, 1.0 / popularityPrior}
			visit := func(i, j, y int, scale float64) { m.visit(i, j, y, scale, &targets[at]) }
			clear(m.row(m.target, node))
			m.eachLink(node, 1, visit)
			m.eachNonLink(node, draws.Below(modulus), modulus, float64(modulus), visit)
		}
		for at, node := range batch {
			m.stepNode(node, targets[at], step)
		}
		m.stepStrengths(float64(n) / float64(2*len(batch)))
	}
}

// stepNode steps a row towards its target, and takes a gradient step in t that the curvature bounds.
func (m *popular[T]) stepNode(node int, own nodeTarget, step float64) {
	excess := m.row(m.excess, node)
	m.Mix(excess, T(1-step), excess, T(step), m.row(m.target, node))
	m.Scale(excess, 1, 0)
	m.expect(m.row(m.a, node), m.posterior(m.scratch[0], node))
	m.t[node] += min(step, 1/own.curve) * own.slope
}

// stepStrengths does the same for μ ≥ 0, from a batch whose sums stand for scale times as much.
func (m *popular[T]) stepStrengths(scale float64) {
	m.scalars[0].steps++
	step := strengthSteps.step(m.scalars[0].steps)
	for k, mu := range m.mu[:m.k] {
		slope := scale*float64(m.slope[k]) - float64(mu)
		curve := 1 + scale*float64(m.curve[k])
		m.mu[k] = max(0, mu+T(min(step, damping/curve)*slope))
	}
}

// negligible is a chance of a shared community that is not worth an exponential.
const negligible = 1e-9

// probability is the mean of the logistic under the two nodes' memberships.
func (m *popular[T]) probability(a, b int) float64 {
	x, y := m.posterior(m.scratch[0], a), m.posterior(m.scratch[1], b)
	scale := 1 / (float64(m.sum(x)) * float64(m.sum(y)))
	both := m.t[a] + m.t[b]
	apart := special.Logistic(both)
	p := apart
	for k, mu := range m.mu[:m.k] {
		if share := float64(x[k]) * float64(y[k]) * scale; share > negligible {
			p += share * (special.Logistic(both+float64(mu)) - apart)
		}
	}
	return p
}

// AMP fits a-MMSB with node popularities and the logit link (Gopalan, Wang and Blei 2013). Like its authors it
// starts from a-MMSB, because from random rows the strengths stay at 0.
func AMP(p *model.Problem) (*model.Result, error) {
	r, err := beginAssortative(p, false)
	if err != nil {
		return nil, err
	}
	m, err := newPopular(r.memory, r.posterior)
	if err != nil {
		return nil, err
	}
	for n := 1; n <= usualPasses && r.saved == nil; n++ {
		m.scalars[0].annealing = n <= annealingPasses
		m.linkPass(1)
		if err := p.Engine.Report("passes", int64(n), usualPasses); err != nil {
			return nil, err
		}
	}
	m.scalars[0].steps = 0
	steps := r.schedule(ampSteps)
	parts := append(r.parts(), engine.Table(m.t), engine.Table(m.mu))
	err = r.iterate(p.PassesOr(usualPasses), parts, func(n int) (float64, bool) {
		m.pass(keyed.Stream(p.Engine.Key()), steps.step(n), r.cancelled)
		return r.monitor.check(m.probability)
	})
	return m.result(r.run), err
}

func (m *popular[T]) result(r *run) *model.Result {
	result := r.result(m.shares, byLinks)
	result.Form = model.FormLogit
	result.Background = 1
	result.Strength = func(k uint32) float32 { return float32(math.Expm1(float64(m.mu[k]))) }
	result.Rows.Edit(func(node uint32, row *model.Row) {
		row.Out = float32(math.Exp(m.t[node]))
		row.In = row.Out
	})
	return result
}
