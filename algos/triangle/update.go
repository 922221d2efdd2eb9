package triangle

import (
	"math"
	"math/rand/v2"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/special"
	"github.com/kithdb/kithdb/internal/vec"
)

const (
	mostCandidates = 2 * vec.Lanes
	voteWeight     = 0.2 // of the neighbours' mean row; it is the only way for a new role to enter a row
	sharpening     = 1.1 // holds back the blur of that vote
	localRounds    = 2
	leastShare     = 0.02 // of the largest weight, for an entry to stay
)

// BytesPerEntry is the scratch for each word of a node's view: a partner's class, or a bundle and its message.
const BytesPerEntry = 184

type candidate struct {
	role   uint32
	weight float64
}

// An updater is one thread's scratch.
type updater struct {
	*fit
	bundler
	votes           []float32 // by role
	place           []uint8   // of each role among the candidates, plus 1
	voted           []uint32
	candidates      []candidate
	messages        []vec.Wide // by bundle
	weights, shares vec.Wide
	ptm             ptmScratch
	masses          []cellMass
	draws           keyed.Stream
	random          *rand.Rand
	_               [64]byte
}

// Needs implements engine.Kernel.
func (f *fit) Needs() engine.Needs {
	return engine.Needs{Cells: f.counted() + extraCells, BytesPerThread: 9 * f.K, BytesPerEntry: BytesPerEntry}
}

// Worker implements engine.Kernel.
func (f *fit) Worker(int) engine.Update[row] { return f.newUpdater().update }

func (f *fit) newUpdater() *updater {
	const slots = membership.Slots
	u := &updater{fit: f, votes: make([]float32, f.K), place: make([]uint8, f.K), masses: make([]cellMass, 0, slots*slots*slots)}
	u.classes = make([]uint32, f.K)
	u.random = rand.New(&u.draws)
	return u
}

func (u *updater) update(n *engine.Node[row], next *row, sums engine.Sums) bool {
	view := viewOf(n)
	if view.neighbours == 0 {
		return false
	}
	sums.Add(u.counted()+cellLinked, 1)
	u.draws = keyed.Stream(n.Key)
	if u.classify(n); u.pass > 0 {
		u.vote(n.Row, view)
	} else {
		u.candidates = u.candidates[:0]
		for _, e := range n.Row.used() {
			u.candidates = append(u.candidates, candidate{e.role, float64(e.weight)})
		}
	}
	for s, c := range u.candidates {
		u.place[c.role] = uint8(s + 1)
	}
	open := len(u.candidates) > 1 && view.hasMotifs() && u.pass > 0
	motifs := u.bundle(view, open)
	if u.messages = flat.Resize(u.messages, len(u.bundles)); open || u.variant == PTM {
		u.table.messages(u)
	}
	power := 1.0
	if open {
		u.weigh()
		power = sharpening
		sums.Add(u.counted()+cellOpen, 1)
	}
	if u.pass > 0 {
		if u.rewrite(next, power); next.entries[0].role != n.Row.entries[0].role {
			sums.Add(u.counted()+cellMoved, 1)
		}
		sums.Add(u.counted()+cellDrift, 1-next.overlap(n.Row))
		if u.pass == u.Passes {
			next.cover = u.cover(view, next)
		}
	}
	for _, e := range next.used() {
		sums.Add(u.cell(e.role, roleMotifs), float64(motifs)*float64(e.weight))
	}
	strongest := next.entries[0].role
	sums.Add(u.cell(strongest, roleMembers), 1)
	sums.Add(u.cell(strongest, roleInside), u.support(view, strongest))
	sums.Add(u.counted()+cellScore, u.table.count(u, next, sums))
	for _, c := range u.candidates {
		u.place[c.role] = 0
	}
	return *next != *n.Row
}

// vote sets the candidates to the largest entries of (1 − ε) θ + ε · (the neighbours' mean row).
// A node in no motif has only its neighbours to go by.
func (u *updater) vote(own *row, v view) {
	voted := u.voted[:0]
	add := func(r *row, scale float32) {
		for _, e := range r.used() {
			if u.votes[e.role] == 0 {
				voted = append(voted, e.role)
			}
			u.votes[e.role] += scale * e.weight
		}
	}
	if v.hasMotifs() {
		add(own, 1-voteWeight)
	}
	for _, class := range u.classOf[:v.neighbours] {
		add(&u.rows[class], voteWeight/float32(v.neighbours))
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
// MMTM draws each motif's role and then w_x ~ Gamma(γ_x + α), except at the end: its last pass stores an
// expectation, and in a fit of usual length the one before lets the neighbours' draws die away.
func (u *updater) weigh() {
	gibbs := u.variant == MMTM && u.pass < u.Passes-u.Passes/usualPasses
	for range localRounds {
		perMost := 1 / u.heaviest()
		u.weights, u.shares = vec.Wide{}, vec.Wide{}
		for s, c := range u.candidates {
			u.weights[s] = float32(c.weight * perMost)
		}
		if gibbs {
			u.drawRoles()
			for s := range u.candidates {
				u.candidates[s].weight = u.drawGamma(float64(u.shares[s]) + alpha)
			}
			continue
		}
		vec.FastMotifs.Share(u.messages, u.bundles, &u.weights, &u.shares)
		for s := range u.shares {
			u.shares[s] += alpha
		}
		vec.Fast.ExpDigamma(u.weights[:], u.shares[:])
		for s, c := range u.candidates {
			u.candidates[s].weight = float64(u.weights[s]) / u.lift[c.role]
		}
	}
}

func (u *updater) heaviest() (most float64) {
	for _, c := range u.candidates {
		if c.weight > most {
			most = c.weight
		}
	}
	return most
}

// drawRoles counts in shares the role that is drawn for each motif.
func (u *updater) drawRoles() {
	var upTo [mostCandidates]float64
	last := len(u.candidates) - 1
	for t, b := range u.bundles {
		total := 0.0
		for s, m := range u.messages[t][:last+1] {
			total += float64(u.weights[s] * m)
			upTo[s] = total
		}
		for range int(b.Count) {
			s := 0
			for bar := total * u.draws.Unit(); s < last && bar > upTo[s]; {
				s++
			}
			u.shares[s]++
		}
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

// rewrite keeps the largest candidates, raised to a power and scaled to sum to 1.
func (u *updater) rewrite(next *row, power float64) {
	var room [membership.Slots]candidate
	kept, total, most := room[:0], 0.0, u.heaviest()
	for _, c := range u.candidates {
		if c.weight < leastShare*most { // the power can only lower its share
			continue
		}
		if c.weight = special.Exp(power * special.Ln(c.weight/most)); c.weight >= leastShare {
			kept = insert(kept, c, membership.Slots)
		}
	}
	for _, c := range kept {
		total += c.weight
	}
	*next = row{}
	for i, c := range kept {
		next.entries[i] = entry{c.role, float32(c.weight / total)}
	}
}
