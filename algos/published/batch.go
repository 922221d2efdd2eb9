package published

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/sbm"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/special"
)

const (
	batchIterations = 300
	leastGain       = 1e-6 // of the objective, relative
)

// beginBatch returns a blockmodel with every node in its first block.
func beginBatch(p *model.Problem) (*run, *blockModel, error) {
	r, err := begin(p, blockStart(nil, "bernoulli"))
	if err != nil {
		return nil, nil, err
	}
	m := newBlockModel(r, r.graph, r.K)
	for node := 0; node < m.nodes() && r.failed == nil && r.saved == nil; node++ {
		m.place(node, r.firstLabel(node))
	}
	return r, m, r.failed
}

// stalled reports whether an objective has all but stopped rising.
func (r *run) stalled(objective float64) bool {
	return len(r.Trace) > 0 && objective-r.Trace[len(r.Trace)-1].Objective < leastGain*math.Abs(objective)
}

// VEMBatch fits a Bernoulli blockmodel by batch variational EM (Daudin, Picard and Robin 2008): an M-step, and then
// every node in order with the full sum over the others.
func VEMBatch(p *model.Problem) (*model.Result, error) {
	r, m, err := beginBatch(p)
	if err != nil {
		return nil, err
	}
	err = r.iterate(p.PassesOr(batchIterations), []engine.Part{engine.Table(m.z), engine.Table(m.all)}, func(int) (float64, bool) {
		m.maximise(0.5)
		for node := 0; node < m.nodes() && !r.cancelled(); node++ {
			m.visit(node, sbm.VEM, nil)
		}
		m.maximise(0.5)
		objective := m.objective()
		return objective, r.stalled(objective)
	})
	return m.result(r, m.z), err
}

// A mixed is the posterior of the full mixed-membership blockmodel.
type mixed[T number] struct {
	*space[T]
	*graph
	gamma, a []T
	rates    []float64 // B
	links    []float64 // Σ A_ij φ^ij
}

func newMixed[T number](r *run, s *space[T], from *blockModel) *mixed[T] {
	m := &mixed[T]{
		space: s, graph: from.graph, gamma: table[T](r, from.nodes()*s.width), a: table[T](r, from.nodes()*s.width),
		rates: make([]float64, s.k*s.k), links: make([]float64, s.k*s.k),
	}
	for cell := range m.rates {
		m.rates[cell] = (from.links[cell] + 0.5) / (from.pairs[cell] + 1)
	}
	for i := 0; i < len(from.z) && m.a != nil; i++ {
		m.row(m.gamma, i/s.k)[i%s.k] = T(1/float64(s.k) + float64(m.nodes()-1)*(0.9*from.z[i]+0.1/float64(s.k)))
	}
	return m
}

// iterate makes one round, and returns the bound as it stood before. Each pair has one joint K×K posterior, which is
// never stored. With G^ij = B for a link and 1 − B otherwise:
//
//	φ^ij_kl = a_ik G^ij_kl a_jl / Z_ij      γ_ik ← α + Σ_j Σ_l φ^ij_kl      B_kl ← Σ A_ij φ^ij_kl / Σ φ^ij_kl
func (m *mixed[T]) iterate(cancelled func() bool) (bound float64) {
	prior, pairs := m.widen(nil, m.filled(1/float64(m.k))), make([]float64, len(m.rates))
	var q []float64
	for i := range m.nodes() {
		m.expect(m.row(m.a, i), m.row(m.gamma, i))
		q = m.widen(q, m.row(m.gamma, i))
		bound += float64(m.nodes()-1)*logNormaliser(q, m.k) - divergence(q, prior)
	}
	clear(m.links)
	facing, sums := [2][]T{m.vector(), m.vector()}, [2][]T{m.vector(), m.vector()} // by y: a_i G, and Σ_j a_j/Z_ij
	for i := 0; i < m.nodes() && !cancelled(); i++ {
		a := m.row(m.a, i)
		for l := range m.k {
			facing[0][l], facing[1][l], sums[0][l], sums[1][l] = 0, 0, 0, 0
			for k, rate := range m.rates[l*m.k:][:m.k] {
				facing[0][l], facing[1][l] = facing[0][l]+a[k]*T(1-rate), facing[1][l]+a[k]*T(rate)
			}
		}
		visit := func(_, j, y int, _ float64) {
			z := m.Dot(facing[y], m.row(m.a, j))
			m.add(sums[y], 1/z, m.row(m.a, j))
			bound += special.Ln(float64(z)) / 2
		}
		m.eachLink(i, 1, visit)
		m.eachNonLink(i, 0, 1, 1, visit)
		for k := range m.k {
			gamma := prior[k]
			for l, rate := range m.rates[k*m.k:][:m.k] {
				linked, unlinked := float64(a[k])*rate*float64(sums[1][l]), float64(a[k])*(1-rate)*float64(sums[0][l])
				gamma, m.links[k*m.k+l], pairs[k*m.k+l] = gamma+linked+unlinked, m.links[k*m.k+l]+linked, pairs[k*m.k+l]+linked+unlinked
			}
			m.row(m.gamma, i)[k] = T(gamma)
		}
	}
	for cell := range m.rates {
		mirror := cell%m.k*m.k + cell/m.k
		m.rates[cell] = min(max((m.links[cell]+m.links[mirror])/(pairs[cell]+pairs[mirror]+1e-300), 1e-9), 1-1e-9)
	}
	return bound
}

// MMSB fits the mixed-membership blockmodel with a full block matrix (Airoldi, Blei, Fienberg and Xing 2008).
// An iteration takes O(N²K).
func MMSB(p *model.Problem) (*model.Result, error) {
	r, first, err := beginBatch(p)
	if err != nil {
		return nil, err
	}
	m := newMixed(r, fast(first.k), first)
	if r.failed != nil {
		return nil, r.failed
	}
	parts := []engine.Part{engine.Table(m.gamma), engine.Table(m.rates), engine.Table(m.links)}
	err = r.iterate(p.PassesOr(batchIterations), parts, func(int) (float64, bool) {
		bound := m.iterate(r.cancelled)
		return bound, r.stalled(bound)
	})
	result := r.result(func(node int, to []float64) { m.widen(to, m.row(m.gamma, node)) }, byWeight)
	result.Form, result.Cell = membership.FormRate, func(k, l uint32) membership.Cell {
		return bernoulliCell(m.rates[int(k)*m.k+int(l)], m.links[int(k)*m.k+int(l)], k == l)
	}
	return result, err
}

// bernoulliCell describes a cell whose links were counted over ordered pairs.
func bernoulliCell(rate, links float64, diagonal bool) membership.Cell {
	if diagonal {
		links /= 2
	}
	return membership.Cell{Omega: float32(rate), Rate: float32(rate), Links: float32(special.Above0(links))}
}
