package published

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/algos/triangle"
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
	classes       [][5]uint32 // by class: the open cells by the rank of the centre's role, the closed cell, and their sum
	weights       []float64
}

const closedCell, classTotal = 3, 4

func newCollapsed(r *run, k, nodes int, all []motif) *collapsed {
	return &collapsed{
		k: k, alpha: trianglePrior, lambda: trianglePrior, motifs: all, roles: table[[3]uint8](r, len(all)),
		own: table[uint32](r, nodes*k), classes: table[[5]uint32](r, k*(k+1)*(k+2)/6), weights: make([]float64, k),
	}
}

// place returns a motif's class and cell, the number of cells in the class, and the number of shapes in the cell.
func (m *collapsed) place(roles [3]uint8, closed uint32) (class *[5]uint32, cell, cells, shapes int) {
	c, p, q := int(roles[0]), int(roles[1]), int(roles[2])
	lo, hi := min(c, p, q), max(c, p, q)
	mid := c + p + q - lo - hi
	class, cells = &m.classes[hi*(hi+1)*(hi+2)/6+mid*(mid+1)/2+lo], 2+min(1, mid-lo)+min(1, hi-mid)
	if closed == 1 {
		return class, closedCell, cells, 1
	}
	return class, min(1, max(0, c-p)) + min(1, max(0, c-q)), cells, 3 - min(1, c^p) - min(1, c^q)
}

// count puts motif i into its class, or with change −1 takes it out.
func (m *collapsed) count(i int, change int32) {
	class, cell, _, _ := m.place(m.roles[i], m.motifs[i].closed)
	class[cell], class[classTotal] = class[cell]+uint32(change), class[classTotal]+uint32(change)
}

func (m *collapsed) seed(labels []uint32, draws keyed.Stream) {
	for i, x := range m.motifs {
		for member, node := range x.nodes {
			role := draws.Below(m.k)
			if labels != nil && labels[node] != multilevel.None && draws.Unit() < 0.9 {
				role = int(labels[node])
			}
			m.roles[i][member] = uint8(role)
			m.own[int(node)*m.k+role]++
		}
		m.count(i, 1)
	}
}

// redraw draws each role of motif i again: P(x) ∝ (n_ix + α)(C_cell + λ)/(n (C_class + oλ)).
func (m *collapsed) redraw(i int, draws *keyed.Stream) {
	x, roles := m.motifs[i], m.roles[i]
	m.count(i, -1)
	for member, node := range x.nodes {
		own, sum := m.own[int(node)*m.k:][:m.k], 0.0
		own[roles[member]]--
		for role, n := range own {
			roles[member] = uint8(role)
			class, cell, cells, shapes := m.place(roles, x.closed)
			sum += (float64(n) + m.alpha) * (float64(class[cell]) + m.lambda) / (float64(shapes) * (float64(class[classTotal]) + float64(cells)*m.lambda))
			m.weights[role] = sum
		}
		role := 0
		for bar := sum * draws.Unit(); role < m.k-1 && m.weights[role] <= bar; {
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
		if joint += empty; n > 0 {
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
	m := newCollapsed(r, r.K, r.graph.nodes(), all)
	sums := table[float32](r, len(m.own))
	if r.failed != nil {
		return nil, r.failed
	} else if r.saved == nil {
		m.seed(r.labels, keyed.Stream(p.Engine.Key()))
	}
	limit := p.PassesOr(usualPasses)
	parts := []engine.Part{engine.Table(m.roles), engine.Table(m.own), engine.Table(m.classes), engine.Table(sums)}
	err = r.iterate(limit, parts, func(n int) (float64, bool) {
		draws := keyed.Stream(p.Engine.Key())
		for i := 0; i < len(all) && (i%4096 != 0 || !r.cancelled()); i++ {
			m.redraw(i, &draws)
		}
		for i := 0; i < len(sums) && n > limit/2; i++ {
			sums[i] += float32(m.own[i]) + trianglePrior
		}
		return m.joint(), false
	})
	return r.result(func(node int, to []float64) {
		for k := range to {
			to[k] = float64(sums[node*m.k+k])
		}
	}, byWeight), err
}
