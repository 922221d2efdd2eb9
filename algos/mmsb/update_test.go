package mmsb

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/kithdb/kithdb/algos/engine"
	. "github.com/kithdb/kithdb/internal/testkit"
)

const testK = 6

func randomRow(r *rand.Rand) (made row, dense [testK]float64) {
	made.popularity, made.length, made.change = 0.5+r.Float32(), uint16(1+r.IntN(4)), membershipsMoved
	n := 1 + 9*r.Float32()
	for i, k := range r.Perm(testK)[:made.length] {
		made.entries[i], made.total, dense[k] = entry{uint32(k), n}, made.total+n, float64(n)
		n *= 0.02 + 0.9*r.Float32()
	}
	return made, dense
}

func sum(v [testK]float64) (s float64) {
	for _, x := range v {
		s += x
	}
	return s
}

// denseUpdate is the update on vectors of length K, with no shortcut.
func denseUpdate(f *fit, own [testK]float64, around [][testK]float64, y []float32) (n [testK]float64) {
	var a, beta, naming [testK]float64
	for k := range beta {
		beta[k] = float64(f.rates.At(uint32(k)).strength)
	}
	p := make([][testK]float64, len(around))
	for j, other := range around {
		var shared, echo [testK]float64
		for k := range shared {
			shared[k] = own[k] / sum(own) * other[k] / sum(other) * beta[k]
		}
		for k := range echo {
			echo[k] = float64(y[j]) * shared[k] / (sum(shared) + f.Background)
		}
		sorted := slices.Sorted(slices.Values(other[:]))
		for k := range echo {
			if sorted[testK-2] < 0.05*(sum(other)-1) { // the neighbour counts as pure
				if other[k] == sorted[testK-1] {
					p[j][k], a[k], naming[k] = 1, a[k]+float64(y[j]), naming[k]+float64(y[j])
				}
			} else if m := min(1, (max(0, other[k]-echo[k])+0.01*other[k]/sum(other))/(max(0, sum(other)-sum(echo))+0.01)); m >= 0.05 {
				p[j][k], a[k], naming[k] = m, a[k]+float64(y[j])*m, naming[k]+float64(y[j])
			}
		}
	}
	for k, most := 0, slices.Max(a[:]); k < testK; k++ {
		if naming[k] <= 1 && own[k] == 0 && most >= 3 {
			a[k] = 0
		}
	}
	for round := range f.rounds() {
		var lost [testK]float64
		n = lost
		for k := range a {
			a[k] /= float64(f.rates.At(uint32(k)).load)
		}
		for j := range around {
			var phi [testK]float64
			for k := range phi {
				phi[k] = a[k] * p[j][k] * beta[k]
			}
			for k, v := range phi {
				v /= f.Background*sum(a) + sum(phi)
				n[k], lost[k] = n[k]+float64(y[j])*v, lost[k]-float64(y[j])*math.Log1p(-v)
			}
		}
		back := f.Background * sum(a)
		for k, r := range f.rates.All() {
			a[k] = n[k]
			if n[k] < slices.Max(n[:]) {
				a[k] /= 1 + math.Exp(-(lost[k] - n[k] - math.Log(float64(r.odds))))
				if round == 0 && naming[k] <= 1 && beta[k]/float64(r.load)/back < float64(r.odds) {
					a[k] = 0
				}
			}
		}
	}
	return n
}

func TestTheUpdateEqualsItsDenseForm(t *testing.T) {
	rates := Must(engine.NewArray[rate](engine.New(Space(t, 1<<20, 1), 1, nil), testK, "the rates"))
	for seed := range uint64(2000) {
		r := rand.New(rand.NewPCG(seed, 1))
		f := &fit{state: state{K: testK, Background: []float64{1e-3, 2e-2}[seed/2%2], Volume: []float64{1e3, 1e7}[seed/4%2]}, step: 0.7}
		f.rates, f.totals = rates, make(engine.Sums, totalCells(testK))
		for k := range uint32(testK) {
			f.rates.Set(k, rate{strength: 0.05 + r.Float32()/2, load: 2 + 5*r.Float32(), odds: math.E * testK, mass: 20})
		}
		old, own := randomRow(r)
		n := &engine.Node[row]{Row: &old}
		var around [][testK]float64
		made, dense := randomRow(r)
		for j := range 1 + r.Uint32N(12) {
			if r.IntN(3) > 0 {
				made, dense = randomRow(r)
			}
			n.Rows, n.To, around = append(n.Rows, made), append(n.To, j), append(around, dense)
			n.Summaries = append(n.Summaries, made.summary())
			n.Weight = append(n.Weight, []float32{1, 0.2 + 2*r.Float32()}[seed%2])
		}
		want, next := denseUpdate(f, own, around, n.Weight), old
		f.Worker(12)(n, &next, make(engine.Sums, cells))
		var got [testK]float64
		for _, e := range next.used() {
			got[e.k] = float64(e.n)
		}
		for k := range want {
			if w := 0.7*want[k] + 0.3*own[k]; math.Abs(got[k]-w) > 1e-4 && (got[k] != 0 || w > leastEntry+1e-4) {
				t.Fatalf("seed %d: community %d has %v links, want %v", seed, k, got[k], w)
			}
		}
	}
}
