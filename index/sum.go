package index

import "math"

// An exactSum adds positive float32 values without rounding, so the order of repeated rows cannot change a weight.
type exactSum struct {
	terms int
	first float32
	bins  [32]uint64 // mantissas, by eight exponents
}

func (s *exactSum) add(v float32) {
	s.terms++
	if s.terms == 1 {
		s.first = v
		return
	}
	if s.terms == 2 {
		s.bin(s.first)
	}
	s.bin(v)
}

func (s *exactSum) bin(v float32) {
	bits := math.Float32bits(v)
	exponent := bits >> 23 & 0xff
	mantissa := uint64(bits & (1<<23 - 1))
	if exponent == 0 {
		exponent = 1
	} else {
		mantissa |= 1 << 23
	}
	s.bins[exponent/8] += mantissa << (exponent % 8)
}

// take returns the sum and starts a new one.
func (s *exactSum) take() float32 {
	terms := s.terms
	s.terms = 0
	if terms <= 1 {
		return s.first
	}
	total := 0.0
	for i, bin := range s.bins {
		if bin != 0 {
			total += math.Ldexp(float64(bin), 8*i-150)
		}
	}
	clear(s.bins[:])
	return float32(min(total, math.MaxFloat32/2))
}
