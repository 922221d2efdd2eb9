// Package keyed is the only source of randomness: every draw is a function of its keys,
// so no result depends on the order in which threads or ranks reach it.
package keyed

import "math/bits"

// golden is 2⁶⁴/φ, whose multiples spread evenly over the 64-bit numbers.
const golden = 0x9e3779b97f4a7c15

// Mix is the SplitMix64 bijection (Steele, Lea and Flood 2014).
func Mix(x uint64) uint64 {
	x += golden
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// With derives a key from key and a number.
func With(key, n uint64) uint64 { return Mix(key ^ n) }

// Spread maps a number to one of 2^width slots by Fibonacci hashing (Knuth), which costs one multiplication.
func Spread(x uint64, width uint) uint64 { return x * golden >> (64 - width) }

// Unit maps a key to [0, 1).
func Unit(key uint64) float64 { return float64(key>>11) / (1 << 53) }

// Below maps a key to [0, n).
func Below(key, n uint64) uint64 {
	hi, _ := bits.Mul64(key, n)
	return hi
}

// A Stream is a sequence of draws that follows from its first value. It is a math/rand/v2 Source.
type Stream uint64

// Uint64 returns the next 64 bits.
func (s *Stream) Uint64() uint64 {
	x := uint64(*s)
	*s += golden
	return Mix(x)
}

// Unit returns the next draw from [0, 1).
func (s *Stream) Unit() float64 { return Unit(s.Uint64()) }

// Below returns the next draw from [0, n).
func (s *Stream) Below(n int) int { return int(Below(s.Uint64(), uint64(n))) }
