package triangle

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/special"
	"github.com/kithdb/kithdb/internal/vec"
)

// PTM's cells: five for each role x, and after those of all roles two for three distinct roles.
const (
	open3 = iota // all three have x
	full3
	side2 // open, and the centre and one leaf have x
	ends2 // open, and the two leaves have x
	full2
	perRole
)

// A sharing gives, for one kind of motif, the cell that applies when role x is shared by all three members, by the
// node and a, by the node and b, and by a and b.
type sharing struct{ all, withA, withB, partners uint32 }

var sharings = [...]sharing{
	centre: {open3, side2, side2, ends2},
	leaf:   {open3, side2, ends2, side2},
	full:   {full3, full2, full2, full2},
}

type ptm struct {
	k       int
	weights []float32
}

func (t *ptm) cells() int { return perRole*t.k + 2 }

// rebuild multiplies each class by its lift, the ratio of its share of the motifs to its share V under random roles,
// so that a link is evidence of a shared role. With A the sum of N + λ over a class, and n the shapes in a cell:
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
		r = sum / total / max(volume, 1e-100)
		all := special.Digamma(sum)
		for i, n := range shapes {
			t.weights[at+i] = float32(min(1e30, r*special.Exp(special.Digamma(counts[at+i]+lambda)-all)/n))
		}
		return r
	}
	distinct, pairs, squares := 1.0, 0.0, 0.0
	for x := range t.k {
		p := share(x)
		three, two := class(perRole*x, p*p*p, 3, 1), class(perRole*x+side2, 3*p*p*(1-p), 2, 1, 1)
		if t.k == 1 { // no motif has a second role
			two = 0
			clear(t.weights[side2:])
		}
		lift[x] = three*p*p + 2*two*p*(1-p) - two*p*p
		distinct, pairs, squares = distinct-p*p*(3-2*p), pairs+two*p*p, squares+p*p
	}
	none := 0.0
	if t.k > 2 {
		none = class(perRole*t.k, max(distinct, 1e-9), 3, 1)
	}
	for x := range t.k {
		p := share(x)
		lift[x] = max(1e-100, lift[x]+pairs+none*special.Above0((1-p)*(1-p)-squares+p*p))
	}
}

func (t *ptm) closure(counts []float64, x uint32) float64 {
	return closedShare(counts[perRole*x+open3], counts[perRole*x+full3])
}

// ptmScratch is what one thread keeps between a node's messages and its counts.
type ptmScratch struct {
	lanes   []vec.Wide // by class: its weights in the candidates
	outside []uint64   // by class: a bit for each of its other roles, by the role mod 64
	weights [len(sharings)]vec.MotifWeights
	chances [len(sharings)]vec.MotifSums
	shared  []sharedRole
	totals  []float32
}

// A sharedRole is one that both partners in an owned bundle have, and that is no candidate.
type sharedRole struct {
	bundle, cell uint32
	mass         float32 // a_y b_y W[cell]
}

func (t *ptm) noneCell(kind uint32) uint32 { return uint32(perRole*t.k) + kind/full }

// messages takes the exact sum over the partners' roles. The kernel has a lane for each candidate, and any other role
// matters only if both partners have it.
func (t *ptm) messages(u *updater) {
	s := &u.ptm
	s.lanes, s.outside, s.shared = flat.Resize(s.lanes, len(u.rows)), flat.Resize(s.outside, len(u.rows)), s.shared[:0]
	clear(s.lanes)
	for class := range u.rows {
		lanes, outside := &s.lanes[class], uint64(0)
		for _, e := range &u.rows[class].entries {
			if e.weight == 0 {
				break
			}
			// A role without a place adds 0 to the last lane.
			place := u.place[e.role]
			lane, inside := &lanes[(place-1)%mostCandidates], uint32(flat.Count(place > 0))
			*lane = math.Float32frombits(math.Float32bits(*lane) | math.Float32bits(e.weight)&-inside)
			outside |= uint64(inside^1) << (e.role % 64)
		}
		s.outside[class] = outside
	}
	for kind, c := range sharings {
		w, none := &s.weights[kind], t.weights[t.noneCell(uint32(kind))]
		for x, candidate := range u.candidates {
			at := perRole * candidate.role
			w.All[x], w.WithA[x], w.WithB[x] = t.weights[at+c.all], t.weights[at+c.withA], t.weights[at+c.withB]
			w.Partners[x], w.None[x] = t.weights[at+c.partners], none
		}
	}
	for i := range u.bundles {
		if m := &u.bundles[i]; s.outside[m.A]&s.outside[m.B] != 0 {
			t.addOutside(u, uint32(i))
		}
	}
	vec.FastMotifs.Messages(u.messages, u.bundles, s.lanes, s.weights[:])
}

func (t *ptm) addOutside(u *updater, bundle uint32) {
	s, m := &u.ptm, &u.bundles[bundle]
	both := s.outside[m.A] & s.outside[m.B]
	for _, e := range u.rows[m.A].used() {
		if both>>(e.role%64)&1 == 0 || u.place[e.role] > 0 {
			continue
		}
		cell, p := perRole*e.role+sharings[m.Kind].partners, e.weight*float32(u.rows[m.B].of(e.role))
		mass := p * t.weights[cell]
		if m.Shared, m.Weighted = m.Shared+p, m.Weighted+mass; m.Owned > 0 {
			s.shared = append(s.shared, sharedRole{bundle, cell, mass})
		}
	}
}

// count shares each motif out among the cells, in proportion to the chance of the roles times the cell's weight:
//
//	all share x: θ_x a_x b_x      the node and one other: θ_x (a_x (1 − b_x) + b_x (1 − a_x))      a and b: a_x b_x (1 − θ_x)
//
// What is left goes to the cell of three distinct roles.
func (t *ptm) count(u *updater, own *row, sums engine.Sums) float64 {
	s, owned := &u.ptm, u.bundles[:u.owned]
	u.weights, s.chances, s.totals = vec.Wide{}, [len(sharings)]vec.MotifSums{}, flat.Resize(s.totals, len(owned))
	for _, e := range own.used() {
		u.weights[u.place[e.role]-1] = e.weight
	}
	vec.FastMotifs.Expect(u.messages, owned, s.lanes, &u.weights, s.chances[:], s.totals)
	var all, shared [len(sharings)]float64 // motifs, by kind
	score := special.NewLogSum()
	for i, total := range s.totals {
		n := float64(owned[i].Owned)
		if all[owned[i].Kind] += n; n == 1 && score.Fits() {
			score = score.Plus(float64(total))
		} else {
			score = score.PlusTimes(float64(total), n)
		}
	}
	add := func(kind, cell uint32, n float64) {
		sums.Add(int(cell), n)
		shared[kind] += n
	}
	for _, r := range s.shared {
		add(owned[r.bundle].Kind, r.cell, float64(owned[r.bundle].Owned)*float64(r.mass)/float64(s.totals[r.bundle]))
	}
	for _, kind := range [...]uint32{centre, full} {
		c, w, chances := &sharings[kind], &s.weights[kind], &s.chances[kind]
		for x := 0; x < len(u.candidates) && all[kind] > 0; x++ {
			at, theta, both := perRole*u.candidates[x].role, float64(u.weights[x]), float64(chances.Both[x])
			add(kind, at+c.all, theta*both*float64(w.All[x]))
			add(kind, at+c.withA, theta*float64(chances.One[x])*float64(w.WithA[x]))
			add(kind, at+c.partners, (1-theta)*both*float64(w.Partners[x]))
		}
		const rounding = 1e-6
		if rest := all[kind] - shared[kind]; rest > rounding*all[kind] {
			sums.Add(int(t.noneCell(kind)), rest)
		}
	}
	return score.Sum()
}
