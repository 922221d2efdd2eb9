package sbm

import (
	"slices"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/special"
	"github.com/kithdb/kithdb/internal/vec"
)

const (
	// Up to mostDense blocks a node scores them all, and beyond that a shortlist. It changes the fit, so it is a constant.
	mostDense = 128
	// A node keeps its row with this chance, which breaks the two-cycles inside a wave.
	laziness = 0.1
	// A block that scores this far below the best has no chance.
	hopeless = 12
)

// An updater is one thread's scratch.
type updater struct {
	*em
	profiles  [2]profile // c_l = Σ_j A_ij τ_jl, by side
	shortlist profile
	rows      []uint32 // of the tables, with their scales
	factors   []float32
	scores    []float32
	chances   []chance
	_         [64]byte
}

// Worker implements engine.Kernel.
func (m *em) Worker(int) engine.Update[row] {
	u := &updater{em: m, scores: make([]float32, m.t.width)}
	for _, p := range []*profile{&u.profiles[0], &u.profiles[1], &u.shortlist} {
		p.weights = make([]float32, m.t.k)
	}
	return u.update
}

func (u *updater) update(n *engine.Node[row], next *row, sums engine.Sums) bool {
	placed := n.Row.now[0].weight > 0
	silent := u.link == degreeCorrected && len(n.To)+len(attributesOf(&n.List)) == 0
	if placed == (u.mode == arriving) || silent && !placed {
		return false
	}
	u.listen(n)
	if u.mode == arriving || u.mode == updating && keyed.Unit(n.Key) >= laziness {
		u.score(n)
		u.choose(n, next)
	}
	u.tally(n, &next.now, sums)
	if next.now[0].block != n.Row.now[0].block {
		sums.Add(len(u.stats.stepped), 1)
	}
	return next.now != n.Row.now || next.mean != n.Row.mean
}

func (u *updater) listen(n *engine.Node[row]) {
	for side := range u.sides {
		p := &u.profiles[side]
		p.reset()
		to, weights := u.side(&n.List, side)
		y := float32(1)
		for i, j := range to {
			if len(weights) > 0 {
				y = weights[i]
			}
			if m := &n.Rows[j].now; m[0].weight != unit {
				p.add(m, y)
			} else if block := m[0].block; p.weights[block] == 0 {
				p.used, p.weights[block] = append(p.used, uint32(block)), y
			} else {
				p.weights[block] += y
			}
		}
	}
}

func (u *updater) term(row uint32, factor float32) {
	u.rows, u.factors = append(u.rows, row), append(u.factors, factor)
}

// score sets the chances to the posterior, up to a factor. Its logarithm equals the sum over all other nodes:
//
//	s_k = b_k + Σ_l c_l W_kl − θ h_k + Σ_l τ_l C_kl (bernoulli only) + the attributes' terms,    for each side
func (u *updater) score(n *engine.Node[row]) {
	t := &u.t
	u.rows, u.factors = u.rows[:0], u.factors[:0]
	for side := range u.sides {
		first, p := uint32(side*t.k), &u.profiles[side]
		for _, l := range p.used {
			u.term(t.gains+first+l, p.weights[l])
		}
		if u.link != degreeCorrected || u.mode != arriving { // the field of dc is the same for every block until then
			u.term(t.fields+uint32(side), -n.Row.theta[side])
		}
		for _, e := range n.Row.now.used() {
			if u.link == bernoulli {
				u.term(t.costs+first+uint32(e.block), e.share())
			}
		}
	}
	for _, a := range attributesOf(&n.List) {
		u.term(t.attributes+a, 1)
	}
	u.chances = u.chances[:0]
	if t.k > mostDense {
		if u.scoreShortlist(n); len(u.chances) > 0 {
			return
		}
	}
	copy(u.scores, t.row(t.bias))
	vec.Fast.AddRows(u.scores, t.values, u.rows, u.factors)
	best := vec.Fast.Max(u.scores)
	for k, s := range u.scores[:t.k] {
		if s-best > -hopeless {
			u.chances = append(u.chances, chance{uint32(k), float32(special.Exp(float64(s - best)))})
		}
	}
}

// scoreShortlist scores the node's own blocks, and those that its neighbours' blocks link with most.
func (u *updater) scoreShortlist(n *engine.Node[row]) {
	t, list := &u.t, &u.shortlist
	list.reset()
	for side := range u.sides {
		for _, l := range u.profiles[side].used {
			list.add(&t.near[side*t.k+int(l)], u.profiles[side].weights[l])
		}
	}
	for _, k := range list.used {
		u.chances = append(u.chances, chance{k, list.weights[k]})
	}
	voted := truncate(u.chances)
	list.reset()
	list.add(&voted, 1)
	list.add(&n.Row.now, 1)
	list.add(&n.Row.mean, 1)
	scores := u.scores[:len(list.used)]
	for i, k := range list.used {
		scores[i] = t.row(t.bias)[k]
	}
	for r, row := range u.rows {
		values, factor := t.row(row), u.factors[r]
		for i, k := range list.used {
			scores[i] += factor * values[k]
		}
	}
	if u.chances = u.chances[:0]; len(scores) == 0 {
		return
	}
	best := slices.Max(scores)
	for i, s := range scores {
		if s-best > -hopeless {
			u.chances = append(u.chances, chance{list.used[i], float32(special.Exp(float64(s - best)))})
		}
	}
}

// choose writes the algorithm's row.
func (u *updater) choose(n *engine.Node[row], next *row) {
	if u.algorithm != SAEM {
		if next.now = truncate(u.chances); u.algorithm == CEM {
			next.now = pure(next.now[0].block)
		}
		return
	}
	total := float32(0)
	for _, c := range u.chances {
		total += c.weight
	}
	bar := total * float32(keyed.Unit(keyed.Mix(n.Key)))
	for _, c := range u.chances {
		if next.now = pure(uint16(c.block)); bar < c.weight {
			break
		}
		bar -= c.weight
	}
	for _, e := range n.Row.mean.used() { // r ← (1 − g) r + g p
		kept := e.share() * total * (1 - u.step) / u.step
		if at := slices.IndexFunc(u.chances, func(c chance) bool { return c.block == uint32(e.block) }); at >= 0 {
			u.chances[at].weight += kept
		} else {
			u.chances = append(u.chances, chance{uint32(e.block), kept})
		}
	}
	next.mean = truncate(u.chances)
}

// tally adds the node and its ends of its links to the sums.
func (u *updater) tally(n *engine.Node[row], m *mixture, sums engine.Sums) {
	k, out, in := u.t.k, &u.profiles[0], &u.profiles[1]
	for _, e := range m.used() {
		block, share := int(e.block), float64(e.share())
		for _, l := range out.used {
			sums.Add(block*k+int(l), share*float64(out.weights[l]))
		}
		for _, l := range in.used {
			sums.Add(int(l)*k+block, share*float64(in.weights[l]))
		}
		sums.Add(k*k+block, share)
		for _, a := range attributesOf(&n.List) {
			sums.Add(k*k+k+int(a)*k+block, share)
		}
		if selves := len(u.stats.stepped) - k*k; u.link == bernoulli {
			for _, other := range m.used() {
				sums.Add(selves+block*k+int(other.block), share*float64(other.share()))
			}
		}
	}
}
