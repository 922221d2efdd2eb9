package triangle

// This file has MMTM's weights, messages and counts.

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/special"
	"github.com/kithdb/kithdb/internal/vec"
)

// mmtm is MMTM's table. Open motifs are counted by the centre's role and the unordered pair of the leaves', and closed
// ones by the unordered triple. The weights are two full cubes, so that a message is a plain sum.
type mmtm struct {
	k       int
	weights []float32 // open as [leaf][leaf][centre], then closed
}

// multisets2 and multisets3 count the unordered pairs and triples of k roles, with repeats.
func multisets2(k int) int { return k * (k + 1) / 2 }
func multisets3(k int) int { return k * (k + 1) * (k + 2) / 6 }

func mmtmCells(k int) int { return k*multisets2(k) + multisets3(k) }

func pairIndex(y, z int) int { return multisets2(max(y, z)) + min(y, z) }

func (t *mmtm) openCell(x, y, z int) int { return pairIndex(y, z)*t.k + x }

func (t *mmtm) fullCell(x, y, z int) int {
	hi, lo := max(x, y, z), min(x, y, z)
	return t.k*multisets2(t.k) + multisets3(hi) + pairIndex(x+y+z-hi-lo, lo)
}

// orders returns the number of distinct orders of the two leaves' roles, and of all three.
func orders(x, y, z int) (leaves, all float64) {
	switch {
	case x == y && y == z:
		return 1, 1
	case y == z:
		return 1, 3
	case x == y || x == z:
		return 2, 3
	}
	return 2, 6
}

// mostPrior is the largest share of a cell's expected count that its prior may be. More would erase the lift of rare roles.
const mostPrior = 0.01

// rebuild sets each weight to the count of one order of the roles over what random roles would give, e = M π_x π_y π_z,
// with a prior h = min(λ/6, 0.01 e). An open count is spread over its three shapes.
func (t *mmtm) rebuild(counts []float64, shareOf func(x int) float64, lift []float64) {
	share := make([]float64, t.k)
	for x := range share {
		share[x] = shareOf(x)
	}
	total := 1.0
	for _, n := range counts {
		total += n
	}
	open, closed := t.weights, t.weights[t.k*t.k*t.k:]
	for y, py := range share {
		lift[y] = 1
		for z, pz := range share {
			for x, px := range share {
				leafOrders, allOrders := orders(x, y, z)
				e := total * px * py * pz
				h := min(lambda/6, mostPrior*e)
				at := (y*t.k+z)*t.k + x
				open[at] = float32((counts[t.openCell(x, y, z)]/leafOrders/3 + h) / e)
				closed[at] = float32((counts[t.fullCell(x, y, z)]/allOrders + h) / e)
			}
		}
	}
}

// fetch does nothing, since the cells of a role lie all over the table.
func (*mmtm) fetch([]uint32, engine.Sums) {}

func (t *mmtm) closure(counts []float64, role uint32) float64 {
	x := int(role)
	return closedShare(counts[t.openCell(x, x, x)], counts[t.fullCell(x, x, x)])
}

// line returns the weights of the node's roles against partners y and z, and the stride from one role to the next.
func (t *mmtm) line(kind int, y, z uint32) (weights []float32, stride int) {
	if kind == leaf {
		return t.weights[int(z)*t.k*t.k+int(y):], t.k
	}
	return t.weights[((kind/full*t.k+int(y))*t.k+int(z))*t.k:], 1
}

func (t *mmtm) messages(u *updater) {
	clear(u.messages)
	for i, bundle := range u.bundles {
		m := &u.messages[i]
		others := u.rows[bundle.B].used()
		for _, y := range u.rows[bundle.A].used() {
			for _, z := range others {
				weights, stride := t.line(int(bundle.Kind), y.role, z.role)
				both := y.weight * z.weight
				for s, c := range u.candidates {
					m[s] += both * weights[stride*int(c.Community)]
				}
			}
		}
		for s := range u.candidates {
			m[s] += vec.LeastMessage
		}
	}
}

// count draws a whole triple of roles for each motif.
func (t *mmtm) count(u *updater, own *row, sums engine.Sums) (score float64) {
	for _, b := range u.bundles[:u.owned] {
		masses, total := t.triples(u.masses[:0], int(b.Kind), own.used(), u.rows[b.A].used(), u.rows[b.B].used())
		score += float64(b.Owned) * special.Ln(total)
		if len(masses) == 1 {
			sums.Add(t.cellOf(b.Kind, &masses[0]), float64(b.Owned))
			continue
		}
		for range int(b.Owned) {
			bar := total * u.draws.Unit()
			i := 0
			for i < len(masses)-1 && masses[i].upTo <= bar {
				i++
			}
			sums.Add(t.cellOf(b.Kind, &masses[i]), 1)
		}
	}
	return score
}

// A tripleMass is the roles of a node and its two partners, and the running sum of the chances up to them.
type tripleMass struct {
	x, y, z uint8 // MostMMTM fits
	upTo    float64
}

// triples appends each triple of roles, whose chance is θ_x a_y b_z W[x, y, z].
func (t *mmtm) triples(masses []tripleMass, kind int, own, a, b []entry) (_ []tripleMass, total float64) {
	for _, y := range a {
		for _, z := range b {
			weights, _ := t.line(kind, y.role, z.role)
			for _, x := range own {
				total += float64(x.weight * y.weight * z.weight * weights[x.role])
				masses = append(masses, tripleMass{uint8(x.role), uint8(y.role), uint8(z.role), total})
			}
		}
	}
	return masses, total
}

func (t *mmtm) cellOf(kind uint32, m *tripleMass) int {
	if kind == full {
		return t.fullCell(int(m.x), int(m.y), int(m.z))
	}
	return t.openCell(int(m.x), int(m.y), int(m.z))
}
