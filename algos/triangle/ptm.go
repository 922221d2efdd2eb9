package triangle

// This file has PTM's weights, messages and counts.

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/special"
	"github.com/kithdb/kithdb/internal/vec"
)

// PTM sorts motifs into classes by the role that two or three members share, and a class into cells by shape. There are
// five cells for each role x, and after those of all roles two for three distinct roles.
const (
	open3 = iota // all three have x
	full3
	side2 // open, and the centre and one leaf have x
	ends2 // open, and the two leaves have x
	full2
	perRole
)

func ptmCells(k int) int { return perRole*k + 2 }

// A sharing gives, for one kind of motif, the cell that applies when role x is shared by all three members, by the
// node and a, by the node and b, and by a and b.
type sharing struct{ all, withA, withB, partners uint32 }

var sharings = [kinds]sharing{
	centre: {open3, side2, side2, ends2},
	leaf:   {open3, side2, ends2, side2},
	full:   {full3, full2, full2, full2},
}

// ptm is PTM's table, with a weight for each cell.
type ptm struct {
	k       int
	weights []float32
}

const (
	// tiny keeps a divisor above 0. V must get no larger prior: it is about 1e-13 with 25,000 roles, and any more would
	// erase the lift.
	tiny = 1e-100
	// leastDistinct bounds V_0, which is a difference and may round to less than 0.
	leastDistinct = 1e-9
	// mostWeight leaves room for a sum of weights in a float32. Lifts reach 1/π³.
	mostWeight = 1e30
)

// rebuild multiplies each class by its lift, the ratio of its share of the motifs to its share V under random roles,
// so that a link is evidence of a shared role. The paper takes the motifs as given, which is r = 1. With A the sum of
// N + λ over a class, and n the shapes in a cell:
//
//	V_xxx = π_x³      V_xx = 3π_x²(1 − π_x)      V_0 = 1 − Σ_x (V_xxx + V_xx)      r = A / (V Σ A)
//	W = r · exp(ψ(N + λ) − ψ(A)) / n
//	D_x = r_xxx π_x² + 2 r_xx π_x (1 − π_x) + Σ_{y≠x} r_yy π_y² + r_0 ((1 − π_x)² − Σ_{y≠x} π_y²)
func (t *ptm) rebuild(counts []float64, share func(x int) float64, lift []float64) {
	total := 0.0
	for _, n := range counts {
		total += n + lambda
	}
	class := func(at int, volume float64, shapes ...float64) (r float64) {
		sum := 0.0
		for i := range shapes {
			sum += counts[at+i] + lambda
		}
		r = sum / total / max(volume, tiny)
		all := special.Digamma(sum)
		for i, n := range shapes {
			t.weights[at+i] = float32(min(mostWeight, r*special.Exp(special.Digamma(counts[at+i]+lambda)-all)/n))
		}
		return r
	}
	distinct := 1.0            // V_0
	var pairs, squares float64 // Σ r_yy π_y² and Σ π_y²
	for x := range t.k {
		p := share(x)
		three := class(perRole*x+open3, p*p*p, 3, 1)
		two := class(perRole*x+side2, 3*p*p*(1-p), 2, 1, 1)
		if t.k == 1 { // no motif has a second role
			two = 0
			clear(t.weights[side2:])
		}
		lift[x] = three*p*p + 2*two*p*(1-p) - two*p*p
		distinct -= p * p * (3 - 2*p)
		pairs += two * p * p
		squares += p * p
	}
	none := 0.0
	if t.k > 2 {
		none = class(perRole*t.k, max(distinct, leastDistinct), 3, 1)
	}
	for x := range t.k {
		p := share(x)
		lift[x] = max(tiny, lift[x]+pairs+none*special.Above0((1-p)*(1-p)-squares+p*p))
	}
}

func (t *ptm) closure(counts []float64, x uint32) float64 {
	return closedShare(counts[perRole*x+open3], counts[perRole*x+full3])
}

func (t *ptm) fetch(roles []uint32, sums engine.Sums) {
	vec.Prefetch(flat.Cast[[perRole]float32](t.weights), roles)
	vec.Prefetch(flat.Cast[[perRole]int64](sums), roles)
}

// ptmScratch is what one thread keeps between a node's messages and its counts.
type ptmScratch struct {
	lanes   []vec.Wide // by partner's row: its weights in the candidates
	outside []uint64   // by partner's row: a Bloom filter of its other roles, with the role mod 64 as the hash
	weights [kinds]vec.MotifWeights
	chances [kinds]vec.MotifSums
	shared  []sharedRole
	totals  []float32
}

// A sharedRole is one that both partners in an owned bundle have, and that is no candidate.
type sharedRole struct {
	bundle, cell uint32
	mass         float32 // a_y b_y W[cell]
}

// noneCell returns the cell of three distinct roles.
func (t *ptm) noneCell(kind uint32) uint32 { return uint32(perRole*t.k) + kind/full }

// messages takes the exact sum over the partners' roles, where the paper samples triples. The kernel has a lane for each
// candidate, and any other role matters only if both partners have it.
func (t *ptm) messages(u *updater) {
	s := &u.ptm
	s.spread(u.rows, u.place)
	for kind, c := range sharings {
		w := &s.weights[kind]
		none := t.weights[t.noneCell(uint32(kind))]
		for x, candidate := range u.candidates {
			at := perRole * candidate.Community
			w.All[x] = t.weights[at+c.all]
			w.WithA[x] = t.weights[at+c.withA]
			w.WithB[x] = t.weights[at+c.withB]
			w.Partners[x] = t.weights[at+c.partners]
			w.None[x] = none
		}
	}
	s.shared = s.shared[:0]
	for i := range u.bundles {
		if m := &u.bundles[i]; s.outside[m.A]&s.outside[m.B] != 0 {
			t.addOutside(u, uint32(i))
		}
	}
	vec.FastMotifs.Messages(u.messages, u.bundles, s.lanes, s.weights[:])
}

// spread sets the lanes and the outside roles of each row, given the places of the candidates.
func (s *ptmScratch) spread(rows []row, places []uint8) {
	s.lanes = flat.Resize(s.lanes, len(rows))
	s.outside = flat.Resize(s.outside, len(rows))
	clear(s.lanes)
	for at := range rows {
		lanes := &s.lanes[at]
		outside := uint64(0)
		for _, e := range &rows[at].entries {
			if e.weight == 0 {
				break
			}
			place := places[e.role]
			inside := uint32(flat.Count(place > 0))
			fillIf(inside, &lanes[(place-1)%mostCandidates], e.weight)
			outside |= uint64(inside^1) << (e.role % 64)
		}
		s.outside[at] = outside
	}
}

// fillIf sets an empty lane to v if condition is 1, and leaves any lane alone if it is 0. It masks the bits, because
// whether a role is a candidate is too random for a branch.
func fillIf(condition uint32, lane *float32, v float32) {
	*lane = math.Float32frombits(math.Float32bits(*lane) | math.Float32bits(v)&-condition)
}

// addOutside adds to a bundle the roles that both its partners have, and that are no candidates.
func (t *ptm) addOutside(u *updater, bundle uint32) {
	s := &u.ptm
	m := &u.bundles[bundle]
	both := s.outside[m.A] & s.outside[m.B]
	for _, e := range u.rows[m.A].used() {
		if both>>(e.role%64)&1 == 0 || u.place[e.role] > 0 {
			continue
		}
		cell := perRole*e.role + sharings[m.Kind].partners
		p := e.weight * float32(u.rows[m.B].of(e.role))
		mass := p * t.weights[cell]
		m.Shared += p
		m.Weighted += mass
		if m.Owned > 0 {
			s.shared = append(s.shared, sharedRole{bundle, cell, mass})
		}
	}
}

// rounding is the share of the motifs that float32 sums may leave over although all are explained.
const rounding = 1e-6

// count shares each motif out among the cells, in proportion to the chance of the roles times the cell's weight:
//
//	all share x: θ_x a_x b_x      the node and one other: θ_x (a_x (1 − b_x) + b_x (1 − a_x))      a and b: a_x b_x (1 − θ_x)
//
// What is left goes to the cell of three distinct roles.
func (t *ptm) count(u *updater, own *row, sums engine.Sums) float64 {
	s := &u.ptm
	owned := u.bundles[:u.owned]
	u.weights = vec.Wide{}
	for _, e := range own.used() {
		u.weights[u.place[e.role]-1] = e.weight
	}
	clear(s.chances[:])
	s.totals = flat.Resize(s.totals, len(owned))
	vec.FastMotifs.Expect(u.messages, owned, s.lanes, &u.weights, s.chances[:], s.totals)
	var all, shared [kinds]float64 // motifs
	score := special.NewLogSum()
	for i, total := range s.totals {
		n := float64(owned[i].Owned)
		all[owned[i].Kind] += n
		score.Add(float64(total), n)
	}
	add := func(kind, cell uint32, n float64) {
		sums.Add(int(cell), n)
		shared[kind] += n
	}
	for _, r := range s.shared {
		add(owned[r.bundle].Kind, r.cell, float64(owned[r.bundle].Owned)*float64(r.mass)/float64(s.totals[r.bundle]))
	}
	for _, kind := range [...]uint32{centre, full} { // a node owns no motif of which it is a leaf
		if all[kind] == 0 {
			continue
		}
		c, w, chances := &sharings[kind], &s.weights[kind], &s.chances[kind]
		for x, candidate := range u.candidates {
			at := perRole * candidate.Community
			theta := float64(u.weights[x])
			both := float64(chances.Both[x])
			add(kind, at+c.all, theta*both*float64(w.All[x]))
			add(kind, at+c.withA, theta*float64(chances.One[x])*float64(w.WithA[x]))
			add(kind, at+c.partners, (1-theta)*both*float64(w.Partners[x]))
		}
		if rest := all[kind] - shared[kind]; rest > rounding*all[kind] {
			sums.Add(int(t.noneCell(kind)), rest)
		}
	}
	return score.Sum()
}
