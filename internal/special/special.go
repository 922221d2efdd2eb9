// Package special has the logarithm, exponential and gamma-family functions that the models spend their time in.
package special

import "math"

const (
	// With tables of 2⁸ entries, which stay in the first-level cache, a Taylor series of degree 4 does the rest.
	tableBits = 8
	// The layout of a float64 (IEEE 754).
	mantissaBits = 52
	exponentMask = 0x7ff
	exponentBias = 1023
	// expLimit keeps e^x a normal float64, which ends near e^±709.
	expLimit = 700
)

var (
	// lnTable holds 1/c and ln c for c = 1 + i/256, and expTable 2^(i/256).
	lnTable  [1<<tableBits + 1]struct{ inverse, ln float64 }
	expTable [1 << tableBits]float64
)

func init() {
	for i := range lnTable {
		c := 1 + float64(i)/(1<<tableBits)
		lnTable[i].inverse = 1 / c
		lnTable[i].ln = math.Log(c)
	}
	for i := range expTable {
		expTable[i] = math.Exp2(float64(i) / (1 << tableBits))
	}
}

// Ln returns ln x within 1e-14 for a positive normal x, and about −709 for 0, so that 0·Ln(0) is 0.
// It has no branch: with x = 2^e · c · (1 + r), ln x = e ln 2 + ln c + ln(1 + r).
func Ln(x float64) float64 {
	b := math.Float64bits(x)
	mantissa := b & (1<<mantissaBits - 1)
	t := &lnTable[(mantissa>>(mantissaBits-tableBits-1)+1)>>1] // the nearest c
	r := math.Float64frombits(mantissa|exponentBias<<mantissaBits)*t.inverse - 1
	return float64(int(b>>mantissaBits&exponentMask)-exponentBias)*math.Ln2 + t.ln + (r + r*r*(-0.5+r*(1.0/3-r*0.25)))
}

// Exp returns e^x within 1e-13 of itself. Below −700 it returns 0, and above 700 it returns e^700.
// With x = n ln 2/256 + r, e^x = 2^(n div 256) · 2^(n mod 256/256) · e^r.
func Exp(x float64) float64 {
	if x < -expLimit {
		return 0
	}
	if x > expLimit {
		x = expLimit
	}
	const step = math.Ln2 / (1 << tableBits)
	const offset = exponentBias << tableBits // makes n positive, and its high bits a float64's exponent
	n := int(x*(1/step) + (offset + 0.5))
	r := x - float64(n-offset)*step
	scale := expTable[n&(1<<tableBits-1)] * math.Float64frombits(uint64(n>>tableBits)<<mantissaBits)
	return scale + scale*(r+r*r*(0.5+r*(1.0/6+r*(1.0/24))))
}

// Digamma returns ψ(x) for x > 0, by ψ(x) = ψ(x+1) − 1/x and then from x = 10 the asymptotic series
// ψ(x) ≈ ln x − 1/2x − Σ B₂ₙ/(2n x²ⁿ), with the Bernoulli numbers B.
func Digamma(x float64) float64 {
	top := 0.0
	bottom := 1.0 // Σ 1/x as one fraction, to divide once
	for ; x < 10; x++ {
		top = top*x + bottom
		bottom *= x
	}
	inverse := 1 / x
	f := inverse * inverse
	return Ln(x) - 0.5*inverse - f*(1.0/12-f*(1.0/120-f*(1.0/252-f*(1.0/240-f*(1.0/132))))) - top/bottom
}

// LnGamma returns ln Γ(x) for x > 0.
func LnGamma(x float64) float64 {
	v, _ := math.Lgamma(x)
	return v
}

// Logistic returns 1/(1 + e^−x).
func Logistic(x float64) float64 { return 1 / (1 + Exp(-x)) }

// Above0 returns max(x, 0). It has no branch, and the built-in max is slower, because it must order NaN and −0.
func Above0(x float64) float64 {
	b := math.Float64bits(x)
	return math.Float64frombits(b &^ uint64(int64(b)>>63))
}
