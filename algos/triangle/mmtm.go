package triangle

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/special"
	"github.com/kithdb/kithdb/internal/vec"
)

// mmtm counts motifs by their three roles. Open ones are counted by the centre's role and the unordered pair of the
// leaves', and closed ones by the unordered triple. The weights are two full cubes, so that a message is a plain sum.
type mmtm struct {
	k       int
	weights []float32 // open as [leaf][leaf][centre], then closed
}

func pairIndex(y, z int) int { return max(y, z)*(max(y, z)+1)/2 + min(y, z) }

func (t *mmtm) openCell(x, y, z int) int { return pairIndex(y, z)*t.k + x }

func (t *mmtm) fullCell(x, y, z int) int {
	hi, lo := max(x, y, z), min(x, y, z)
	return t.k*t.k*(t.k+1)/2 + hi*(hi+1)*(hi+2)/6 + pairIndex(x+y+z-hi-lo, lo)
}

func (t *mmtm) cells() int { return t.fullCell(t.k-1, t.k-1, t.k-1) + 1 }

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
				leafOrders, orders := 2.0, 6.0
				if y == z {
					leafOrders = 1
				}
				if x == y && y == z {
					orders = 1
				} else if x == y || y == z || x == z {
					orders = 3
				}
				e := total * px * py * pz
				h, at := min(lambda/6, 0.01*e), (y*t.k+z)*t.k+x
				open[at] = float32((counts[t.openCell(x, y, z)]/leafOrders/3 + h) / e)
				closed[at] = float32((counts[t.fullCell(x, y, z)]/orders + h) / e)
			}
		}
	}
}

func (t *mmtm) closure(counts []float64, role uint32) float64 {
	x := int(role)
	return closedShare(counts[t.openCell(x, x, x)], counts[t.fullCell(x, x, x)])
}

// line returns the weights of the node's roles against partners y and z, and the step from one role to the next.
func (t *mmtm) line(kind int, y, z uint32) (weights []float32, step int) {
	if kind == leaf {
		return t.weights[int(z)*t.k*t.k+int(y):], t.k
	}
	return t.weights[((kind/full*t.k+int(y))*t.k+int(z))*t.k:], 1
}

func (t *mmtm) messages(u *updater) {
	clear(u.messages)
	for i, bundle := range u.bundles {
		m, others := &u.messages[i], u.rows[bundle.B].used()
		for _, y := range u.rows[bundle.A].used() {
			for _, z := range others {
				weights, step := t.line(int(bundle.Kind), y.role, z.role)
				both := y.weight * z.weight
				for s, c := range u.candidates {
					m[s] += both * weights[step*int(c.role)]
				}
			}
		}
		for s := range u.candidates {
			m[s] += vec.LeastMessage
		}
	}
}

func (t *mmtm) count(u *updater, own *row, sums engine.Sums) (score float64) {
	for _, b := range u.bundles[:u.owned] {
		score += float64(b.Owned) * t.draw(u, int(b.Kind), own, &u.rows[b.A], &u.rows[b.B], float64(b.Owned), sums)
	}
	return score
}

// A cellMass is a triple of roles, a byte each, and the running sum of the chances up to it.
type cellMass struct {
	cell uint32
	mass float64
}

// draw counts a whole triple for each of n like motifs, with a chance in proportion to θ_x a_y b_z W[x, y, z].
// It returns the log of the weight of one.
func (t *mmtm) draw(u *updater, kind int, own, a, b *row, n float64, sums engine.Sums) float64 {
	masses, total, mine, others := u.masses[:0], 0.0, own.used(), b.used()
	for _, y := range a.used() {
		for _, z := range others {
			weights, _ := t.line(kind, y.role, z.role)
			for _, x := range mine {
				total += float64(x.weight * y.weight * z.weight * weights[x.role])
				masses = append(masses, cellMass{x.role<<16 | y.role<<8 | z.role, total})
			}
		}
	}
	for n > 0 {
		i, drawn := 0, n
		if len(masses) > 1 {
			for bar := total * u.draws.Unit(); i < len(masses)-1 && masses[i].mass <= bar; {
				i++
			}
			drawn = 1
		}
		x, y, z := int(masses[i].cell>>16), int(masses[i].cell>>8&0xff), int(masses[i].cell&0xff)
		if n -= drawn; kind == full {
			sums.Add(t.fullCell(x, y, z), drawn)
		} else {
			sums.Add(t.openCell(x, y, z), drawn)
		}
	}
	return special.Ln(total)
}
