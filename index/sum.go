package index

// This file adds the weights of repeated rows.

import "math"

const (
	// A float32 is mantissa · 2^(exponent − exponentBias), with the mantissa read as an integer (IEEE 754).
	mantissaBits = 23
	exponentBias = 127 + mantissaBits
	// A bin takes so many exponents. A shifted mantissa then has 31 bits, which leaves room for 2³³ terms.
	binWidth = 8
)

// An exactSum adds positive float32 values without rounding, so the order of repeated rows cannot change a weight.
// It is a long accumulator: each value is mantissa · 2^exponent, and mantissas add as integers, in bins by exponent.
type exactSum struct {
	terms int
	first [2]float32 // most edges have a row or two, and need no bins
	bins  [256 / binWidth]uint64
}

func (s *exactSum) add(v float32) {
	if s.terms < len(s.first) {
		s.first[s.terms] = v
	} else {
		s.bin(v)
	}
	s.terms++
}

func (s *exactSum) bin(v float32) {
	bits := math.Float32bits(v)
	exponent := bits >> mantissaBits
	mantissa := uint64(bits & (1<<mantissaBits - 1))
	if exponent == 0 { // subnormal
		exponent = 1
	} else {
		mantissa |= 1 << mantissaBits
	}
	s.bins[exponent/binWidth] += mantissa << (exponent % binWidth)
}

// take returns the sum and starts a new one.
func (s *exactSum) take() float32 {
	terms := s.terms
	s.terms = 0
	if terms <= 1 {
		return s.first[0]
	}
	total := float64(s.first[0]) + float64(s.first[1])
	if terms > len(s.first) {
		s.bin(s.first[0])
		s.bin(s.first[1])
		total = s.takeBins()
	}
	return float32(min(total, math.MaxFloat32/2)) // the two directions of a link may still be added
}

func (s *exactSum) takeBins() (total float64) {
	for i, bin := range s.bins {
		if bin != 0 {
			total += math.Ldexp(float64(bin), binWidth*i-exponentBias)
		}
	}
	clear(s.bins[:])
	return total
}
