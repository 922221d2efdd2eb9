package mmsb

// This file has one node's update.

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/internal/special"
)

const (
	leastEntry = 0.02 // fewer links are not worth a slot
	restless   = 0.05 // the share of its links that must change community for a node to count as having moved
)

// The cells of a pass's sums.
const (
	cellChange = iota
	cellJoined
	cells
)

// A shift counts the link ends that an update has moved to another community.
type shift struct {
	all    float64
	joined float64 // those of them that lie in a further community that the node is a member of
}

func (s shift) addTo(sums engine.Sums, times int64) {
	sums.AddTimes(cellChange, s.all, times)
	sums.AddTimes(cellJoined, s.joined, times)
}

// A vote is what a node's neighbours say about one community.
type vote struct {
	k     uint32
	pure  float32 // link weight to neighbours that have no other community; their messages are all alike
	links float32 // the weight of the other links whose messages name it
	a     float32 // Σ y p over those
}

// A candidate is a community of the node's old row, or one with enough votes.
type candidate struct {
	k        uint32
	rate     rate
	links    float32 // the weight of all links that name it
	old      float64 // n_ik before the update
	pure     float64
	a, n     float64
	miss, ln float64 // Π (1 − φ) over links of weight 1, and Σ y ln(1 − φ) over the others
}

// A term is the message p about one community, along a link to a neighbour with several.
type term struct {
	place, link uint32 // of the vote, and later of the candidate; and of the mixedLink
	p           float32
}

// A mixedLink leads to such a neighbour.
type mixedLink struct{ weight, z float64 }

// An updater is one thread's scratch. The rounds run over all of a node's terms at once, and not link by link, because
// rows differ in length and a loop that ends unpredictably costs more than the arithmetic in it.
type updater struct {
	*fit
	at         []uint32                 // the place of each community among the votes, or 0
	votes      []vote                   // the first is a blank, those of the old row follow, and those beyond the length are zero
	pulls      [model.Slots + 2]float32 // π_ik β_k before the update, by place; 0 for the blank and beyond the old row
	candidates []candidate
	live       []uint32 // the places of the candidates that may still get a share
	order      []uint32 // the node's links, those to neighbours with one community first
	links      []mixedLink
	terms      []term
	_          [64]byte // so that two threads share no cache line
}

// bytesPerEntry is the scratch for each link of a long list: its terms, itself, a vote and a candidate.
const bytesPerEntry = 12*model.Slots + 20 + 20 + 72

// Needs implements engine.Kernel. Where the communities are many, their rates change too little in one wave to be worth
// a step after each.
func (f *fit) Needs() engine.Needs {
	needs := engine.Needs{Cells: cells, Totals: totalCells(f.K), BytesPerThread: 4 * f.K, BytesPerEntry: bytesPerEntry}
	if f.K > manyCommunities {
		needs.StaleWaves = engine.Waves/2 - 1
	}
	return needs
}

// manyCommunities is where a step costs about as much as a wave of a small graph.
const manyCommunities = 1 << 10

// Anonymous implements engine.Anonymous.
func (f *fit) Anonymous() {}

// Worker implements engine.Kernel.
func (f *fit) Worker(longest int) engine.Update[row] { return f.newUpdater(longest).update }

func (f *fit) newUpdater(longest int) *updater {
	terms := model.Slots * (longest + 1)
	return &updater{fit: f, at: make([]uint32, f.K), votes: make([]vote, 1, 2+min(terms, f.K)), order: make([]uint32, longest)}
}

// update is one node's update.
func (u *updater) update(n *engine.Node[row], next *row, sums engine.Sums) bool {
	next.unscored = 0
	switch {
	case n.Row.length == 0:
		return false
	case !u.isSettled(n):
		u.renew(n, next).addTo(sums, n.Copies)
	case n.Row.unscored != 0:
		u.score(n, next)
	case n.Row.change == popularityMoved:
		expected := 0.0
		for _, e := range n.Row.used() {
			expected += expectedLinks(n.Row, u.rates.At(e.k), float64(e.n), float64(e.n))
		}
		u.stepPopularity(next, n.Degree(), expected)
	default:
		return false
	}
	return true
}

// score gathers a node's messages, sets its part of the likelihood, and returns its degree.
func (u *updater) score(n *engine.Node[row], next *row) (degree float64) {
	degree, lnRates := u.gather(n)
	next.likelihood = float32(lnRates/2 + degree*special.Ln(float64(n.Row.popularity)))
	return degree
}

// renew sets a node's next row.
func (u *updater) renew(n *engine.Node[row], next *row) shift {
	degree := u.score(n, next)
	u.shareOut()
	change, expected := u.rewrite(n.Row, next)
	u.stepPopularity(next, degree, expected)
	if change.all > restless*degree {
		next.change = membershipsMoved
	}
	return change
}

// stepPopularity takes half a guarded Newton step on ln w, whose prior is Normal(0, 1), towards the degree x that the
// model expects. Expected is the sum of the row's expectedLinks.
func (f *fit) stepPopularity(r *row, degree, expected float64) {
	r.change = nothingMoved
	if f.variant != AMP {
		return
	}
	w := float64(r.popularity)
	x := w * (expected/float64(r.total) + f.Background*(f.totals.At(popularity)-w))
	step := 0.5 * (degree - x - special.Ln(w)) / (degree + special.Above0(x-degree) + 1)
	r.popularity = float32(w * special.Exp(step))
	r.likelihood += float32(degree * step)
	if math.Abs(step) > 2*restless {
		r.change = popularityMoved
	}
}

// expectedLinks returns n_ik β_k (T_k − w_i π_ik(old)). Divided by Σ n, that is a node's expected links in k for w = 1.
func expectedLinks(old *row, r rate, n, oldN float64) float64 {
	return n * float64(r.strength) * special.Above0(float64(r.mass)-oldN*float64(old.popularity/old.total))
}

// isSettled reports whether a node can keep its memberships: its last update changed them little, and at most a quarter of its
// neighbours have moved since.
func (u *updater) isSettled(n *engine.Node[row]) bool {
	if n.Row.change >= linksMoved || u.rates.At(n.Row.entries[0].k).strength < 0 {
		return false
	}
	moved := 0
	for _, summary := range n.Summaries {
		moved += int(summary / summaryMoved & 1)
	}
	return 4*moved <= len(n.To)
}

// rewrite steps the row, n_ik ← (1 − ρ) n_ik + ρ n_k, and keeps the largest entries. It also returns the sum of the
// expectedLinks.
func (u *updater) rewrite(old, next *row) (change shift, expected float64) {
	var room [model.Slots]model.Share[float32]
	kept := room[:0] // with the places of the candidates
	for place := range u.candidates {
		c := &u.candidates[place]
		if n := float32(u.step*c.n + (1-u.step)*c.old); n >= leastEntry {
			kept = model.Insert(kept, model.Share[float32]{Community: uint32(place), Weight: n})
		}
	}
	if len(kept) == 0 {
		kept = append(kept, model.Share[float32]{Weight: leastLinks})
	}
	next.entries = [model.Slots]entry{}
	total := 0.0
	for slot, s := range kept {
		c := &u.candidates[s.Community]
		next.entries[slot] = entry{c.k, s.Weight}
		n := float64(s.Weight)
		total += n
		moved := special.Above0(n - c.old)
		change.all += moved
		if slot > 0 && u.makesMember(next.entries[slot], kept[0].Weight) {
			change.joined += moved
		}
		expected += expectedLinks(old, c.rate, n, c.old)
	}
	next.total = float32(total)
	next.length = uint16(len(kept))
	return change, expected
}
