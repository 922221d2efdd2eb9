package published

// This file has the three ways in which a-MMSB samples pairs.

import (
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/keyed"
)

const (
	// annealingPasses is the most that the link sampler anneals for: half of a usual fit.
	annealingPasses = 50
	// residues is the modulus by which the node sampler parts a node's non-links, as in svinet.
	residues = 10
	// leastLinkZ keeps the inverse of a link's normaliser within a float32.
	leastLinkZ = 1e-37
)

// A visitor takes a sampled pair with its y, and the scale that makes the sample's sum unbiased.
type visitor func(i, j, y int, scale float64)

// eachLink visits the links of a node.
func (g *graph) eachLink(node int, scale float64, visit visitor) {
	for _, j := range g.of(node) {
		visit(node, int(j), 1, scale)
	}
}

// eachNonLink visits the non-links from a node to the nodes with one residue.
func (g *graph) eachNonLink(node, residue, modulus int, scale float64, visit visitor) {
	links := g.of(node)
	for j := residue; j < g.nodes(); j += modulus {
		for len(links) > 0 && int(links[0]) < j {
			links = links[1:]
		}
		if j != node && (len(links) == 0 || int(links[0]) != j) {
			visit(node, j, 0, scale)
		}
	}
}

// sampleNode is the stratified node sampler. Half of its 20 outcomes for a node take all its links, and the others
// its non-links to one residue each.
func (g *graph) sampleNode(node, outcome int, visit visitor) {
	n := float64(g.nodes())
	if outcome >= residues {
		g.eachLink(node, n, visit)
	} else {
		g.eachNonLink(node, outcome, residues, residues*n, visit)
	}
}

// samplePairs draws ⌊N/2⌋ pairs uniformly.
func (g *graph) samplePairs(draws *keyed.Stream, visit visitor) {
	n := g.nodes()
	for range n / 2 {
		i := draws.Below(n)
		j := (i + 1 + draws.Below(n-1)) % n
		visit(i, j, flat.Count(g.linked(i, j)), float64(n)*float64(n-1)/float64(2*(n/2)))
	}
}

// samplePass makes N steps of the node or the pair sampler.
func (m *assortative[T]) samplePass(sampler string, draws keyed.Stream, rows schedule, cancelled func() bool) {
	strengths := schedule{rows.tau, strengthSteps.kappa}
	visit := m.visit
	for i := 0; i < m.nodes() && !cancelled(); i++ {
		m.beginStep()
		if sampler == "pair" {
			m.samplePairs(&draws, visit)
		} else {
			m.sampleNode(draws.Below(m.nodes()), draws.Below(2*residues), visit)
		}
		t := m.scalars[0].steps
		m.endStep(rows.step(t), strengths.step(t))
	}
}

// linkPass is one step of the link sampler, over all links. A node's non-links are taken to use the mean share m_i of
// its links. Annealing, by w_k = M/(K λ̂_k1), keeps large communities from swallowing small ones, which a
// random start needs. Unlike the other two samplers, this one is biased.
//
//	φ_k ∝ a_ik a_jk f_k      m_ik = Σ_j φ_k / d_i      Ĝ_ik = α + (N − 1) m_ik w_k      λ̂_k = 1 + (non_k(m), Σ_links φ_k)
func (m *assortative[T]) linkPass(step float64) {
	m.beginStep()
	for node := range m.nodes() {
		m.touch(node)
	}
	around, mine := m.scratch[0], m.scratch[1]
	ends := m.newColumns()
	var scales []T
	for node := range m.nodes() {
		a, shares := m.row(m.a, node), m.row(m.target, node)
		m.Mul(mine, a, m.pairs[1].f)
		later := m.after(node)
		scales = flat.Resize(scales, len(later))
		for i, j := range later {
			other := m.row(m.a, int(j))
			scales[i] = 1 / (m.Dot(mine, other) + leastLinkZ)
			m.MulAdd(m.row(m.target, int(j)), scales[i], mine, other)
		}
		clear(around)
		m.AddRows(around, m.a, later, scales)
		m.MulAdd(shares, 1, mine, around)
		ends.add(shares, m.ones)
		m.Scale(shares, 1/T(max(1, len(m.of(node)))), 0)
	}
	_, offLinks := m.pairSums(m.target)
	weights := m.filled(float64(m.nodes() - 1))
	for k, sum := range ends.totals() {
		onLinks := sum / 2
		if m.scalars[0].annealing {
			weights[k] *= T(float64(len(m.to)) / 2 / (float64(m.k) * (1 + onLinks)))
		}
		m.pairs[0].both[k], m.pairs[1].both[k] = T(offLinks[k]), T(onLinks)
	}
	for node := range m.nodes() {
		m.Mul(m.row(m.target, node), m.row(m.target, node), weights)
	}
	m.endStep(step, step)
}
