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

const (
	trianglePrior = 0.1 // α of a row, and λ of a class
	minibatches   = 10
)

// A motif is a centre and two leaves.
type motif struct {
	nodes  [3]uint32
	closed uint32
}

func beginTriangles(p *model.Problem, v triangle.Variant) (*run, []motif, error) {
	index, err := p.Motifs()
	if err != nil {
		return nil, nil, err
	}
	r, err := begin(p, func(*run) (multilevel.Partition, error) { return triangle.Start(p, v) })
	if err != nil {
		return nil, nil, err
	}
	p.Notef("the published form explains only the shapes of motifs, and may end far below its start; the sparse form does better")
	all := table[motif](r, int(index.Len()))[:0]
	if r.failed != nil {
		return nil, nil, r.failed
	}
	err = index.Each(func(centre, a, b uint32, closed bool) {
		all = append(all, motif{nodes: [3]uint32{centre, a, b}})
		if closed {
			all[len(all)-1].closed = 1
		}
	})
	return r, all, err
}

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
	ptmClasses = [][]int{{open3, full3}, {side2, ends2, full2}, {open0, full0}}
	ptmShapes  = [ptmCells]float64{3, 1, 2, 1, 1, 3, 1}
	// ptmCellsOf has the cells U, S, E and W of an open and of a closed motif.
	ptmCellsOf = [2][4]int{{open3, side2, ends2, open0}, {full3, full2, full2, full0}}
)

// A parsimonious is the posterior of PTM.
type parsimonious[T number] struct {
	*space[T]
	motifs       []motif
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

func newParsimonious[T number](r *run, s *space[T], nodes int, all []motif) *parsimonious[T] {
	m := &parsimonious[T]{
		space: s, motifs: all, g: table[T](r, nodes*s.width), a: table[T](r, nodes*s.width), target: table[T](r, nodes*s.width),
		eta: make([]float64, ptmCells*s.k), masses: make([]float64, ptmCells*s.k),
	}
	for kind := range m.terms {
		t := &m.terms[kind]
		for _, v := range []*[]T{&t.weights[0], &t.weights[1], &t.weights[2], &t.s, &t.e, &t.j, &t.all, &t.withC, &t.ends} {
			*v = s.vector()
		}
	}
	for i := range m.scratch {
		m.scratch[i] = s.vector()
	}
	return m
}

// eachClass passes the places in eta of the cells of every class.
func (m *parsimonious[T]) eachClass(each func(places []int)) {
	for c, cells := range ptmClasses {
		places := make([]int, len(cells))
		for x := 0; x < m.k && (x == 0 || c < 2); x++ {
			for i, cell := range cells {
				places[i] = cell*m.k + x
			}
			each(places)
		}
	}
}

// beginStep sets a, and the weight of each cell: exp(ψ(η) − ψ(Σ η of its class))/n, or 1 if flat.
func (m *parsimonious[T]) beginStep(flat bool) {
	weights := make([]float64, len(m.eta))
	m.eachClass(func(places []int) {
		sum := 0.0
		for _, at := range places {
			sum += m.eta[at]
		}
		for _, at := range places {
			if weights[at] = 1; !flat {
				weights[at] = math.Exp(special.Digamma(m.eta[at])-special.Digamma(sum)) / ptmShapes[at/m.k]
			}
		}
	})
	for kind, cells := range ptmCellsOf {
		t, none := &m.terms[kind], weights[cells[3]*m.k]
		t.none = T(none)
		for x := range m.k {
			u, s, e := weights[cells[0]*m.k+x], weights[cells[1]*m.k+x], weights[cells[2]*m.k+x]
			t.weights[0][x], t.weights[1][x], t.weights[2][x] = T(u), T(s), T(e)
			t.s[x], t.e[x], t.j[x] = T(s-none), T(e-none), T(u-2*s-e+2*none)
		}
	}
	for node := range len(m.g) / m.width {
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
	z := m.Dot(c, bracket) + 1e-30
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
	if t.count++; t.count == 256 {
		m.collect(int(x.closed))
	}
	return z
}

// collect moves the recent sums to the masses, which are float64: cpq·U/Z, c(p + q − 2pq)·S/Z, pq(1 − c)·E/Z, and
// for W what remains of 1.
func (m *parsimonious[T]) collect(kind int) {
	t, cells := &m.terms[kind], ptmCellsOf[kind]
	rest := float64(t.count)
	for x := range m.k {
		all := float64(t.all[x])
		for i, sum := range [3]float64{all, float64(t.withC[x]) - 2*all, float64(t.ends[x]) - all} {
			mass := max(0, sum) * float64(t.weights[i][x])
			m.masses[cells[i]*m.k+x], rest = m.masses[cells[i]*m.k+x]+mass, rest-mass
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
	for node := range len(m.g) / m.width {
		g := m.row(m.g, node)
		m.Mix(g, T(1-rows), g, T(rows*scale), m.row(m.target, node))
		m.add(g, T(rows*trianglePrior), m.ones)
	}
	for at, mass := range m.masses {
		m.eta[at] += cells * (trianglePrior + scale*mass - m.eta[at])
	}
}

// seed sets G_ik = α + (motifs of i)·m_ik, and η = λ + the masses of all motifs under flat weights.
func (m *parsimonious[T]) seed(labels []uint32, draws keyed.Stream) {
	for node, count := range m.motifsOf() {
		for k := range m.k {
			share := -math.Log1p(-draws.Unit()) / float64(m.k)
			if labels != nil {
				share = seeded(labels[node], k, m.k)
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

func (m *parsimonious[T]) motifsOf() []uint32 {
	counts := make([]uint32, len(m.g)/m.width)
	for _, x := range m.motifs {
		for _, node := range x.nodes {
			counts[node]++
		}
	}
	return counts
}

// bound returns Σ_motifs (u_c + u_p + u_q + ln Z) − Σ_i KL(G_i, α) − Σ_classes KL(η, λ), given Σ ln Z.
func (m *parsimonious[T]) bound(lnZ float64) float64 {
	var q []float64
	prior := make([]float64, max(3, m.k))
	for i := range prior {
		prior[i] = trianglePrior
	}
	for node, count := range m.motifsOf() {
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
	m := newParsimonious(r, fast(r.K), r.graph.nodes(), all)
	if r.failed != nil {
		return nil, r.failed
	} else if r.saved == nil {
		m.seed(r.labels, keyed.Stream(p.Engine.Key()))
	}
	steps := r.schedule(schedule{1024, 0.5})
	err = r.iterate(p.PassesOr(usualPasses), []engine.Part{engine.Table(m.g), engine.Table(m.eta)}, func(n int) (float64, bool) {
		key, lnZ := p.Engine.Key(), 0.0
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
