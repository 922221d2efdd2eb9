package published

// This file has MMTM's collapsed Gibbs sampler.

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/algos/triangle"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/special"
)

// A collapsed is the state of MMTM's collapsed Gibbs sampler: three roles for each motif, and their counts.
// A motif's class is its unordered triple of roles, and its cell is "closed" or else the role of its centre.
type collapsed struct {
	k             int
	alpha, lambda float64
	motifs        []motif
	roles         [][3]uint8
	own           []uint32    // n_ix
	sums          []float32   // of n_ix + α over the later passes
	classes       [][5]uint32 // by class: the open cells by how many leaves have a lower role than the centre, the closed cell, and their sum
	weights       []float64
}

// The last two counts of a class.
const (
	closedCell = 3
	classTotal = 4
)

func (m *collapsed) allocate(a *allocator, nodes, k, motifs int) {
	m.roles = table[[3]uint8](a, motifs)
	m.own = table[uint32](a, nodes*k)
	m.sums = table[float32](a, nodes*k)
	m.classes = table[[5]uint32](a, classIndex(0, 0, k))
}

func newCollapsed(a *allocator, k, nodes int, all []motif) (*collapsed, error) {
	m := &collapsed{k: k, alpha: trianglePrior, lambda: trianglePrior, motifs: all, weights: make([]float64, k)}
	m.allocate(a, nodes, k, len(all))
	return m, a.err()
}

// classIndex numbers the triples lo ≤ mid ≤ hi without gaps, by the combinatorial number system.
func classIndex(lo, mid, hi int) int { return hi*(hi+1)*(hi+2)/6 + mid*(mid+1)/2 + lo }

// place returns a motif's class and cell, the number of cells in the class, and the number of shapes in the cell.
func (m *collapsed) place(roles [3]uint8, closed uint32) (class *[5]uint32, cell, cells, shapes int) {
	c, p, q := int(roles[0]), int(roles[1]), int(roles[2])
	lo, hi := min(c, p, q), max(c, p, q)
	mid := c + p + q - lo - hi
	class = &m.classes[classIndex(lo, mid, hi)]
	cells = 2 + flat.Count(mid > lo) + flat.Count(hi > mid)
	if closed == 1 {
		return class, closedCell, cells, 1
	}
	return class, flat.Count(c > p) + flat.Count(c > q), cells, 1 + flat.Count(c == p) + flat.Count(c == q)
}

// count puts motif i into its class, or with change −1 takes it out.
func (m *collapsed) count(i int, change int32) {
	class, cell, _, _ := m.place(m.roles[i], m.motifs[i].closed)
	class[cell] += uint32(change)
	class[classTotal] += uint32(change)
}

// seed draws each role from the node's m_i, or without labels uniformly.
func (m *collapsed) seed(labels labeller, draws keyed.Stream) {
	for i, x := range m.motifs {
		for member, node := range x.nodes {
			role := draws.Below(m.k)
			if labels != nil && labels(int(node)) != multilevel.None && draws.Unit() < trust {
				role = int(labels(int(node)))
			}
			m.roles[i][member] = uint8(role)
			m.own[int(node)*m.k+role]++
		}
		m.count(i, 1)
	}
}

// pass redraws every motif, in order.
func (m *collapsed) pass(draws keyed.Stream, cancelled func() bool) {
	const checkEvery = 4096 // motifs, which take a few milliseconds
	for i := range m.motifs {
		if i%checkEvery == 0 && cancelled() {
			return
		}
		m.redraw(i, &draws)
	}
}

// redraw draws each role of motif i again: P(x) ∝ (n_ix + α)(C_cell + λ)/(n (C_class + oλ)).
func (m *collapsed) redraw(i int, draws *keyed.Stream) {
	x := m.motifs[i]
	roles := m.roles[i]
	m.count(i, -1)
	for member, node := range x.nodes {
		own := m.own[int(node)*m.k:][:m.k]
		sum := 0.0
		own[roles[member]]--
		for role, n := range own {
			roles[member] = uint8(role)
			class, cell, cells, shapes := m.place(roles, x.closed)
			sum += (float64(n) + m.alpha) * (float64(class[cell]) + m.lambda) / (float64(shapes) * (float64(class[classTotal]) + float64(cells)*m.lambda))
			m.weights[role] = sum
		}
		role := 0
		bar := sum * draws.Unit()
		for role < m.k-1 && m.weights[role] <= bar {
			role++
		}
		roles[member] = uint8(role)
		own[role]++
	}
	m.roles[i] = roles
	m.count(i, 1)
}

// joint returns the log of the joint probability, less a constant:
//
//	Σ_ix ln Γ(n_ix + α) + Σ_classes [ln Γ(oλ) − ln Γ(C_class + oλ) + Σ_cells (ln Γ(C_cell + λ) − ln Γ(λ))] − Σ_motifs ln n
func (m *collapsed) joint() (joint float64) {
	empty := special.LnGamma(m.alpha)
	for _, n := range m.own {
		joint += empty
		if n > 0 {
			joint += special.LnGamma(float64(n)+m.alpha) - empty
		}
	}
	for hi := range uint8(m.k) {
		for mid := range hi + 1 {
			for lo := range mid + 1 {
				class, _, cells, _ := m.place([3]uint8{lo, mid, hi}, 1)
				if prior := float64(cells) * m.lambda; class[classTotal] > 0 {
					joint += special.LnGamma(prior) - special.LnGamma(float64(class[classTotal])+prior)
					for _, n := range class[:classTotal] {
						joint += special.LnGamma(float64(n)+m.lambda) - special.LnGamma(m.lambda)
					}
				}
			}
		}
	}
	lnShapes := [...]float64{1: 0, 2: math.Ln2, 3: math.Log(3)}
	for i, x := range m.motifs {
		_, _, _, shapes := m.place(m.roles[i], x.closed)
		joint -= lnShapes[shapes]
	}
	return joint
}

// MMTM fits the mixed-membership triangular model by collapsed Gibbs sampling (Ho, Yin and Xing 2012).
// A node's memberships are the mean of n_i + α over the later half of the passes.
func MMTM(p *model.Problem) (*model.Result, error) {
	r, all, err := beginTriangles(p, triangle.MMTM)
	if err != nil {
		return nil, err
	}
	m, err := newCollapsed(r.memory, r.K, r.graph.nodes(), all)
	if err != nil {
		return nil, err
	}
	if r.saved == nil {
		m.seed(r.labels, keyed.Stream(p.Engine.Key()))
	}
	limit := p.PassesOr(usualPasses)
	parts := []engine.Part{engine.Table(m.roles), engine.Table(m.own), engine.Table(m.classes), engine.Table(m.sums)}
	err = r.iterate(limit, parts, func(n int) (float64, bool) {
		m.pass(keyed.Stream(p.Engine.Key()), r.cancelled)
		if n > limit/2 {
			for i, count := range m.own {
				m.sums[i] += float32(count) + trianglePrior
			}
		}
		return m.joint(), false
	})
	return r.result(func(node int, to []float64) {
		for k := range to {
			to[k] = float64(m.sums[node*m.k+k])
		}
	}, byWeight), err
}
