package triangle

import (
	"math"
	"math/rand/v2"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/special"
)

const (
	mostCandidates = 16
	voteWeight     = 0.2 // of the neighbours' mean row; it is the only way for a new role to enter a row
	sharpening     = 1.1 // holds back the blur of that vote
	localRounds    = 2
	leastShare     = 0.02 // of the largest weight, for an entry to stay
)

// BytesPerEntry is the scratch for each word of a node's view: a bundle and its messages.
const BytesPerEntry = 8*mostCandidates + 64

type candidate struct {
	role   uint32
	weight float64
}

// An updater is one thread's scratch.
type updater struct {
	*fit
	bundler
	votes      []float32 // by role
	place      []uint8   // of each role among the candidates, plus 1
	voted      []uint32
	candidates []candidate
	messages   []float64
	masses     []cellMass
	draws      keyed.Stream
	random     *rand.Rand
	_          [64]byte
}

// Needs implements engine.Kernel.
func (f *fit) Needs() engine.Needs {
	return engine.Needs{Cells: f.table.cells() + f.K + extraCells, BytesPerThread: 9 * f.K, BytesPerEntry: BytesPerEntry}
}

// Commit implements engine.Kernel. The triangle models keep no totals between waves.
func (f *fit) Commit(_, _ *row, _ engine.Sums) {}

// EndWave implements engine.Kernel.
func (f *fit) EndWave([]engine.Sums) {}

// Worker implements engine.Kernel.
func (f *fit) Worker(int) engine.Update[row] {
	const slots = membership.Slots
	u := &updater{fit: f, votes: make([]float32, f.K), place: make([]uint8, f.K), masses: make([]cellMass, 0, slots*slots*slots)}
	u.classes = make([]uint32, f.K)
	u.random = rand.New(&u.draws)
	return u.update
}

func (u *updater) update(n *engine.Node[row], next *row, sums engine.Sums) bool {
	view := viewOf(n)
	if len(view.neighbours) == 0 {
		return false
	}
	u.draws = keyed.Stream(n.Key)
	if u.pass > 0 {
		u.vote(n, view)
	}
	open := len(u.candidates) > 1 && len(view.own)+len(view.others) > 0 && u.pass > 0
	motifs := u.bundle(n, view, open)
	if open {
		u.weigh(n)
	}
	cells := u.table.cells()
	if u.pass > 0 {
		if u.rewrite(next); next.entries[0].role != n.Row.entries[0].role {
			sums.Add(cells+u.K+cellMoved, 1)
		}
		if u.pass == u.passes {
			next.cover = u.cover(n, view, next)
		}
	}
	for _, e := range next.used() {
		sums.Add(cells+int(e.role), float64(motifs)*float64(e.weight))
	}
	score := 0.0
	for _, b := range u.bundles {
		if b.owned > 0 {
			score += float64(b.owned) * u.table.count(u, int(b.kind), next, &n.Rows[b.a], &n.Rows[b.b], float64(b.owned), sums)
		}
	}
	sums.Add(cells+u.K+cellScore, score)
	return *next != *n.Row
}

// vote sets the candidates to the largest entries of (1 − ε) θ + ε · (the neighbours' mean row).
// A node in no motif has only its neighbours to go by.
func (u *updater) vote(n *engine.Node[row], v view) {
	voted := u.voted[:0]
	add := func(r *row, scale float32) {
		for _, e := range r.used() {
			if u.votes[e.role] == 0 {
				voted = append(voted, e.role)
			}
			u.votes[e.role] += scale * e.weight
		}
	}
	if len(v.own)+len(v.others) > 0 {
		add(n.Row, 1-voteWeight)
	}
	for _, j := range v.neighbours {
		add(&n.Rows[j], voteWeight/float32(len(v.neighbours)))
	}
	u.voted, u.candidates = voted, u.candidates[:0]
	for _, role := range voted {
		u.candidates = insert(u.candidates, candidate{role, float64(u.votes[role])}, mostCandidates)
		u.votes[role] = 0
	}
}

// insert adds c to a list of at most limit that falls by weight, with ties going to the lower role.
func insert(list []candidate, c candidate, limit int) []candidate {
	before := func(o candidate) bool { return c.weight > o.weight || c.weight == o.weight && c.role < o.role }
	if len(list) < limit {
		list = append(list, c)
	} else if !before(list[limit-1]) {
		return list
	}
	at := len(list) - 1
	for ; at > 0 && before(list[at-1]); at-- {
		list[at] = list[at-1]
	}
	list[at] = c
	return list
}

// weigh lets the motifs speak. Each round sets γ_x = Σ_t w_x m_t(x) / Σ_y w_y m_t(y) and w_x = exp(ψ(γ_x + α))/D_x.
// MMTM draws each motif's role and then w_x ~ Gamma(γ_x + α), except in its last pass, which stores an expectation.
func (u *updater) weigh(n *engine.Node[row]) {
	size := len(u.candidates)
	var weights, gammas [mostCandidates]float64
	w, gamma := weights[:size], gammas[:size]
	for s, c := range u.candidates {
		w[s], u.place[c.role] = c.weight, uint8(s+1)
	}
	u.messages = flat.Resize(u.messages, size*len(u.bundles))
	for t, b := range u.bundles {
		u.table.message(u, int(b.kind), &n.Rows[b.a], &n.Rows[b.b], u.messages[t*size:][:size])
	}
	gibbs := u.variant == MMTM && u.pass < u.passes
	for range localRounds {
		clear(gamma)
		for t, b := range u.bundles {
			m, total := u.messages[t*size:][:size], 0.0
			for s, v := range m {
				total += w[s] * v
			}
			if gibbs {
				u.drawRoles(b.count, w, m, total, gamma)
				continue
			}
			scale := float64(b.count) / total
			for s, v := range m {
				gamma[s] += v * scale
			}
		}
		for s, c := range u.candidates {
			if gibbs {
				w[s] = u.drawGamma(gamma[s] + alpha)
			} else {
				w[s] = special.Exp(special.Digamma(w[s]*gamma[s]+alpha)) / u.lift[c.role]
			}
		}
	}
	for s, c := range u.candidates {
		u.candidates[s].weight, u.place[c.role] = special.Exp(sharpening*special.Ln(w[s])), 0
	}
}

func (u *updater) drawRoles(count uint32, w, m []float64, total float64, gamma []float64) {
	for range count {
		s := 0
		for bar := total * u.draws.Unit(); s < len(m)-1 && bar > w[s]*m[s]; s++ {
			bar -= w[s] * m[s]
		}
		gamma[s]++
	}
}

// drawGamma draws from Gamma(shape, 1) by the method of Marsaglia and Tsang. A shape under 1 can underflow.
func (u *updater) drawGamma(shape float64) float64 {
	if shape < 1 {
		return max(1e-100, u.drawGamma(shape+1)*special.Exp(special.Ln(u.draws.Unit())/shape))
	}
	d := shape - 1.0/3
	for c := 1 / math.Sqrt(9*d); ; {
		x := u.random.NormFloat64()
		if v := 1 + c*x; v > 0 && special.Ln(u.draws.Unit()) < x*x/2+d*(1-v*v*v+3*special.Ln(v)) {
			return d * v * v * v
		}
	}
}

// rewrite keeps the largest candidates, scaled to sum to 1.
func (u *updater) rewrite(next *row) {
	var room [membership.Slots]candidate
	kept, total := room[:0], 0.0
	for _, c := range u.candidates {
		kept = insert(kept, c, membership.Slots)
	}
	for i, c := range kept {
		if c.weight < leastShare*kept[0].weight {
			kept = kept[:i]
			break
		}
		total += c.weight
	}
	*next = row{}
	for i, c := range kept {
		next.entries[i] = entry{c.role, float32(c.weight / total)}
	}
}
