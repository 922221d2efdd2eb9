package sbm

// This file has the E-step: one node's update.

import (
	"slices"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/special"
	"github.com/kithdb/kithdb/internal/vec"
)

const (
	// Up to mostDense blocks a node scores them all, and beyond that a shortlist. It changes the fit, so it is a constant.
	mostDense = 128
	// A node keeps its row with this chance. Two neighbours in one wave could otherwise swap blocks for ever.
	laziness = 0.1
	// A block that scores this far below the best has no chance: e^−12 is far less than 1/unit.
	hopeless = 12
)

// An updater is one thread's E-step, with its scratch.
type updater struct {
	*em
	profiles  [2]profile // c_l = Σ_j A_ij τ_jl, by side
	shortlist profile
	terms     []uint32 // the vectors of the tables that the scores are a sum of
	factors   []float32
	scores    []float32
	chances   []chance
	_         [64]byte // so that two threads share no cache line
}

// needsOf returns the memory of a pass. Its last cell counts the nodes that moved. An updater has at most 16 words for
// each block, and a term for each of a node's attributes.
func needsOf(t *tables, at layout) engine.Needs {
	return engine.Needs{Cells: at.totals + 1, Totals: at.end - at.totals, BytesPerThread: 64 * t.width, BytesPerEntry: 8}
}

// Needs implements engine.Kernel.
func (m *em) Needs() engine.Needs { return needsOf(&m.t, m.at) }

// Worker implements engine.Kernel.
func (m *em) Worker(int) engine.Update[row] { return m.newUpdater().update }

func (m *em) newUpdater() *updater {
	u := &updater{em: m, scores: make([]float32, m.t.width)}
	for _, p := range []*profile{&u.profiles[0], &u.profiles[1], &u.shortlist} {
		p.weights = make([]float32, m.t.k)
	}
	return u
}

// update is the E-step for one node: gather its neighbours' blocks, score its own, choose a row and tally it.
func (u *updater) update(n *engine.Node[row], next *row, sums engine.Sums) bool {
	placed := n.Row.now.placed()
	if placed == (u.mode == arriving) || !placed && u.silent(&n.List) {
		return false
	}
	u.gather(n)
	if u.mode == arriving || u.mode == updating && keyed.Unit(n.Key) >= laziness && !u.changes.Rests(n.Number) {
		u.score(n)
		u.choose(n, next)
	}
	u.tally(n, &next.now, sums)
	if next.now[0].block != n.Row.now[0].block {
		sums.Add(u.at.totals, 1)
	}
	return next.now != n.Row.now || next.mean != n.Row.mean
}

// gather sets the profiles.
func (u *updater) gather(n *engine.Node[row]) {
	for side := range u.sides {
		p := &u.profiles[side]
		p.reset()
		to, weights := u.Side(&n.List, side)
		y := float32(1)
		first := side * (len(n.To) - len(to))
		for i := range to {
			if len(weights) > 0 {
				y = weights[i]
			}
			if m := &n.Neighbour(first + i).now; m[0].weight == unit {
				p.addBlock(m[0].block, y)
			} else {
				p.add(m, y)
			}
		}
	}
}

func (u *updater) addTerm(vector uint32, factor float32) {
	u.terms = append(u.terms, vector)
	u.factors = append(u.factors, factor)
}

// listTerms lists what the scores are made of. Up to a constant, they equal the papers' sum over all other nodes:
//
//	s_k = b_k + Σ_l c_l W_kl − θ h_k + Σ_l τ_l C_kl (bernoulli only) + the attributes' terms,    for each side
func (u *updater) listTerms(n *engine.Node[row]) {
	t := &u.t
	u.terms, u.factors = u.terms[:0], u.factors[:0]
	for side := range u.sides {
		first := uint32(side * t.k)
		p := &u.profiles[side]
		for _, l := range p.used {
			u.addTerm(t.gains+first+l, p.weights[l])
		}
		if u.law != degreeCorrected || u.mode != arriving { // the field of dc is the same for every block until then
			u.addTerm(t.fields+uint32(side), -n.Row.theta[side])
		}
		if u.law == bernoulli {
			for _, e := range n.Row.now.used() {
				u.addTerm(t.costs+first+uint32(e.block), e.share())
			}
		}
	}
	for _, a := range model.AttributesOf(&n.List) {
		u.addTerm(t.attributes+a, 1)
	}
}

// score sets the chances to the posterior, up to a factor.
func (u *updater) score(n *engine.Node[row]) {
	t := &u.t
	u.listTerms(n)
	if t.k > mostDense {
		u.scoreOnly(u.vote(n))
		if len(u.chances) > 0 {
			return
		}
	}
	copy(u.scores, t.vector(t.bias))
	vec.Fast.AddRows(u.scores, t.values, u.terms, u.factors)
	best := vec.Fast.Max(u.scores)
	u.chances = u.chances[:0]
	for k, s := range u.scores[:t.k] {
		if s-best > -hopeless {
			u.addChance(uint32(k), s-best)
		}
	}
}

func (u *updater) addChance(block uint32, score float32) {
	u.chances = append(u.chances, chance{block, float32(special.Exp(float64(score)))})
}

// vote returns the shortlist: the blocks that the neighbours' blocks link with most, and the node's own.
func (u *updater) vote(n *engine.Node[row]) []uint32 {
	list := &u.shortlist
	list.reset()
	for side := range u.sides {
		for _, l := range u.profiles[side].used {
			list.add(&u.t.near[side*u.t.k+int(l)], u.profiles[side].weights[l])
		}
	}
	u.chances = u.chances[:0]
	for _, k := range list.used {
		u.chances = append(u.chances, chance{k, list.weights[k]})
	}
	voted := truncate(u.chances)
	list.reset()
	list.add(&voted, 1)
	list.add(&n.Row.now, 1)
	list.add(&n.Row.mean, 1)
	return list.used
}

// scoreOnly sets the chances of some blocks, exactly.
func (u *updater) scoreOnly(blocks []uint32) {
	u.chances = u.chances[:0]
	if len(blocks) == 0 {
		return
	}
	scores := u.scores[:len(blocks)]
	bias := u.t.vector(u.t.bias)
	for i, k := range blocks {
		scores[i] = bias[k]
	}
	for at, term := range u.terms {
		values := u.t.vector(term)
		factor := u.factors[at]
		for i, k := range blocks {
			scores[i] += factor * values[k]
		}
	}
	best := slices.Max(scores)
	for i, s := range scores {
		if s-best > -hopeless {
			u.addChance(blocks[i], s-best)
		}
	}
}

// choose writes the algorithm's row.
func (u *updater) choose(n *engine.Node[row], next *row) {
	switch u.algorithm {
	case VEM:
		next.now = truncate(u.chances)
	case CEM:
		next.now = pure(truncate(u.chances)[0].block)
	case SAEM:
		total := float32(0)
		for _, c := range u.chances {
			total += c.weight
		}
		u.draw(&next.now, total*float32(keyed.Unit(keyed.Mix(n.Key))))
		next.mean = u.average(&n.Row.mean, total)
	}
}

// draw sets m to the block at which the running sum of the chances passes bar.
func (u *updater) draw(m *mixture, bar float32) {
	for _, c := range u.chances {
		*m = pure(uint16(c.block))
		if bar < c.weight {
			return
		}
		bar -= c.weight
	}
}

// average returns (1 − g) mean + g p, for the step g and the posterior p, whose chances sum to total. It spoils them.
func (u *updater) average(mean *mixture, total float32) mixture {
	for _, e := range mean.used() {
		kept := e.share() * total * (1 - u.step) / u.step
		if at := slices.IndexFunc(u.chances, func(c chance) bool { return c.block == uint32(e.block) }); at >= 0 {
			u.chances[at].weight += kept
		} else {
			u.chances = append(u.chances, chance{uint32(e.block), kept})
		}
	}
	return truncate(u.chances)
}

// tally adds the node and its ends of its links to the sums.
func (u *updater) tally(n *engine.Node[row], m *mixture, sums engine.Sums) {
	k := u.t.k
	out, in := &u.profiles[0], &u.profiles[1]
	for _, e := range m.used() {
		block := int(e.block)
		share := float64(e.share())
		for _, l := range out.used {
			sums.Add(block*k+int(l), share*float64(out.weights[l]))
		}
		for _, l := range in.used {
			sums.Add(int(l)*k+block, share*float64(in.weights[l]))
		}
		sums.Add(u.at.sizes+block, share)
		for _, a := range model.AttributesOf(&n.List) {
			sums.Add(u.at.attributes+int(a)*k+block, share)
		}
		if u.law == bernoulli {
			for _, other := range m.used() {
				sums.Add(u.at.selves+block*k+int(other.block), share*float64(other.share()))
			}
		}
	}
}
