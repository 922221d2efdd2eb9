package published

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/algos/sbm"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/special"
)

const (
	onlinePasses = 10
	leastRate    = 1e-6
)

// blockCounts are the statistics of a Bernoulli blockmodel, over ordered pairs. Nodes are taken out of them again and
// again, so they stay in float64.
type blockCounts struct {
	all                 []float64
	sizes, links, pairs []float64 // n, E and P
}

func newBlockCounts(k int) blockCounts {
	all := make([]float64, k+2*k*k)
	return blockCounts{all, all[:k], all[k:][:k*k], all[k+k*k:]}
}

// A blockModel has a dense row z_i for each node, which is zero until the node arrives.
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

func newBlockModel(r *run, g *graph, k int) *blockModel {
	m := &blockModel{
		graph: g, k: k, z: table[float64](r, g.nodes()*k), blockCounts: newBlockCounts(k),
		lnRate: make([]float64, k*k), lnMiss: make([]float64, k*k), lnPrior: make([]float64, k),
		around: make([]float64, k), posterior: make([]float64, k),
	}
	m.read = &m.blockCounts
	return m
}

func (m *blockModel) row(node int) []float64 { return m.z[node*m.k:][:m.k] }

// listen sets c = Σ z_j over a node's neighbours.
func (m *blockModel) listen(node int) {
	clear(m.around)
	for _, j := range m.of(node) {
		for l, v := range m.row(int(j)) {
			m.around[l] += v
		}
	}
}

// tally adds z_ik c_l + c_k z_il to E_kl and z_ik n_l + n_k z_il to P_kl, and then z_i to n. With sign −1 it undoes that.
func (m *blockModel) tally(z []float64, sign float64) {
	for k := 0; k < m.k && sign < 0; k++ {
		m.sizes[k] -= z[k]
	}
	for k, v := range z {
		for l := 0; l < m.k && v != 0; l++ {
			links, pairs := sign*v*m.around[l], sign*v*m.sizes[l]
			m.links[k*m.k+l] += links
			m.links[l*m.k+k] += links
			m.pairs[k*m.k+l] += pairs
			m.pairs[l*m.k+k] += pairs
		}
	}
	for k := 0; k < m.k && sign > 0; k++ {
		m.sizes[k] += z[k]
	}
}

func (m *blockModel) rate(cell int) float64 {
	if m.read.pairs[cell] <= leastRate {
		return min(m.density(), 1-leastRate)
	}
	return min(max(m.read.links[cell]/m.read.pairs[cell], leastRate), 1-leastRate)
}

// maximise sets α_k = (n_k + extra)/Σ n and B = E/P.
func (m *blockModel) maximise(extra float64) {
	all := total(m.read.sizes)
	for k, n := range m.read.sizes {
		m.lnPrior[k] = special.Ln((special.Above0(n) + extra) / all)
		for l := range k + 1 {
			rate := m.rate(k*m.k + l)
			lnRate, lnMiss := special.Ln(rate), special.Ln(1-rate)
			m.lnRate[k*m.k+l], m.lnRate[l*m.k+k], m.lnMiss[k*m.k+l], m.lnMiss[l*m.k+k] = lnRate, lnRate, lnMiss, lnMiss
		}
	}
}

// score sets p = softmax_k [ln α_k + Σ_l (c_l ln B_kl + (n_l − c_l) ln(1 − B_kl))] for a node that is not in the counts.
func (m *blockModel) score() []float64 {
	p := m.posterior
	for k := range p {
		p[k] = m.lnPrior[k]
		lnRate, lnMiss := m.lnRate[k*m.k:][:m.k], m.lnMiss[k*m.k:][:m.k]
		for l, c := range m.around {
			p[k] += c*lnRate[l] + (m.sizes[l]-c)*lnMiss[l]
		}
	}
	best, sum := slices.Max(p), 0.0
	for k, s := range p {
		if p[k] = 0; s-best > -40 {
			p[k] = special.Exp(s - best)
		}
		sum += p[k]
	}
	for k := range p {
		p[k] /= sum
	}
	return p
}

// visit gives a node its new row, and returns the posterior that it came from.
func (m *blockModel) visit(node int, a sbm.Algorithm, draws *keyed.Stream) []float64 {
	z := m.row(node)
	m.listen(node)
	m.tally(z, -1)
	p := m.score()
	if copy(z, p); a != sbm.VEM {
		block := slices.Index(p, slices.Max(p))
		if a == sbm.SAEM {
			bar := draws.Unit()
			for block = 0; block < m.k-1 && bar >= p[block]; block++ {
				bar -= p[block]
			}
		}
		clear(z)
		z[block] = 1
	}
	m.tally(z, 1)
	return p
}

// place gives a node that has no row one block.
func (m *blockModel) place(node, block int) {
	m.listen(node)
	m.row(node)[block] = 1
	m.tally(m.row(node), 1)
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

func (m *blockModel) result(r *run, rows []float64) *model.Result {
	result := r.result(func(node int, to []float64) { copy(to, rows[node*m.k:]) }, never)
	result.Form, result.Cell = membership.FormRate, func(k, l uint32) membership.Cell {
		cell := int(k)*m.k + int(l)
		return bernoulliCell(m.rate(cell), m.links[cell], k == l)
	}
	return result
}

// blockStart seeds a run by the block search on some nodes, or on all for nil. The others get label 0.
func blockStart(nodes []uint32, link string) func(*run) (multilevel.Partition, error) {
	return func(r *run) (multilevel.Partition, error) {
		if r.Labels != nil {
			labels, err := multilevel.NewLabels(r.Engine, uint32(r.graph.nodes()), func(node uint32) (uint32, error) { return r.Labels[node], nil })
			return multilevel.Partition{Labels: labels, K: r.Problem.K}, err
		}
		labels, err := engine.NewArray[uint32](r.Engine, r.graph.nodes(), denseMemory)
		if err != nil {
			return multilevel.Partition{}, err
		}
		k, err := sbm.Search(r.Problem, nodes, link, labels.Set)
		return multilevel.Partition{Labels: labels, K: k}, err
	}
}

// firstLabel returns a node's block at the start.
func (r *run) firstLabel(node int) int {
	if r.labels == nil {
		return int(keyed.Below(keyed.With(^r.Engine.Seed(), uint64(node)), uint64(r.K)))
	}
	return int(r.labels[node]) % r.K
}

// Online fits a Bernoulli blockmodel one node at a time, with an M-step after each (Zanghi, Ambroise and Miele 2008;
// Zanghi, Picard, Miele and Ambroise 2010). A third of the nodes, and at least 200, get a start. The others arrive
// in random order, and further passes revisit all.
func Online(p *model.Problem, a sbm.Algorithm) (*model.Result, error) {
	shuffle := keyed.Stream(p.Engine.Seed())
	n := int(p.Links.Graph.Nodes)
	order := rand.New(&shuffle).Perm(n)
	first := make([]uint32, min(n, max(200, n/3)))
	for i := range first {
		first[i] = uint32(order[i])
	}
	slices.Sort(first)
	r, err := begin(p, blockStart(first, "dc"))
	if err != nil {
		return nil, err
	}
	m := newBlockModel(r, r.graph, r.K)
	answer, mean, limit := m.z, newBlockCounts(m.k), p.PassesOr(onlinePasses)
	parts := []engine.Part{engine.Table(m.z), engine.Table(m.all), engine.Table(mean.all)}
	if a == sbm.SAEM { // it reads running means of the counts, and reports the mean posterior
		answer, m.read = table[float64](r, len(m.z)), &mean
		parts = append(parts, engine.Table(answer))
	}
	if r.failed != nil {
		return nil, r.failed
	}
	for i := 0; i < len(first) && r.saved == nil; i++ {
		m.place(order[i], r.firstLabel(order[i]))
	}
	copy(mean.all, m.all)
	err = r.iterate(limit, parts, func(pass int) (float64, bool) {
		draws, moved := keyed.Stream(p.Engine.Key()), 0.0
		for i := 0; i < n && !r.cancelled(); i++ {
			node := order[i]
			posterior := m.row(node)
			if was := slices.Index(posterior, slices.Max(posterior)); pass > 1 || i >= len(first) {
				m.maximise(0)
				posterior = m.visit(node, a, &draws)
				moved += 1 - m.row(node)[was]
			}
			if a == sbm.SAEM {
				m.average(pass, i, answer[node*m.k:], posterior, pass > limit/2)
			}
		}
		m.maximise(0)
		return m.objective(), a == sbm.CEM && pass > 1 && moved == 0
	})
	m.maximise(0)
	return m.result(r, answer), err
}

// average steps SAEM's means of the counts, by 1 during arrival and then by 1/(1 + (visits/N)²). If kept, it also
// adds the posterior to the node's answer.
func (m *blockModel) average(pass, visited int, answer, posterior []float64, kept bool) {
	step := 1.0
	if pass > 1 {
		step = 1 / (1 + math.Pow(float64(pass-1)+float64(visited+1)/float64(m.nodes()), 2))
	}
	for i, v := range m.all {
		m.read.all[i] += step * (v - m.read.all[i])
	}
	for k := 0; k < m.k && kept; k++ {
		answer[k] += posterior[k]
	}
}
