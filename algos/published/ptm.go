package published

// This file has PTM's stochastic variational inference.

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/triangle"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/special"
)

const (
	// minibatches is the number of steps in a pass. Every step moves all rows, so many more would cost more than the motifs.
	minibatches = 10
	// recentMotifs is few enough for a float32 sum to keep four digits of each.
	recentMotifs = 256
)

// The cells of PTM. The first five are vectors over the roles, and the last two, for three distinct roles, use entry 0.
const (
	open3 = iota
	full3
	side2
	ends2
	full2
	open0
	full0
	ptmCells
)

var (
	// ptmClasses has the cells of three like roles, of two, and of none. ptmShapes counts the shapes in each cell.
	ptmClasses = [][]int{{open3, full3}, {side2, ends2, full2}, {open0, full0}}
	ptmShapes  = [ptmCells]float64{3, 1, 2, 1, 1, 3, 1}
	// ptmCellsOf has the cells U, S, E and W of an open and of a closed motif.
	ptmCellsOf = [2][4]int{{open3, side2, ends2, open0}, {full3, full2, full2, full0}}
)

// A parsimonious is the posterior of PTM: Dirichlet(G_i) for a node's roles, and Dirichlet(η) for the cells of a class.
type parsimonious[T number] struct {
	*vectors[T]
	motifs       []motif
	motifsOf     []uint32 // how many each node is in
	g, a, target []T
	eta          []float64      // by cell, then role
	masses       []float64      // likewise
	terms        [2]ptmTerms[T] // open and closed
	scratch      [4][]T
}

// ptmTerms are the weights of one kind of motif, as s = S − W, e = E − W and j = U − W − 2s − e, and the sums over
// recent motifs from which the masses of its cells follow.
type ptmTerms[T number] struct {
	weights          [3][]T
	none             T
	s, e, j          []T
	all, withC, ends []T // Σ cpq/Z, Σ c(p + q)/Z, Σ pq/Z
	count            int
}

func (m *parsimonious[T]) allocate(a *allocator, nodes, k int) {
	m.g = denseRows[T](a, nodes, k)
	m.a = denseRows[T](a, nodes, k)
	m.target = denseRows[T](a, nodes, k)
	m.motifsOf = table[uint32](a, nodes)
}

func newParsimonious[T number](a *allocator, s *vectors[T], nodes int, all []motif) (*parsimonious[T], error) {
	m := &parsimonious[T]{vectors: s, motifs: all, eta: make([]float64, ptmCells*s.k), masses: make([]float64, ptmCells*s.k)}
	for kind := range m.terms {
		t := &m.terms[kind]
		s.create(&t.weights[0], &t.weights[1], &t.weights[2], &t.s, &t.e, &t.j, &t.all, &t.withC, &t.ends)
	}
	s.create(&m.scratch[0], &m.scratch[1], &m.scratch[2], &m.scratch[3])
	m.allocate(a, nodes, s.k)
	if err := a.err(); err != nil {
		return nil, err
	}
	for _, x := range all {
		for _, node := range x.nodes {
			m.motifsOf[node]++
		}
	}
	return m, nil
}

// eachClass passes the places in eta of the cells of every class.
func (m *parsimonious[T]) eachClass(each func(places []int)) {
	for c, cells := range ptmClasses {
		places := make([]int, len(cells))
		roles := m.k
		if c == len(ptmClasses)-1 {
			roles = 1
		}
		for x := range roles {
			for i, cell := range cells {
				places[i] = cell*m.k + x
			}
			each(places)
		}
	}
}

// beginStep sets a, and the weight of each cell: exp(ψ(η) − ψ(Σ η of its class))/n, or 1 if uniform.
func (m *parsimonious[T]) beginStep(uniform bool) {
	weights := make([]float64, len(m.eta))
	m.eachClass(func(places []int) {
		sum := 0.0
		for _, at := range places {
			sum += m.eta[at]
		}
		for _, at := range places {
			weights[at] = 1
			if !uniform {
				weights[at] = math.Exp(special.Digamma(m.eta[at])-special.Digamma(sum)) / ptmShapes[at/m.k]
			}
		}
	})
	for kind, cells := range ptmCellsOf {
		t := &m.terms[kind]
		none := weights[cells[3]*m.k]
		t.none = T(none)
		for x := range m.k {
			u, s, e := weights[cells[0]*m.k+x], weights[cells[1]*m.k+x], weights[cells[2]*m.k+x]
			t.weights[0][x], t.weights[1][x], t.weights[2][x] = T(u), T(s), T(e)
			t.s[x] = T(s - none)
			t.e[x] = T(e - none)
			t.j[x] = T(u - 2*s - e + 2*none)
		}
	}
	for node := range m.motifsOf {
		m.expect(m.row(m.a, node), m.row(m.g, node))
	}
	clear(m.target)
	clear(m.masses)
}

// visit adds the exact posterior of a motif's three roles to the targets, and returns its Z. With the rows c, p and q:
//
//	φ_cx = c_x (W + Σ_y p_y q_y e_y + (p_x + q_x) s_x + p_x q_x j_x) / Z
//	φ_px = p_x (W + Σ_y c_y q_y s_y + c_x s_x + q_x e_x + c_x q_x j_x) / Z,      and φ_q likewise
func (m *parsimonious[T]) visit(x motif) T {
	t := &m.terms[x.closed]
	c, p, q := m.row(m.a, int(x.nodes[0])), m.row(m.a, int(x.nodes[1])), m.row(m.a, int(x.nodes[2]))
	leaves, either, bracket, other := m.scratch[0], m.scratch[1], m.scratch[2], m.scratch[3]
	m.Mul(leaves, p, q)
	m.Mix(either, 1, p, 1, q)
	m.Mul(bracket, either, t.s)
	m.MulAdd(bracket, 1, leaves, t.j)
	m.add(bracket, t.none+m.Dot(leaves, t.e), m.ones)
	m.Scale(bracket, 1, 0)
	z := m.Dot(c, bracket) + leastZ
	m.MulAdd(m.row(m.target, int(x.nodes[0])), 1/z, c, bracket)
	for leaf, rows := range [2][2][]T{{p, q}, {q, p}} {
		m.Mul(other, c, rows[1])
		m.Mul(bracket, c, t.s)
		m.MulAdd(bracket, 1, rows[1], t.e)
		m.MulAdd(bracket, 1, other, t.j)
		m.add(bracket, t.none+m.Dot(other, t.s), m.ones)
		m.Scale(bracket, 1, 0)
		m.MulAdd(m.row(m.target, int(x.nodes[1+leaf])), 1/z, rows[0], bracket)
	}
	m.MulAdd(t.all, 1/z, c, leaves)
	m.MulAdd(t.withC, 1/z, c, either)
	m.add(t.ends, 1/z, leaves)
	t.count++
	if t.count == recentMotifs {
		m.collect(int(x.closed))
	}
	return z
}

// collect moves the recent sums to the masses, which are float64: cpq·U/Z, c(p + q − 2pq)·S/Z, pq(1 − c)·E/Z, and
// for W what remains of 1.
func (m *parsimonious[T]) collect(kind int) {
	t := &m.terms[kind]
	cells := ptmCellsOf[kind]
	rest := float64(t.count)
	for x := range m.k {
		all := float64(t.all[x])
		for i, sum := range [3]float64{all, float64(t.withC[x]) - 2*all, float64(t.ends[x]) - all} {
			mass := max(0, sum) * float64(t.weights[i][x])
			m.masses[cells[i]*m.k+x] += mass
			rest -= mass
		}
	}
	m.masses[cells[3]*m.k] += max(0, rest)
	t.count = 0
	for _, v := range [][]T{t.all, t.withC, t.ends} {
		clear(v)
	}
}

// endStep steps every row towards α + scale·Σφ, and every cell towards λ + scale·Σ mass.
func (m *parsimonious[T]) endStep(rows, cells, scale float64) {
	m.collect(0)
	m.collect(1)
	for node := range m.motifsOf {
		g := m.row(m.g, node)
		m.Mix(g, T(1-rows), g, T(rows*scale), m.row(m.target, node))
		m.add(g, T(rows*trianglePrior), m.ones)
	}
	for at, mass := range m.masses {
		m.eta[at] += cells * (trianglePrior + scale*mass - m.eta[at])
	}
}

// seed sets G_ik = α + (motifs of i)·m_ik, and η = λ + the masses of all motifs under uniform weights.
// Without labels, m_ik ~ Exponential(1)/K.
func (m *parsimonious[T]) seed(labels labeller, draws keyed.Stream) {
	for node, count := range m.motifsOf {
		for k := range m.k {
			share := -math.Log1p(-draws.Unit()) / float64(m.k)
			if labels != nil {
				share = seeded(labels(node), k, m.k)
			}
			m.row(m.g, node)[k] = T(trianglePrior + float64(count)*share)
		}
	}
	m.beginStep(true)
	for _, x := range m.motifs {
		m.visit(x)
	}
	m.endStep(0, 1, 1)
}

// bound returns Σ_motifs (u_c + u_p + u_q + ln Z) − Σ_i KL(G_i, α) − Σ_classes KL(η, λ), given Σ ln Z.
func (m *parsimonious[T]) bound(lnZ float64) float64 {
	var q []float64
	prior := make([]float64, max(3, m.k))
	for i := range prior {
		prior[i] = trianglePrior
	}
	for node, count := range m.motifsOf {
		q = m.widen(q, m.row(m.g, node))
		lnZ += float64(count)*logNormaliser(q, m.k) - divergence(q, prior[:m.k])
	}
	m.eachClass(func(places []int) {
		q = q[:0]
		for _, at := range places {
			q = append(q, m.eta[at])
		}
		lnZ -= divergence(q, prior[:len(q)])
	})
	return lnZ
}

// PTM fits the parsimonious triangular model over minibatches of motifs (Yin, Ho and Xing 2013). Its objective is the
// bound, with each motif's term as it stood at its minibatch.
func PTM(p *model.Problem) (*model.Result, error) {
	r, all, err := beginTriangles(p, triangle.PTM)
	if err != nil {
		return nil, err
	}
	m, err := newParsimonious(r.memory, fast(r.K), r.graph.nodes(), all)
	if err != nil {
		return nil, err
	}
	if r.saved == nil {
		m.seed(r.labels, keyed.Stream(p.Engine.Key()))
	}
	steps := r.schedule(rowSteps)
	err = r.iterate(p.PassesOr(usualPasses), []engine.Part{engine.Table(m.g), engine.Table(m.eta)}, func(n int) (float64, bool) {
		key := p.Engine.Key()
		lnZ := 0.0
		for batch := 0; batch < minibatches && !r.cancelled(); batch++ {
			m.beginStep(false)
			for i, x := range all {
				if keyed.Below(keyed.With(key, uint64(i)), minibatches) == uint64(batch) {
					lnZ += special.Ln(float64(m.visit(x)))
				}
			}
			step := steps.step((n-1)*minibatches + batch + 1)
			m.endStep(step, step, minibatches)
		}
		return m.bound(lnZ), false
	})
	return r.result(func(node int, to []float64) { m.widen(to, m.row(m.g, node)) }, byWeight), err
}
