package published

import (
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/keyed"
)

const (
	annealingPasses = 50
	residues        = 10 // classes into which the node sampler parts a node's non-links
)

// A visitor takes a sampled pair with its y, and the scale that makes the sample's sum unbiased.
type visitor func(i, j, y int, scale float64)

// eachLink visits the links of a node.
func (g *graph) eachLink(node int, scale float64, visit visitor) {
	for _, j := range g.of(node) {
		visit(node, int(j), 1, scale)
	}
}

// eachNonLink visits the non-links from a node to one residue class.
func (g *graph) eachNonLink(node, class, classes int, scale float64, visit visitor) {
	links := g.of(node)
	for j := class; j < g.nodes(); j += classes {
		for len(links) > 0 && int(links[0]) < j {
			links = links[1:]
		}
		if j != node && (len(links) == 0 || int(links[0]) != j) {
			visit(node, j, 0, scale)
		}
	}
}

// sampleNode is the stratified node sampler. Half of its 20 outcomes for a node take all its links, and the others
// its non-links to one class each.
func (g *graph) sampleNode(node, outcome int, visit visitor) {
	if n := float64(g.nodes()); outcome >= residues {
		g.eachLink(node, n, visit)
	} else {
		g.eachNonLink(node, outcome, residues, residues*n, visit)
	}
}

// samplePairs draws ⌊N/2⌋ pairs uniformly.
func (g *graph) samplePairs(draws *keyed.Stream, visit visitor) {
	n := g.nodes()
	for range n / 2 {
		i, y := draws.Below(n), 0
		j := (i + 1 + draws.Below(n-1)) % n
		if g.linked(i, j) {
			y = 1
		}
		visit(i, j, y, float64(n)*float64(n-1)/float64(2*(n/2)))
	}
}

// samplePass makes N steps of the node or the pair sampler.
func (m *assortative[T]) samplePass(sampler string, draws keyed.Stream, rows schedule) {
	strengths, visit := schedule{rows.tau, 0.9}, m.visit
	for i := 0; i < m.nodes() && !m.run.cancelled(); i++ {
		if m.beginStep(); sampler == "pair" {
			m.samplePairs(&draws, visit)
		} else {
			m.sampleNode(draws.Below(m.nodes()), draws.Below(2*residues), visit)
		}
		t := m.scalars[0].steps
		m.endStep(rows.step(t), strengths.step(t))
	}
}

// linkPass is one step of the link sampler, over all links. A node's non-links are taken to use the mean share m_i of
// its links. Annealing, by w_k = M/(K λ̂_k1), keeps large communities from swallowing small ones.
//
//	φ_k ∝ a_ik a_jk f_k      m_ik = Σ_j φ_k / d_i      Ĝ_ik = α + (N − 1) m_ik w_k      λ̂_k = 1 + (non_k(m), Σ_links φ_k)
func (m *assortative[T]) linkPass(step float64) {
	m.beginStep()
	for node := range m.nodes() {
		m.touch(node)
	}
	around, mine, ends := m.scratch[0], m.scratch[1], m.newColumns()
	var scales []T
	for node := range m.nodes() {
		a, shares := m.row(m.a, node), m.row(m.target, node)
		m.Mul(mine, a, m.pairs[1].f)
		later := m.after(node)
		scales = flat.Resize(scales, len(later))
		for i, j := range later {
			other := m.row(m.a, int(j))
			scales[i] = 1 / (m.Dot(mine, other) + 1e-37)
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
