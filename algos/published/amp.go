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

// A popular is the posterior of AMP. A pair links with probability logistic(θ_i + θ_j + B_k) if both draw k, and
// logistic(θ_i + θ_j) otherwise. The posteriors of θ_i and B_k are Normal(t_i, 0.1²) and Normal(μ_k, 0.5²).
type popular[T number] struct {
	*assortative[T] // for its rows
	t               []float64
	mu, h, above    []T // μ, h = exp(μ + ⅛), and h − 1
	slope, curve    []T // Σ s·both (y − c h), and Σ s·both·max(y, c h)
}

func newPopular[T number](rows *assortative[T]) *popular[T] {
	m := &popular[T]{
		assortative: rows, t: table[float64](rows.run, rows.nodes()),
		mu: rows.vector(), h: rows.vector(), above: rows.vector(), slope: rows.vector(), curve: rows.vector(),
	}
	for node := range m.t {
		m.t[node] = math.Log((float64(len(m.of(node))) + 0.5) / math.Sqrt(float64(len(m.to))))
	}
	return m
}

func (m *popular[T]) setStrengths() {
	for k, mu := range m.mu[:m.k] {
		m.h[k] = T(math.Exp(float64(mu) + 0.125))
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
	b.r, b.h = special.Exp(m.t[i]+m.t[j]+0.01), 1+float64(m.Dot(product, m.above))
	for range rounds {
		b.c = b.r / (1 + b.r*b.h)
		m.Mix(weighted, T(y), m.mu, T(-b.c), m.above)
		m.Exp(weighted, 0)
		m.Mul(weighted, weighted, product)
		b.z = apart + float64(m.sum(weighted)) + 1e-30
		b.h = 1 + float64(m.Dot(weighted, m.above))/b.z
	}
	return b
}

// A nodeTarget is what one node's sampled pairs say about it.
type nodeTarget struct{ slope, curve float64 }

// visit adds a pair to the targets of node i and to those of the strengths.
func (m *popular[T]) visit(i, j, y int, scale float64, own *nodeTarget) {
	product, weighted, rates, target := m.scratch[1], m.scratch[2], m.scratch[3], m.row(m.target, i)
	b := m.pair(i, j, y, 2, product, weighted)
	c, s := b.r/(1+b.r*b.h), T(scale/b.z)
	m.Mix(product, 1, weighted, -1, product) // Z φ_i = Z·both + a_i − a_i a_j
	m.add(target, s, product)
	m.add(target, s, m.row(m.a, i))
	own.slope, own.curve = own.slope+scale*(float64(y)-c*b.h), own.curve+scale*max(float64(y), c*b.h)
	m.Mix(rates, T(y), m.ones, T(-c), m.h)
	m.MulAdd(m.slope, s, weighted, rates)
	copy(rates, m.h)
	m.Scale(rates, T(c), T(y))
	m.MulAdd(m.curve, s, weighted, rates)
}

// pass takes the nodes in random order, a hundredth at a time, each with all its links and one class of its non-links.
// Their t and the strengths take gradient steps that the curvature bounds.
func (m *popular[T]) pass(draws keyed.Stream, step float64) {
	n := m.nodes()
	order, size, classes := rand.New(&draws).Perm(n), max(1, n/100), (n+99)/100
	targets := make([]nodeTarget, size)
	for node := range n {
		m.expect(m.row(m.a, node), m.posterior(m.scratch[0], node))
	}
	for ; len(order) > 0 && !m.run.cancelled(); order = order[min(size, len(order)):] {
		batch := order[:min(size, len(order))]
		m.setStrengths()
		for at, node := range batch {
			targets[at] = nodeTarget{-m.t[node] / 100, 0.01}
			visit := func(i, j, y int, scale float64) { m.visit(i, j, y, scale, &targets[at]) }
			clear(m.row(m.target, node))
			m.eachLink(node, 1, visit)
			m.eachNonLink(node, draws.Below(classes), classes, float64(classes), visit)
		}
		for at, node := range batch {
			excess := m.row(m.excess, node)
			m.Mix(excess, T(1-step), excess, T(step), m.row(m.target, node))
			m.Scale(excess, 1, 0)
			m.expect(m.row(m.a, node), m.posterior(m.scratch[0], node))
			m.t[node] += min(step, 1/targets[at].curve) * targets[at].slope
		}
		m.scalars[0].steps++
		scale, global := float64(n)/float64(2*len(batch)), schedule{1024, 0.9}.step(m.scalars[0].steps)
		for k, mu := range m.mu[:m.k] {
			slope, curve := scale*float64(m.slope[k])-float64(mu), 1+scale*float64(m.curve[k])
			m.mu[k] = max(0, mu+T(min(global, 0.1/curve)*slope))
		}
	}
}

// probability is the mean of the logistic under the two nodes' memberships.
func (m *popular[T]) probability(a, b int) float64 {
	x, y := m.posterior(m.scratch[0], a), m.posterior(m.scratch[1], b)
	scale, both := 1/(float64(m.sum(x))*float64(m.sum(y))), m.t[a]+m.t[b]
	apart := special.Logistic(both)
	p := apart
	for k, mu := range m.mu[:m.k] {
		if share := float64(x[k]) * float64(y[k]) * scale; share > 1e-9 {
			p += share * (special.Logistic(both+float64(mu)) - apart)
		}
	}
	return p
}

// AMP fits a-MMSB with node popularities and the logit link (Gopalan, Wang and Blei 2013). Like its authors it
// starts from a-MMSB, because from random rows the strengths stay at 0.
func AMP(p *model.Problem) (*model.Result, error) {
	rows, watch, err := beginAssortative(p, false)
	if err != nil {
		return nil, err
	}
	r, m := rows.run, newPopular(rows)
	if r.failed != nil {
		return nil, r.failed
	}
	for n := 1; n <= usualPasses && r.saved == nil; n++ {
		m.scalars[0].annealing = n <= annealingPasses
		m.linkPass(1)
		if err := p.Engine.Report("passes", int64(n), usualPasses); err != nil {
			return nil, err
		}
	}
	m.scalars[0].steps = 0
	steps := r.schedule(schedule{1, 0.5})
	parts := append(m.parts(), engine.Table(m.t), engine.Table(m.mu), engine.Table(watch.state))
	err = r.iterate(p.PassesOr(usualPasses), parts, func(n int) (float64, bool) {
		m.pass(keyed.Stream(p.Engine.Key()), steps.step(n))
		return watch.watch(m.probability)
	})
	result := r.result(m.shares, byLinks)
	result.Form, result.Background = membership.FormLogit, 1
	result.Strength = func(k uint32) float32 { return float32(math.Expm1(float64(m.mu[k]))) }
	plain := result.Rows
	result.Rows = func(each func(uint32, *membership.Row) error) error {
		return plain(func(node uint32, row *membership.Row) error {
			row.Out = float32(math.Exp(m.t[node]))
			row.In = row.Out
			return each(node, row)
		})
	}
	return result, err
}
