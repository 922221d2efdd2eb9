package generate

import (
	"math/bits"

	"github.com/kithdb/kithdb/internal/keyed"
)

// A permutation shuffles [0, n) without a table: a Feistel network on the next even number of bits, applied again
// until the value falls below n (the cycle walking of Black and Rogaway 2002).
type permutation struct {
	n, key uint64
	half   uint
}

// feistelRounds is the fewest that make a strong pseudorandom permutation (Luby and Rackoff 1988).
const feistelRounds = 4

func newPermutation(n, key uint64) permutation { return permutation{n, key, uint(bits.Len64(n)+1) / 2} }

func (p permutation) round(r, half uint64) uint64 {
	return keyed.With(p.key+r<<32, half) & (1<<p.half - 1)
}

func (p permutation) forth(x uint64) uint64 {
	for {
		left, right := x>>p.half, x&(1<<p.half-1)
		for r := range uint64(feistelRounds) {
			left, right = right, left^p.round(r, right)
		}
		x = left<<p.half | right
		if x < p.n {
			return x
		}
	}
}

// back is the inverse of forth.
func (p permutation) back(x uint64) uint64 {
	for {
		left, right := x>>p.half, x&(1<<p.half-1)
		for r := range uint64(feistelRounds) {
			left, right = right^p.round(feistelRounds-1-r, left), left
		}
		x = left<<p.half | right
		if x < p.n {
			return x
		}
	}
}
