package published

// This file has the dense blockmodel that the online and batch forms share.

import (
	"slices"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/algos/sbm"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/special"
)

const (
	// leastRate keeps a rate from 0 and from 1, as in mixer, the program of online EM's authors.
	leastRate = 1e-6
	// A block that scores this far below the best adds nothing to a float64 sum.
	hopeless = 40
)

// blockCounts are the statistics of a Bernoulli blockmodel, over ordered pairs. Nodes are taken out of them again and
// again, so they stay in float64.
type blockCounts struct {
	sizes, links, pairs []float64 // n, E and P
}

func (c *blockCounts) allocate(a *allocator, k int) {
	c.sizes = table[float64](a, k)
	c.links = table[float64](a, k*k)
	c.pairs = table[float64](a, k*k)
}

func (c *blockCounts) tables() [3][]float64 { return [3][]float64{c.sizes, c.links, c.pairs} }

func (c *blockCounts) parts() []engine.Part {
	return []engine.Part{engine.Table(c.sizes), engine.Table(c.links), engine.Table(c.pairs)}
}

// A blockModel is a Bernoulli blockmodel with a dense row z_i for each node, which is zero until the node arrives.
type blockModel struct {
	*graph
	k int
	z []float64
	blockCounts
	read              *blockCounts // what the rates are taken from
	lnRate, lnMiss    []float64    // ln B and ln(1 − B)
	lnPrior           []float64
	around, posterior []float64
}

func (m *blockModel) allocate(a *allocator, nodes, k int) {
	m.z = table[float64](a, nodes*k)
	m.blockCounts.allocate(a, k)
	m.lnRate = table[float64](a, k*k)
	m.lnMiss = table[float64](a, k*k)
}

func newBlockModel(a *allocator, g *graph, k int) (*blockModel, error) {
	m := &blockModel{graph: g, k: k, lnPrior: make([]float64, k), around: make([]float64, k), posterior: make([]float64, k)}
	m.read = &m.blockCounts
	m.allocate(a, g.nodes(), k)
	return m, a.err()
}

func (m *blockModel) parts() []engine.Part { return append(m.blockCounts.parts(), engine.Table(m.z)) }

func (m *blockModel) row(node int) []float64 { return m.z[node*m.k:][:m.k] }

// gather sets c = Σ z_j over a node's neighbours.
func (m *blockModel) gather(node int) {
	clear(m.around)
	for _, j := range m.of(node) {
		for l, v := range m.row(int(j)) {
			m.around[l] += v
		}
	}
}

// countPairs adds z_ik c_l + c_k z_il to E_kl and z_ik n_l + n_k z_il to P_kl, for a node that is not in n.
// With sign −1 it takes them out.
func (m *blockModel) countPairs(z []float64, sign float64) {
	for k, v := range z {
		if v == 0 {
			continue
		}
		for l := range m.k {
			links := sign * v * m.around[l]
			pairs := sign * v * m.sizes[l]
			m.links[k*m.k+l] += links
			m.links[l*m.k+k] += links
			m.pairs[k*m.k+l] += pairs
			m.pairs[l*m.k+k] += pairs
		}
	}
}

// putIn adds the node that was gathered to the counts.
func (m *blockModel) putIn(z []float64) {
	m.countPairs(z, 1)
	for k, v := range z {
		m.sizes[k] += v
	}
}

// takeOut undoes putIn.
func (m *blockModel) takeOut(z []float64) {
	for k, v := range z {
		m.sizes[k] -= v
	}
	m.countPairs(z, -1)
}

// rate returns B = E/P, or the graph's density for a cell without pairs.
func (m *blockModel) rate(cell int) float64 {
	if m.read.pairs[cell] <= leastRate {
		return min(m.density(), 1-leastRate)
	}
	return min(max(m.read.links[cell]/m.read.pairs[cell], leastRate), 1-leastRate)
}

// maximise is the M-step. It sets α_k = (n_k + extra)/Σ n, and B.
func (m *blockModel) maximise(extra float64) {
	all := total(m.read.sizes)
	for k, n := range m.read.sizes {
		m.lnPrior[k] = special.Ln((special.Above0(n) + extra) / all)
		for l := range k + 1 {
			cell, mirror := k*m.k+l, l*m.k+k
			rate := m.rate(cell)
			lnRate, lnMiss := special.Ln(rate), special.Ln(1-rate)
			m.lnRate[cell], m.lnRate[mirror] = lnRate, lnRate
			m.lnMiss[cell], m.lnMiss[mirror] = lnMiss, lnMiss
		}
	}
}

// score returns p = softmax_k [ln α_k + Σ_l (c_l ln B_kl + (n_l − c_l) ln(1 − B_kl))] for a node that is not in the counts.
func (m *blockModel) score() []float64 {
	p := m.posterior
	for k := range p {
		p[k] = m.lnPrior[k]
		lnRate, lnMiss := m.lnRate[k*m.k:][:m.k], m.lnMiss[k*m.k:][:m.k]
		for l, c := range m.around {
			p[k] += c*lnRate[l] + (m.sizes[l]-c)*lnMiss[l]
		}
	}
	best := slices.Max(p)
	sum := 0.0
	for k, s := range p {
		p[k] = 0
		if s-best > -hopeless {
			p[k] = special.Exp(s - best)
		}
		sum += p[k]
	}
	for k := range p {
		p[k] /= sum
	}
	return p
}

func argmax(p []float64) int { return slices.Index(p, slices.Max(p)) }

// draw returns the place at which the running sum of p passes bar.
func draw(p []float64, bar float64) (at int) {
	for ; at < len(p)-1 && bar >= p[at]; at++ {
		bar -= p[at]
	}
	return at
}

// visit is the E-step. It gives a node its new row, and returns the posterior that it came from.
func (m *blockModel) visit(node int, a sbm.Algorithm, draws *keyed.Stream) []float64 {
	z := m.row(node)
	m.gather(node)
	m.takeOut(z)
	p := m.score()
	clear(z)
	switch a {
	case sbm.VEM:
		copy(z, p)
	case sbm.CEM:
		z[argmax(p)] = 1
	case sbm.SAEM:
		z[draw(p, draws.Unit())] = 1
	}
	m.putIn(z)
	return p
}

// place gives a node that has no row one block.
func (m *blockModel) place(node, block int) {
	m.gather(node)
	m.row(node)[block] = 1
	m.putIn(m.row(node))
}

// objective returns Σ_ik z_ik ln(α_k/z_ik) + Σ_{i<j} Σ_kl z_ik z_jl ln Bernoulli(y_ij; B_kl).
func (m *blockModel) objective() (objective float64) {
	for i, z := range m.z {
		if z > 0 {
			objective += z * (m.lnPrior[i%m.k] - special.Ln(z))
		}
	}
	for cell, e := range m.links {
		objective += (e*m.lnRate[cell] + (m.pairs[cell]-e)*m.lnMiss[cell]) / 2
	}
	return objective
}

// result returns the fit whose memberships are in proportion to some rows.
func (m *blockModel) result(r *run, rows []float64) *model.Result {
	result := r.result(func(node int, to []float64) { copy(to, rows[node*m.k:]) }, never)
	result.Form = model.FormRate
	result.Cell = func(k, l uint32) model.Cell {
		cell := int(k)*m.k + int(l)
		return bernoulliCell(m.rate(cell), m.links[cell], k == l)
	}
	return result
}

// bernoulliCell describes a cell whose links were counted over ordered pairs.
func bernoulliCell(rate, links float64, diagonal bool) model.Cell {
	if diagonal {
		links /= 2
	}
	return model.Cell{Omega: float32(rate), Rate: float32(rate), Links: float32(special.Above0(links))}
}

// beginBlocks returns a run and its empty blockmodel. It is seeded by the block search on some nodes, or on all for nil.
// The others get label 0.
func beginBlocks(p *model.Problem, nodes []uint32, link string) (*run, *blockModel, error) {
	r, err := begin(p, func(*run) (part multilevel.Partition, err error) {
		if p.Labels != nil {
			return p.GivenLabels()
		}
		part.Labels, err = engine.NewArray[uint32](p.Engine, int(p.Links.Nodes()), "the first labels")
		if err != nil {
			return part, err
		}
		part.K, err = sbm.Search(p, nodes, link, part.Labels.Set)
		return part, err
	})
	if err != nil {
		return nil, nil, err
	}
	m, err := newBlockModel(r.memory, r.graph, r.K)
	return r, m, err
}

// firstBlock returns a node's block at the start.
func (r *run) firstBlock(node int) int {
	if r.labels == nil {
		return int(keyed.Below(keyed.With(^r.Engine.Seed(), uint64(node)), uint64(r.K)))
	}
	return int(r.labels(node)) % r.K
}
