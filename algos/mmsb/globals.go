package mmsb

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/parallel"
	"github.com/kithdb/kithdb/internal/special"
)

// The totals over the rows replace every loop over non-links. They are in fixed point, so a row that is taken out
// leaves nothing behind. First come those of the whole graph, and then those of each community.
const (
	popularity = iota // W = Σ w
	square            // W₂ = Σ w²
	explained         // Σ_k E_k
	likelihood        // Σ_links y ln r
	perGraph
)

const (
	ends    = iota // E = Σ_i n_ik
	mass           // T = Σ_i w_i π_ik
	squares        // Q = Σ_i (w_i π_ik)²
	members        // U = Σ_i min(1, n_ik)
	perCommunity
)

// squareScale keeps the square of a hub's popularity within the range of the fixed point.
const squareScale = 64

func (f *fit) cells() int { return perGraph + perCommunity*f.K }

// of returns one total of a community.
func (f *fit) of(k, total int) float64 { return f.totals.At(perGraph + perCommunity*k + total) }

// A rate is what an update reads about a community.
type rate struct {
	strength float32 // β; negative once the community is retired
	load     float32 // βT + εW: the degree expected of a pure member with w = 1
	odds     float32 // e to the price of a membership
	mass     float32 // T
}

// count adds a row to some totals, or with sign −1 takes it out.
func (f *fit) count(totals engine.Sums, r *row, sign int64) {
	w := float64(r.popularity)
	totals.AddTimes(popularity, w, sign)
	totals.AddTimes(square, w*w/squareScale, sign)
	totals.AddTimes(explained, float64(r.total), sign)
	totals.AddTimes(likelihood, float64(r.likelihood), sign)
	scale := w / float64(r.total)
	for _, e := range r.used() {
		c, n := totals[perGraph+perCommunity*int(e.k):][:perCommunity], float64(e.n)
		c.AddTimes(ends, n, sign)
		c.AddTimes(mass, n*scale, sign)
		c.AddTimes(squares, n*scale*n*scale/squareScale, sign)
		c.AddTimes(members, float64(math.Float32frombits(min(math.Float32bits(e.n), oneBits))), sign)
	}
}

// oneBits is 1 as a float32. Positive floats order as their bits do, and the minimum of integers needs no branch.
const oneBits = 0x3f800000

// Commit implements engine.Kernel.
func (f *fit) Commit(old, next *row, totals engine.Sums) {
	f.count(totals, old, -1)
	f.count(totals, next, 1)
}

// EndWave steps the strengths and the background towards the totals, and sets the prices:
//
//	β_k ← β_k + ρ ((E_k/2) / ((T_k² − Q_k)/2 + 1) − β_k)
//	ε   ← ε + ρ ((max(0, M − Σ_k E_k/2) + 1) / ((W² − W₂)/2) − ε)
//	price = 1 + ln K
func (f *fit) EndWave(changes []engine.Sums) {
	f.totals[:perGraph].Take(changes, 0)
	all, unexplained := f.totals.At(popularity), special.Above0(f.Volume-f.totals.At(explained))/2
	f.Background += f.step * ((unexplained+1)/max((all*all-squareScale*f.totals.At(square))/2, 1) - f.Background)
	stray, odds, step := f.Background*all, float32(math.E*float64(f.K)), f.step
	parallel.Split(max(1, min(f.threads, f.K>>11)), f.K, func(_, lo, hi int) {
		f.totals[perGraph+perCommunity*lo:perGraph+perCommunity*hi].Take(changes, perGraph+perCommunity*lo)
		for k := lo; k < hi; k++ {
			r, t := &f.rates[k], f.of(k, mass)
			strength := float64(r.strength)
			if strength >= 0 {
				strength += step * (f.of(k, ends)/(special.Above0(t*t-squareScale*f.of(k, squares))+2) - strength)
			}
			*r = rate{float32(strength), float32(special.Above0(strength)*t + stray), odds, float32(t)}
		}
	})
	if f.variant == AHDPR {
		f.breakSticks()
	}
}

// breakSticks sets price_k = 1 − ln b_k, with b_k = v_k Π_{l<k} (1 − v_l) and v_k = (1 + U_k)/(2 + Σ_{l≥k} U_l).
func (f *fit) breakSticks() {
	later, stick := 0.0, 1.0
	for k := range f.K {
		later += f.of(k, members)
	}
	for k := range f.K {
		v := (1 + f.of(k, members)) / (2 + special.Above0(later))
		f.rates[k].odds = float32(math.E / max(stick*v, 1e-37))
		stick, later = stick*(1-v), later-f.of(k, members)
	}
}

// prune retires the small communities, T_k < max(3, ln K), whose links do not pay for their members:
// (E_k/2)(ln(1 + β_k/ε) − 1) < U_k price_k. It reports whether any members must now move.
func (f *fit) prune() (homeless bool) {
	small := max(3, math.Log(float64(f.K)))
	for k := range f.rates {
		r := &f.rates[k]
		gain := f.of(k, ends) / 2 * (math.Log1p(float64(r.strength)/f.Background) - 1)
		if r.strength >= 0 && f.of(k, mass) < small && gain < f.of(k, members)*math.Log(float64(r.odds)) {
			r.strength, homeless = -1, homeless || f.of(k, members) > 0.5
		}
	}
	return homeless
}

// score is a negative description length for each link: (Σ_links y ln r − Σ_k U_k ln(U/U_k)) / M.
func (f *fit) score() float64 {
	all, score := 0.0, f.totals.At(likelihood)
	for k := range f.K {
		if u := f.of(k, members); u > 0.5 {
			all, score = all+u, score+u*special.Ln(u)
		}
	}
	return (score - all*special.Ln(all)) / (f.Volume / 2)
}
