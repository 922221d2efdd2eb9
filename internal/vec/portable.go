package vec

// This file has the kernels in plain Go, which define what the assembly must compute.
// The conversions to float32 round each product, which forbids the compiler to fuse it with an addition.

import "math"

// fold adds the lanes in the order in which the assembly halves a register.
func fold(l *[Lanes]float32) float32 {
	return ((l[0] + l[4]) + (l[2] + l[6])) + ((l[1] + l[5]) + (l[3] + l[7]))
}

func addRowsPortable(dst, table []float32, rows []uint32, scales []float32) {
	for r, row := range rows {
		s := scales[r]
		for i, v := range table[int(row)*len(dst):][:len(dst)] {
			dst[i] += float32(s * v)
		}
	}
}

func maxPortable(x []float32) float32 {
	most := x[0]
	for _, v := range x {
		if v > most {
			most = v
		}
	}
	return most
}

// dotPortable keeps its lanes in variables, which the compiler can hold in registers, as it cannot an array.
func dotPortable(x, y []float32) float32 {
	var a, b, c, d, e, f, g, h float32
	for i := 0; i < len(x); i += Lanes {
		u, v := (*[Lanes]float32)(x[i:]), (*[Lanes]float32)(y[i:])
		a += float32(u[0] * v[0])
		b += float32(u[1] * v[1])
		c += float32(u[2] * v[2])
		d += float32(u[3] * v[3])
		e += float32(u[4] * v[4])
		f += float32(u[5] * v[5])
		g += float32(u[6] * v[6])
		h += float32(u[7] * v[7])
	}
	return fold(&[Lanes]float32{a, b, c, d, e, f, g, h})
}

// abs clears the sign bit.
func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

func distancePortable(x, y []float32) float32 {
	var lanes [Lanes]float32
	for i, v := range y[:len(x)] {
		lanes[i%Lanes] += abs(x[i] - v)
	}
	return fold(&lanes)
}

func mulPortable(dst, x, y []float32) {
	x, y = x[:len(dst)], y[:len(dst)]
	for i := range dst {
		dst[i] = x[i] * y[i]
	}
}

func mulAddPortable(dst []float32, s float32, x, y []float32) {
	x, y = x[:len(dst)], y[:len(dst)]
	for i := range dst {
		dst[i] += float32(float32(s*x[i]) * y[i])
	}
}

func mixPortable(dst []float32, s float32, x []float32, t float32, y []float32) {
	x, y = x[:len(dst)], y[:len(dst)]
	for i := range dst {
		dst[i] = float32(s*x[i]) + float32(t*y[i])
	}
}

func scalePortable(dst []float32, s, floor float32) {
	for i, v := range dst {
		dst[i] = atLeast(s*v, floor)
	}
}

const (
	// leastExponent keeps e^x a normal float32.
	leastExponent = -80
	mantissaBits  = 23
	// Adding rounder to a small float32 rounds it to a whole number, which is then the low bits of the sum.
	rounder = 3 << (mantissaBits - 1)
	// ln 2 in two parts, the first so short that its product with n is exact (Cody and Waite 1980).
	ln2High = 0.693359375
	ln2Low  = -2.12194440e-4
)

// exp returns 2ⁿ · e^r for x = n ln 2 + r, with e^r from its Taylor series. It multiplies by 2ⁿ by adding n to the exponent.
func exp(x float32) float32 {
	x = atLeast(x, leastExponent)
	shifted := float32(x*math.Log2E) + rounder
	n := shifted - rounder
	x -= float32(n * ln2High)
	x -= float32(n * ln2Low)
	sum := float32(1.0 / 720)
	for _, c := range [...]float32{1.0 / 120, 1.0 / 24, 1.0 / 6, 0.5, 1, 1} {
		sum = float32(sum*x) + c
	}
	return math.Float32frombits(math.Float32bits(sum) + math.Float32bits(shifted)<<mantissaBits)
}

func expPortable(dst []float32, shift float32) {
	for i, v := range dst {
		dst[i] = exp(v + shift)
	}
}

// expDigammaPortable needs no logarithm: exp ψ(x) = exp ψ(x+4) · exp(−Σ_{i<4} 1/(x+i)), where with t = x + 3½
// exp ψ(x+4) ≈ t + 1/(24t) − 37/(5760t³), and with p = x(x+3) the sum is (2x+3)(1/p + 1/(p+2)).
func expDigammaPortable(dst, from []float32) {
	for i, x := range from[:len(dst)] {
		p := float32((x + 3) * x)
		t := x + 3.5
		r := 1 / t
		series := float32(float32(float32(float32(r*r)*(-37.0/5760))+1.0/24)*r) + t
		dst[i] = series * exp(float32((-1/p+-1/(p+2))*((x+3)+x)))
	}
}
