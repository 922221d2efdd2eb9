package triangle

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/special"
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
	weights []float64
}

func (t *ptm) cells() int { return perRole*t.k + 2 }

// rebuild multiplies each class by its lift, the ratio of its share of the motifs to its share V under random roles,
// so that a link is evidence of a shared role. With A the sum of N + λ over a class, and n the shapes in a cell:
//
//	V_xxx = π_x³      V_xx = 3π_x²(1 − π_x)      V_0 = 1 − Σ_x (V_xxx + V_xx)      r = A / (V Σ A)
//	W = r · exp(ψ(N + λ) − ψ(A)) / n
//	D_x = r_xxx π_x² + 2 r_xx π_x (1 − π_x) + Σ_{y≠x} r_yy π_y² + r_0 ((1 − π_x)² − Σ_{y≠x} π_y²)
func (t *ptm) rebuild(counts, share, lift []float64) {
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
			t.weights[at+i] = r * special.Exp(special.Digamma(counts[at+i]+lambda)-all) / n
		}
		return r
	}
	distinct, pairs, squares := 1.0, 0.0, 0.0
	for x, p := range share {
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
	for x, p := range share {
		lift[x] = max(1e-100, lift[x]+pairs+none*special.Above0((1-p)*(1-p)-squares+p*p))
	}
}

func (t *ptm) closure(counts []float64, x uint32) float64 {
	return closedShare(counts[perRole*x+open3], counts[perRole*x+full3])
}

// leastMessage keeps a message positive, since its formula subtracts large terms.
const leastMessage = 1e-30

// message is the exact sum over the partners' roles, in time that follows their entries:
//
//	base = Σ_y a_y b_y Wp[y] + W0 (1 − Σ_y a_y b_y)
//	m(x) = base + a_x (Wa[x] − W0) + b_x (Wb[x] − W0) + a_x b_x (U[x] − Wa[x] − Wb[x] − Wp[x] + 2 W0)
func (t *ptm) message(u *updater, kind int, a, b *row, m []float64) {
	c, none := &sharings[kind], t.weights[perRole*t.k+kind/full]
	var both [membership.Slots]float64
	shared, base, mine := 0.0, 0.0, a.used()
	for i, e := range mine {
		if both[i] = b.of(e.role); both[i] > 0 {
			p := float64(e.weight) * both[i]
			shared, base = shared+p, base+p*t.weights[perRole*e.role+c.partners]
		}
	}
	base += none*special.Above0(1-shared) + leastMessage
	for s := range m {
		m[s] = base
	}
	for _, e := range b.used() {
		if s := u.place[e.role]; s > 0 {
			m[s-1] += float64(e.weight) * (t.weights[perRole*e.role+c.withB] - none)
		}
	}
	for i, e := range mine {
		if s := u.place[e.role]; s > 0 {
			w := t.weights[perRole*e.role:][:perRole]
			m[s-1] += float64(e.weight) * (w[c.withA] - none + both[i]*(w[c.all]-w[c.withA]-w[c.withB]-w[c.partners]+2*none))
		}
	}
	for s, v := range m {
		if v < leastMessage {
			m[s] = leastMessage
		}
	}
}

// count shares a motif out among the cells, in proportion to the chance of the roles times the cell's weight:
//
//	all share x: θ_x a_x b_x      the node and one other: θ_x (a_x (1 − b_x) + b_x (1 − a_x))      a and b: a_x b_x (1 − θ_x)
func (t *ptm) count(u *updater, kind int, own, a, b *row, n float64, sums engine.Sums) float64 {
	c, masses, rest, total := &sharings[kind], u.masses[:0], 1.0, 0.0
	add := func(cell uint32, chance float64) {
		if chance > 0 {
			mass := chance * t.weights[cell]
			masses, rest, total = append(masses, cellMass{cell, mass}), rest-chance, total+mass
		}
	}
	for _, e := range own.used() {
		w, x, y := float64(e.weight), a.of(e.role), b.of(e.role)
		add(perRole*e.role+c.all, w*x*y)
		add(perRole*e.role+c.withA, w*(x*(1-y)+y*(1-x)))
	}
	for _, e := range a.used() {
		if y := b.of(e.role); y > 0 {
			add(perRole*e.role+c.partners, float64(e.weight)*y*(1-own.of(e.role)))
		}
	}
	if rest > 1e-6 {
		add(uint32(perRole*t.k+kind/full), rest)
	}
	if total == 0 {
		return 0
	}
	scale := n / total
	for _, m := range masses {
		sums.Add(int(m.cell), m.mass*scale)
	}
	return special.Ln(total)
}

type cellMass struct {
	cell uint32
	mass float64
}
