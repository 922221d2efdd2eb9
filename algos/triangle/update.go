package triangle

// This file has one node's update.

import (
	"math/bits"
	"math/rand/v2"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/special"
	"github.com/kithdb/kithdb/internal/vec"
)

const (
	// mostCandidates is what the vector kernels weigh at once.
	mostCandidates = 2 * vec.Lanes
	// voteWeight is the share of the neighbours' mean row in the candidates. The update multiplies, so this is the only way
	// for a new role to enter a row: with 0, a fit would return its start.
	voteWeight = 0.2
	// sharpening holds back the blur of that vote, in which dense graphs collapse after many passes. More of it would
	// keep a fit from repairing a bad start.
	sharpening = 1.1
	// localRounds is few, because the next pass goes on from the result.
	localRounds = 2
	// leastShare is the part of the largest weight that an entry needs to stay. Pure rows are far cheaper than mixed ones.
	leastShare = 0.02
)

// A candidate is a role that a node may take.
type candidate = model.Share[float64]

// An updater is one thread's scratch.
type updater struct {
	*fit
	bundler
	view            view
	votes           []float32 // by role
	place           []uint8   // of each role among the candidates, plus 1
	voted           []uint32
	candidates      []candidate
	messages        []vec.Wide // by bundle
	weights, shares vec.Wide
	ptm             ptmScratch
	masses          []tripleMass
	draws           keyed.Stream
	random          *rand.Rand
	_               [64]byte // so that two threads share no cache line
}

// Needs implements engine.Kernel.
func (f *fit) Needs() engine.Needs { return f.needs(f.K) }

// Worker implements engine.Kernel.
func (f *fit) Worker(int) engine.Update[row] { return f.newUpdater().update }

func (f *fit) newUpdater() *updater {
	u := &updater{
		fit:        f,
		bundler:    bundler{pureRow: make([]uint32, f.K)},
		votes:      make([]float32, f.K),
		place:      make([]uint8, f.K),
		candidates: make([]candidate, 0, mostCandidates),
		masses:     make([]tripleMass, 0, model.Slots*model.Slots*model.Slots),
	}
	u.random = rand.New(&u.draws)
	return u
}

// update gathers a node's partners, lets its neighbours propose roles and its motifs weigh them, and counts the new row.
// Pass 0 only counts, and so does any for a node that rests in a warm start.
func (u *updater) update(n *engine.Node[row], next *row, sums engine.Sums) bool {
	u.view = model.ViewOf(&n.List)
	view := &u.view
	if view.Neighbours == 0 {
		return false
	}
	progress := sums[u.counted:]
	progress.Add(cellLinked, 1)
	u.draws = keyed.Stream(n.Key)
	u.gather(n)
	moving := u.pass > 0 && !u.changes.Rests(n.Number)
	u.propose(n.Row, view, moving)
	u.fetchCandidates(sums)
	choosing := moving && len(u.candidates) > 1 && hasMotifs(view)
	motifs := u.bundle(view, choosing)
	u.messages = flat.Resize(u.messages, len(u.bundles))
	if choosing || u.variant == PTM {
		u.table.messages(u)
	}
	power := 1.0
	if choosing {
		u.weigh()
		power = sharpening
		progress.Add(cellChoosing, 1)
	}
	if moving {
		u.rewrite(next, power)
		if next.entries[0].role != n.Row.entries[0].role {
			progress.Add(cellMoved, 1)
		}
		progress.Add(cellDrift, 1-next.overlap(n.Row))
	}
	if u.pass == u.Passes || u.pass > 0 && u.mayEndEarly {
		next.cover = u.cover(view, next)
		progress.Add(cellJoined, float64(bits.OnesCount32(next.cover>>1)-bits.OnesCount32(n.Row.cover>>1)))
	}
	u.countRoles(view, next, motifs, sums)
	progress.Add(cellScore, u.table.count(u, next, sums))
	for _, c := range u.candidates {
		u.place[c.Community] = 0
	}
	return *next != *n.Row
}

// propose sets the candidates and their places. For a node that is only counted they are its own roles.
func (u *updater) propose(own *row, v *view, moving bool) {
	u.candidates = u.candidates[:0]
	if moving {
		u.vote(own, v)
	} else {
		for _, e := range own.used() {
			u.candidates = append(u.candidates, candidate{Community: e.role, Weight: float64(e.weight)})
		}
	}
	for s, c := range u.candidates {
		u.place[c.Community] = uint8(s + 1)
	}
}

// fetchCandidates asks for what the update will read and add to, which arrives while the motifs are bundled.
func (u *updater) fetchCandidates(sums engine.Sums) {
	roles := u.voted[:0]
	for _, c := range u.candidates {
		roles = append(roles, c.Community)
	}
	u.voted = roles
	u.table.fetch(roles, sums)
	vec.Prefetch(u.lift, roles)
	vec.Prefetch(flat.Cast[[roleTotals]int64](sums[u.cells:]), roles)
}

// vote makes candidates of the largest entries of (1 − ε) θ + ε · (the neighbours' mean row).
// A node in no motif has only its neighbours to go by.
func (u *updater) vote(own *row, v *view) {
	voted := u.voted[:0]
	add := func(r *row, scale float32) {
		for _, e := range r.used() {
			if u.votes[e.role] == 0 {
				voted = append(voted, e.role)
			}
			u.votes[e.role] += scale * e.weight
		}
	}
	if hasMotifs(v) {
		add(own, 1-voteWeight)
	}
	for _, at := range u.rowOf[:v.Neighbours] {
		add(&u.rows[at], voteWeight/float32(v.Neighbours))
	}
	u.voted = voted
	for _, role := range voted {
		u.candidates = model.Insert(u.candidates, candidate{Community: role, Weight: float64(u.votes[role])})
		u.votes[role] = 0
	}
}

// weigh weighs the candidates by the motifs, in a few rounds. MMTM draws the weights, except at the end: its last pass
// stores an expectation, and in a fit of usual length the one before lets the neighbours' draws die away.
func (u *updater) weigh() {
	gibbs := u.variant == MMTM && u.pass < u.Passes-u.Passes/usualPasses
	for range localRounds {
		perMost := 1 / u.heaviest()
		u.weights, u.shares = vec.Wide{}, vec.Wide{}
		for s, c := range u.candidates {
			u.weights[s] = float32(c.Weight * perMost)
		}
		if gibbs {
			u.drawWeights()
		} else {
			u.expectWeights()
		}
	}
}

// expectWeights is the variational step: γ_x = Σ_t w_x m_t(x) / Σ_y w_y m_t(y), and then w_x = exp(ψ(γ_x + α))/D_x.
func (u *updater) expectWeights() {
	vec.FastMotifs.Share(u.messages, u.bundles, &u.weights, &u.shares)
	for s := range u.shares {
		u.shares[s] += alpha
	}
	vec.Fast.ExpDigamma(u.weights[:], u.shares[:])
	for s, c := range u.candidates {
		u.candidates[s].Weight = float64(u.weights[s]) / u.lift[c.Community]
	}
}

func (u *updater) heaviest() (most float64) {
	for _, c := range u.candidates {
		if c.Weight > most {
			most = c.Weight
		}
	}
	return most
}

// rewrite keeps the largest candidates, raised to a power and scaled to sum to 1.
func (u *updater) rewrite(next *row, power float64) {
	kept := make([]candidate, 0, model.Slots)
	most := u.heaviest()
	for _, c := range u.candidates {
		if c.Weight < leastShare*most { // the power can only lower its share
			continue
		}
		c.Weight = special.Exp(power * special.Ln(c.Weight/most))
		if c.Weight >= leastShare {
			kept = model.Insert(kept, c)
		}
	}
	total := 0.0
	for _, c := range kept {
		total += c.Weight
	}
	*next = row{}
	for i, c := range kept {
		next.entries[i] = entry{c.Community, float32(c.Weight / total)}
	}
}

// countRoles adds a node that is in so many motifs to the totals of its roles.
func (u *updater) countRoles(v *view, r *row, motifs float64, sums engine.Sums) {
	for _, e := range r.used() {
		sums.Add(u.cell(e.role, roleMotifs), motifs*float64(e.weight))
	}
	strongest := r.entries[0].role
	sums.Add(u.cell(strongest, roleMembers), 1)
	sums.Add(u.cell(strongest, roleInside), u.support(v, strongest))
}
