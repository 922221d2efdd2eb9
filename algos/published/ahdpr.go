package published

// This file has what aHDPR adds to a-MMSB: the sticks and the pruning.

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"

	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/special"
)

// useSticks turns a-MMSB into aHDPR: the prior is K + 1 stick weights that start equal, and pairs get the structured update.
// Both concentrations are 1. The last weight is the rest of the stick: it counts in ΣG_i, but is no community.
func (m *assortative[T]) useSticks() {
	share := 1 / float64(m.k+1)
	m.prior, m.base = m.filled(share), m.filled(share)
	m.scalars[0].rest = share
	m.isStructured = true
}

// withRest widens a vector, and appends b_{K+1} if the model has sticks.
func (m *assortative[T]) withRest(to []float64, x []T) []float64 {
	to = m.widen(to, x)
	if m.scalars[0].rest > 0 {
		to = append(to, m.scalars[0].rest)
	}
	return to
}

// bisections leave an interval about as narrow as a float64 can hold.
const bisections = 50

// solveSticks maximises the bound in b. With S_k the mean of ψ(G_ik) − ψ(ΣG_i), that is at b_k = ψ⁻¹(S_k + ν), for the
// ν at which they sum to 1.
func (m *assortative[T]) solveSticks() {
	means, sticks := make([]float64, m.k+1), make([]float64, m.k+1)
	var g []float64
	for node := range m.nodes() {
		g = m.withRest(g, m.posterior(m.scratch[0], node))
		all := special.Digamma(total(g))
		for k, v := range g {
			means[k] += (special.Digamma(v) - all) / float64(m.nodes())
		}
	}
	// The largest b_k lies between 1/(K + 1) and 1, which brackets ν.
	lo := special.Digamma(1/float64(m.k+1)) - slices.Max(means)
	hi := special.Digamma(1) - slices.Max(means)
	for range bisections {
		for k, s := range means {
			sticks[k] = inverseDigamma(s + (lo+hi)/2)
		}
		if total(sticks) > 1 {
			hi = (lo + hi) / 2
		} else {
			lo = (lo + hi) / 2
		}
	}
	for k, b := range sticks[:m.k] {
		m.prior[k] = T(b)
	}
	m.scalars[0].rest = sticks[m.k]
}

// inverseDigamma takes six Newton steps from the first guess of Minka (2000, appendix C), which gives 14 digits.
// The derivative of ψ is ζ(2, x).
func inverseDigamma(y float64) float64 {
	const euler = 0.5772 // −ψ(1)
	x := math.Exp(y) + 0.5
	if y < -2.22 {
		x = -1 / (y + euler)
	}
	for range 6 {
		x -= (special.Digamma(x) - y) / mathext.Zeta(2, x)
	}
	return x
}

// bound returns Σ_pairs (u_i + u_j + ln Z) − Σ_i KL(G_i, α) − Σ_k KL(λ_k, (1, 1)). It takes O(N²K).
func (m *assortative[T]) bound() (bound float64) {
	m.beginStep()
	prior := m.withRest(nil, m.prior)
	var g []float64
	for i := range m.nodes() {
		ai, _ := m.touch(i)
		g = m.withRest(g, m.posterior(m.scratch[0], i))
		bound += float64(m.nodes()-1)*logNormaliser(g, m.k) - divergence(g, prior)
		for j := range i {
			y := flat.Count(m.linked(i, j))
			bound += math.Log(float64(m.structured(ai, m.row(m.a, j), y, m.scratch[1], m.scratch[2], m.scratch[3])))
		}
	}
	for _, l := range m.lambda[:m.k] {
		bound -= divergence(l[:], []float64{1, 1})
	}
	return bound
}

// The pruning rule is kithdb's own reading of the paper.
const (
	trialNodes  = 10 // on which a move is judged, since the whole bound takes O(N²K)
	prunedOneIn = 10 // of the communities, at most, in one pass
)

// prune tries to remove each community with Σ_i π_ic < ln K, smallest first, and keeps a move if it raises the bound
// on the nodes with the most of it.
func (m *assortative[T]) prune(cancelled func() bool) {
	masses := make([]float64, m.k)
	for node := range m.nodes() {
		g := m.posterior(m.scratch[0], node)
		all := float64(m.sum(g))
		for k := range masses {
			masses[k] += float64(g[k]) / all
		}
	}
	small := math.Log(float64(m.k))
	for left := max(1, m.k/prunedOneIn); left > 0 && m.k > 2 && !cancelled(); {
		c := slices.Index(masses, slices.Min(masses))
		if masses[c] >= small {
			return
		}
		trial := m.around(c)
		before := trial.bound()
		trial.remove(c)
		if trial.bound() <= before {
			masses[c] = math.Inf(1)
			continue
		}
		m.remove(c)
		masses[c] = masses[m.k]
		masses = masses[:m.k]
		left--
	}
}

// around returns a copy of the model on the nodes with the largest G_ic.
func (m *assortative[T]) around(c int) *assortative[T] {
	top := make([]model.Share[float64], 0, trialNodes) // of nodes, in place of communities
	for node := range m.nodes() {
		top = model.Insert(top, model.Share[float64]{Community: uint32(node), Weight: float64(m.row(m.excess, node)[c])})
	}
	g := &graph{starts: []int{0}}
	for _, a := range top {
		for j, b := range top {
			if m.linked(int(a.Community), int(b.Community)) {
				g.to = append(g.to, uint32(j))
			}
		}
		g.starts = append(g.starts, len(g.to))
	}
	s := *m.vectors
	s.ones = slices.Clone(s.ones)
	sub, _ := newAssortative(nil, &s, g) // the heap refuses nothing
	copy(sub.prior, m.prior)
	copy(sub.base, m.base)
	copy(sub.lambda, m.lambda)
	copy(sub.scalars, m.scalars)
	for i, a := range top {
		copy(sub.row(sub.excess, i), m.row(m.excess, int(a.Community)))
	}
	return sub
}

// remove shares community c out equally among the others, and gives its place to the last.
func (m *assortative[T]) remove(c int) {
	last := m.k - 1
	m.shrinkTo(last)
	m.lambda[c] = m.lambda[last]
	for _, table := range [][]T{m.prior, m.base, m.excess} {
		for row := range slices.Chunk(table, m.width) {
			share := row[c] / T(last)
			row[c] = row[last]
			row[last] = 0
			m.add(row, share, m.ones)
		}
	}
}

// shrinkTo makes padding of the communities from k on.
func (m *assortative[T]) shrinkTo(k int) {
	m.k = k
	m.scalars[0].k = k
	clear(m.ones[k:])
}
