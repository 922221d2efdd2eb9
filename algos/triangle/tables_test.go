package triangle

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/kithdb/kithdb/algos/engine"
	. "github.com/kithdb/kithdb/internal/testkit"
	"github.com/kithdb/kithdb/internal/vec"
)

const testK = 12

func randomRow(r *rand.Rand) (made row) {
	left := 256
	for i, role := range r.Perm(testK)[:8] {
		share := left - r.IntN(left)*r.IntN(2)*min(1, 7-i)
		made.entries[i] = entry{uint32(role), float32(share) / 256}
		left -= share
		if left == 0 {
			break
		}
	}
	return made
}

// ptmCell returns the cell of a motif whose centre has role c, from the definition of the classes.
func ptmCell(c, p, q int, closed bool) int {
	pick := func(open, full int) int { return map[bool]int{false: open, true: full}[closed] }
	switch {
	case c == p && c == q:
		return perRole*c + pick(open3, full3)
	case c == p || c == q:
		return perRole*c + pick(side2, full2)
	case p == q:
		return perRole*p + pick(ends2, full2)
	}
	return perRole*testK + pick(0, 1)
}

func testFit(t *testing.T, v Variant, r *rand.Rand) (*fit, *updater) {
	f := &fit{state: state{K: testK}, variant: v}
	Must(f.allocate(engine.New(Space(t, 1<<20, 1), 1, nil), 1))
	for i := range f.counts {
		f.counts[i] = 1000 * r.ExpFloat64()
	}
	f.rebuild()
	return f, f.newUpdater()
}

// present gives an updater three like motifs, and as candidates the roles of own and some others.
func present(u *updater, r *rand.Rand, kind int, own, a, b row) {
	for x := range uint32(testK) {
		if own.of(x) > 0 || r.IntN(2) == 0 {
			u.candidates = append(u.candidates, candidate{Community: x})
			u.place[x] = uint8(len(u.candidates))
		}
	}
	u.rows = []row{a, b}
	u.bundles = []vec.Motif{{B: 1, Kind: uint32(kind), Count: 3, Owned: 3}}
	u.owned = 1
	u.messages = make([]vec.Wide, 1)
	u.table.messages(u)
}

// weight returns the weight of a motif whose centre has role c.
func weight(f *fit, c, p, q int, closed bool) float64 {
	if t, ok := f.table.(*ptm); ok {
		return float64(t.weights[ptmCell(c, p, q, closed)])
	}
	t := f.table.(*mmtm)
	total := 1.0
	for _, n := range f.counts[:f.cells] {
		total += n
	}
	like := 0.0
	cell := t.openCell
	if closed {
		cell = t.fullCell
	}
	for _, o := range [][3]int{{c, p, q}, {c, q, p}, {p, c, q}, {p, q, c}, {q, c, p}, {q, p, c}} {
		if o == [3]int{c, p, q} {
			like++ // orders that cannot be told apart
		}
	}
	count := f.counts[cell(c, p, q)] * like / 6
	if !closed {
		count = f.counts[cell(c, p, q)] / map[bool]float64{true: 3, false: 6}[p == q]
	}
	e := total
	all := 0.0
	for x := range uint32(testK) {
		all += f.counts[f.cell(x, roleMotifs)] + 1
	}
	for _, x := range []int{c, p, q} {
		e *= (f.counts[f.cell(uint32(x), roleMotifs)] + 1) / all
	}
	return (count + min(lambda/6, 0.01*e)) / e
}

func TestTheSparseMessageEqualsTheFullSum(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 1))
		kind := int(seed % 3)
		f, u := testFit(t, Variant(seed/3%2), r)
		a, b := randomRow(r), randomRow(r)
		present(u, r, kind, row{}, a, b)
		for s, c := range u.candidates {
			x := int(c.Community)
			got := float64(u.messages[0][s])
			want := 0.0
			for y := range testK {
				for z := range testK {
					if both := a.of(uint32(y)) * b.of(uint32(z)); both > 0 && kind == leaf {
						want += both * weight(f, y, x, z, false)
					} else if both > 0 {
						want += both * weight(f, x, y, z, kind == full)
					}
				}
			}
			if math.Abs(got/want-1) > 1e-6 {
				t.Fatalf("seed %d: the message for role %d is %v, want %v", seed, x, got, want)
			}
		}
	}
}

func TestPTMCountsEqualTheFullSum(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 2))
		kind := []int{centre, full}[seed%2]
		f, u := testFit(t, PTM, r)
		own, a, b := randomRow(r), randomRow(r), randomRow(r)
		want := make([]float64, f.cells)
		got := make(engine.Sums, f.cells)
		total := 0.0
		for i := range testK * testK * testK {
			x, y, z := i/testK/testK, i/testK%testK, i%testK
			mass := own.of(uint32(x)) * a.of(uint32(y)) * b.of(uint32(z)) * weight(f, x, y, z, kind == full)
			want[ptmCell(x, y, z, kind == full)] += mass
			total += mass
		}
		present(u, r, kind, own, a, b)
		if score := f.table.count(u, &own, got); math.Abs(score-3*math.Log(total)) > 1e-5 {
			t.Fatalf("seed %d: the score is %v, want %v", seed, score, 3*math.Log(total))
		}
		for cell, mass := range want {
			if math.Abs(got.At(cell)-3*mass/total) > 1e-5 {
				t.Fatalf("seed %d: cell %d has %v, want %v", seed, cell, got.At(cell), 3*mass/total)
			}
		}
	}
}
