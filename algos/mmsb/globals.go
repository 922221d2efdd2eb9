package mmsb

import (
	"math"

	"github.com/kithdb/kithdb/internal/special"
	"github.com/kithdb/kithdb/internal/work"
)

// A community holds the running totals over the rows that replace every loop over non-links.
// They drift below zero by rounding, so they are clamped where they are read.
type community struct {
	ends     float64 // E = Σ_i n_ik
	mass     float64 // T = Σ_i w_i π_ik
	squares  float64 // Q = Σ_i (w_i π_ik)²
	members  float64 // U = Σ_i min(1, n_ik)
	strength float64 // β; negative once the community is retired
}

// A rate is what an update reads about a community.
type rate struct {
	strength float32 // β
	load     float32 // βT + εW: the degree expected of a pure member with w = 1
	odds     float32 // e to the price of a membership
	mass     float32 // T
}

// count adds a row to the totals, or with sign −1 takes it out.
func (f *fit) count(r *row, sign float64) {
	w := float64(r.popularity)
	f.Popularity, f.Square = f.Popularity+sign*w, f.Square+sign*w*w
	scale := w / float64(r.total)
	for i := range r.entries {
		e := &r.entries[i]
		if e.n == 0 {
			break
		}
		c, n := &f.communities[e.k], float64(e.n)
		share := n * scale
		c.ends, c.mass, c.squares = c.ends+sign*n, c.mass+sign*share, c.squares+sign*share*share
		c.members += sign * float64(math.Float32frombits(min(math.Float32bits(e.n), oneBits)))
		f.Ends += sign * n
	}
}

// oneBits is 1 as a float32. Positive floats order as their bits do, and the minimum of integers needs no branch.
const oneBits = 0x3f800000

// Commit implements engine.Kernel.
func (f *fit) Commit(old, next *row) {
	f.count(old, -1)
	f.count(next, 1)
}

// EndWave steps the strengths and the background towards the totals, and sets the prices:
//
//	β_k ← β_k + ρ ((E_k/2) / ((T_k² − Q_k)/2 + 1) − β_k)
//	ε   ← ε + ρ ((max(0, M − Σ_k E_k/2) + 1) / ((W² − W₂)/2) − ε)
//	price = 1 + ln K
func (f *fit) EndWave() {
	unexplained := special.Above0(f.Volume-f.Ends) / 2
	f.Background += f.step * ((unexplained+1)/((f.Popularity*f.Popularity-f.Square)/2) - f.Background)
	stray, odds, step := f.Background*f.Popularity, float32(math.E*float64(f.K)), f.step
	work.Split(max(1, min(f.threads, f.K>>13)), f.K, func(_, lo, hi int) {
		rates := f.rates[lo:hi]
		for k := range rates {
			c, strength := &f.communities[lo+k], 0.0
			if c.strength >= 0 {
				c.strength += step * (special.Above0(c.ends)/(special.Above0(c.mass*c.mass-c.squares)+2) - c.strength)
				strength = c.strength
			}
			rates[k] = rate{float32(strength), float32(strength*special.Above0(c.mass) + stray), odds, float32(c.mass)}
		}
	})
	if f.variant == AHDPR {
		f.breakSticks()
	}
}

// breakSticks sets price_k = 1 − ln b_k, with b_k = v_k Π_{l<k} (1 − v_l) and v_k = (1 + U_k)/(2 + Σ_{l≥k} U_l).
func (f *fit) breakSticks() {
	later, stick := 0.0, 1.0
	for k := range f.communities {
		later += f.communities[k].members
	}
	for k := range f.communities {
		members := f.communities[k].members
		v := (1 + special.Above0(members)) / (2 + special.Above0(later))
		f.rates[k].odds = float32(math.E / max(stick*v, 1e-37))
		stick, later = stick*(1-v), later-members
	}
}

// prune retires the small communities, T_k < max(3, ln K), whose links do not pay for their members:
// (E_k/2)(ln(1 + β_k/ε) − 1) < U_k price_k. It reports whether any members must now move.
func (f *fit) prune() (homeless bool) {
	small := max(3, math.Log(float64(f.K)))
	for k := range f.communities {
		c := &f.communities[k]
		if c.strength >= 0 && c.mass < small && c.ends/2*(math.Log1p(c.strength/f.Background)-1) < c.members*math.Log(float64(f.rates[k].odds)) {
			c.strength, f.rates[k].strength, homeless = -1, 0, homeless || c.members > 0.5
		}
	}
	return homeless
}

// score is a negative description length for each link: (Σ_links y ln r − Σ_k U_k ln(U/U_k)) / M.
func (f *fit) score(likelihood float64) float64 {
	all := 0.0
	for k := range f.communities {
		if u := f.communities[k].members; u > 0.5 {
			all, likelihood = all+u, likelihood+u*special.Ln(u)
		}
	}
	return (likelihood - all*special.Ln(all)) / (f.Volume / 2)
}
