package published

// This file has the full mixed-membership blockmodel.

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/internal/special"
)

// MMSB fits the mixed-membership blockmodel with a full block matrix (Airoldi, Blei, Fienberg and Xing 2008).
// An iteration takes O(N²K).
func MMSB(p *model.Problem) (*model.Result, error) {
	r, first, err := beginBatch(p)
	if err != nil {
		return nil, err
	}
	m, err := newMixedMembership(r.memory, fast(first.k), first)
	if err != nil {
		return nil, err
	}
	parts := []engine.Part{engine.Table(m.gamma), engine.Table(m.rates), engine.Table(m.links)}
	err = r.iterate(p.PassesOr(batchIterations), parts, func(int) (float64, bool) {
		bound := m.iterate(r.cancelled)
		return bound, r.stalled(bound)
	})
	result := r.result(func(node int, to []float64) { m.widen(to, m.row(m.gamma, node)) }, byWeight)
	result.Form = model.FormRate
	result.Cell = func(k, l uint32) model.Cell {
		cell := int(k)*m.k + int(l)
		return bernoulliCell(m.rates[cell], m.links[cell], k == l)
	}
	return result, err
}

// A mixedMembership is the posterior Dirichlet(γ_i) of each node's memberships, whose prior is α = 1/K, and the rates.
type mixedMembership[T number] struct {
	*vectors[T]
	*graph
	gamma, a     []T
	rates        []float64 // B
	links, pairs []float64 // Σ A_ij φ^ij and Σ φ^ij
	// For one node i, by y: a_i G, and Σ_j a_j/Z_ij.
	facing, sums [2][]T
}

func (m *mixedMembership[T]) allocate(a *allocator, nodes, k int) {
	m.gamma = denseRows[T](a, nodes, k)
	m.a = denseRows[T](a, nodes, k)
	m.rates = table[float64](a, k*k)
	m.links = table[float64](a, k*k)
	m.pairs = table[float64](a, k*k)
}

// newMixedMembership starts from a blockmodel, with γ_ik = α + (N − 1)(0.9 z_ik + 0.1/K) and B = (E + ½)/(P + 1).
func newMixedMembership[T number](a *allocator, s *vectors[T], from *blockModel) (*mixedMembership[T], error) {
	m := &mixedMembership[T]{vectors: s, graph: from.graph}
	m.create(&m.facing[0], &m.facing[1], &m.sums[0], &m.sums[1])
	m.allocate(a, m.nodes(), s.k)
	if err := a.err(); err != nil {
		return nil, err
	}
	for cell := range m.rates {
		m.rates[cell] = (from.links[cell] + jeffreys) / (from.pairs[cell] + 2*jeffreys)
	}
	for i, z := range from.z {
		m.row(m.gamma, i/s.k)[i%s.k] = T(1/float64(s.k) + float64(m.nodes()-1)*(trust*z+doubt/float64(s.k)))
	}
	return m, nil
}

// iterate makes one round, and returns the bound as it stood before. In place of the paper's inner loop, each pair has
// one joint K×K posterior, which is never stored. With G^ij = B for a link and 1 − B otherwise:
//
//	φ^ij_kl = a_ik G^ij_kl a_jl / Z_ij      γ_ik ← α + Σ_j Σ_l φ^ij_kl      B_kl ← Σ A_ij φ^ij_kl / Σ φ^ij_kl
func (m *mixedMembership[T]) iterate(cancelled func() bool) (bound float64) {
	prior := m.widen(nil, m.filled(1/float64(m.k)))
	var q []float64
	for i := range m.nodes() {
		m.expect(m.row(m.a, i), m.row(m.gamma, i))
		q = m.widen(q, m.row(m.gamma, i))
		bound += float64(m.nodes()-1)*logNormaliser(q, m.k) - divergence(q, prior)
	}
	clear(m.links)
	clear(m.pairs)
	visit := func(_, j, y int, _ float64) {
		z := m.Dot(m.facing[y], m.row(m.a, j))
		m.add(m.sums[y], 1/z, m.row(m.a, j))
		bound += special.Ln(float64(z)) / 2 // each pair is met from both ends
	}
	for i := 0; i < m.nodes() && !cancelled(); i++ {
		m.face(m.row(m.a, i))
		m.eachLink(i, 1, visit)
		m.eachNonLink(i, 0, 1, 1, visit)
		m.update(i, prior)
	}
	m.maximise()
	return bound
}

// face prepares the visits to the pairs of a node with this a.
func (m *mixedMembership[T]) face(a []T) {
	clear(m.sums[0])
	clear(m.sums[1])
	for l := range m.k {
		var unlinked, linked T
		for k, rate := range m.rates[l*m.k:][:m.k] {
			unlinked += a[k] * T(1-rate)
			linked += a[k] * T(rate)
		}
		m.facing[0][l], m.facing[1][l] = unlinked, linked
	}
}

// update sets γ of the node whose pairs were visited, and counts their φ.
func (m *mixedMembership[T]) update(i int, prior []float64) {
	a := m.row(m.a, i)
	for k, gamma := range prior {
		for l, rate := range m.rates[k*m.k:][:m.k] {
			linked := float64(a[k]) * rate * float64(m.sums[1][l])
			unlinked := float64(a[k]) * (1 - rate) * float64(m.sums[0][l])
			gamma = gamma + linked + unlinked
			m.links[k*m.k+l] += linked
			m.pairs[k*m.k+l] = m.pairs[k*m.k+l] + linked + unlinked
		}
		m.row(m.gamma, i)[k] = T(gamma)
	}
}

// maximise sets B, symmetric, and away from 0 and 1 so that no Z is 0.
func (m *mixedMembership[T]) maximise() {
	const margin = 1e-9
	const leastPairs = 1e-300 // keeps an empty cell from 0/0
	for cell := range m.rates {
		mirror := cell%m.k*m.k + cell/m.k
		rate := (m.links[cell] + m.links[mirror]) / (m.pairs[cell] + m.pairs[mirror] + leastPairs)
		m.rates[cell] = min(max(rate, margin), 1-margin)
	}
}
