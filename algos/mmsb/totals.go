package mmsb

// This file has the totals over all rows, and the step of the communities' parameters after each wave.

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/special"
)

// The totals over the rows replace every loop over non-links. They are in fixed point, so a row that is taken out
// leaves nothing behind. They are never estimated from one wave, in most of which a small community has no node.
// First come those of the whole graph, and then those of each community.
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

func totalCells(k int) int { return perGraph + perCommunity*k }

// of returns one total of a community.
func (f *fit) of(k uint32, total int) float64 { return f.totals.At(totalCells(int(k)) + total) }

// A rate is what an update reads about a community.
type rate struct {
	strength float32 // β; negative once the community is retired
	load     float32 // βT + εW: the degree expected of a pure member with w = 1
	odds     float32 // e to the price of a membership
	mass     float32 // T
}

// Totals implements engine.Totalled.
func (f *fit) Totals() engine.Sums { return f.totals }

// Count implements engine.Totalled.
func (f *fit) Count(totals engine.Sums, r *row, times int64) {
	w := float64(r.popularity)
	totals.AddTimes(popularity, w, times)
	totals.AddTimes(square, w*w/squareScale, times)
	totals.AddTimes(explained, float64(r.total), times)
	totals.AddTimes(likelihood, float64(r.likelihood), times)
	scale := w / float64(r.total)
	for _, e := range r.used() {
		c := totals[totalCells(int(e.k)):][:perCommunity]
		n := float64(e.n)
		c.AddTimes(ends, n, times)
		c.AddTimes(mass, n*scale, times)
		c.AddTimes(squares, n*scale*n*scale/squareScale, times)
		c.AddTimes(members, float64(atMostOne(e.n)), times)
	}
}

// atMostOne returns min(x, 1) for x ≥ 0. Such floats order as their bits do, and the minimum of integers needs no branch.
func atMostOne(x float32) float32 {
	const one = 0x3f800000
	return math.Float32frombits(min(math.Float32bits(x), one))
}

// EndWave implements engine.Totalled. It steps the strengths and the background towards their maximum likelihood,
// with one pair added so that no rate is 0/0, and sets the prices:
//
//	β_k ← β_k + ρ ((E_k/2) / ((T_k² − Q_k)/2 + 1) − β_k)
//	ε   ← ε + ρ ((max(0, M − Σ_k E_k/2) + 1) / ((W² − W₂)/2) − ε)
//	price = 1 + ln K
func (f *fit) EndWave() {
	all := f.totals.At(popularity)
	unexplained := special.Above0(f.Volume-f.totals.At(explained)) / 2
	f.Background += f.step * ((unexplained+1)/max((all*all-squareScale*f.totals.At(square))/2, 1) - f.Background)
	stray := f.Background * all
	odds := float32(math.E * float64(f.K))
	f.rates.Update(func(k uint32, r rate) rate {
		t := f.of(k, mass)
		strength := float64(r.strength)
		if strength >= 0 {
			strength += f.step * (f.of(k, ends)/(special.Above0(t*t-squareScale*f.of(k, squares))+2) - strength)
		}
		return rate{float32(strength), float32(special.Above0(strength)*t + stray), odds, float32(t)}
	})
	if f.variant == AHDPR {
		f.breakSticks()
	}
}

// leastStick keeps e/b within the range of a float32.
const leastStick = 1e-37

// breakSticks sets price_k = 1 − ln b_k, with the stick-breaking weights b_k = v_k Π_{l<k} (1 − v_l) of Sethuraman (1994)
// and their posterior means v_k = (1 + U_k)/(2 + Σ_{l≥k} U_l).
func (f *fit) breakSticks() {
	later := 0.0
	for k := range uint32(f.K) {
		later += f.of(k, members)
	}
	stick := 1.0
	for k, r := range f.rates.All() {
		v := (1 + f.of(k, members)) / (2 + special.Above0(later))
		r.odds = float32(math.E / max(stick*v, leastStick))
		f.rates.Set(k, r)
		stick *= 1 - v
		later -= f.of(k, members)
	}
}

// prune retires the small communities, T_k < max(3, ln K), whose links do not pay for their members:
// (E_k/2)(ln(1 + β_k/ε) − 1) < U_k price_k. It reports whether any members must now move.
func (f *fit) prune() (displaced bool) {
	small := max(3, math.Log(float64(f.K)))
	for k, r := range f.rates.All() {
		gain := f.of(k, ends) / 2 * (math.Log1p(float64(r.strength)/f.Background) - 1)
		if r.strength >= 0 && f.of(k, mass) < small && gain < f.of(k, members)*math.Log(float64(r.odds)) {
			r.strength = -1
			f.rates.Set(k, r)
			displaced = displaced || f.of(k, members) > 0.5
		}
	}
	return displaced
}

// score is a negative description length for each link: (Σ_links y ln r − Σ_k U_k ln(U/U_k)) / M.
func (f *fit) score() float64 {
	all := 0.0
	score := f.totals.At(likelihood)
	for k := range uint32(f.K) {
		if u := f.of(k, members); u > 0.5 {
			all += u
			score += u * special.Ln(u)
		}
	}
	return (score - all*special.Ln(all)) / (f.Volume / 2)
}
