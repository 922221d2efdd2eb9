// Package special has the logarithm, exponential and gamma-family functions that the models spend their time in.
package special

import "math"

const tableBits = 8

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
	t := &lnTable[(b<<12>>(63-tableBits)+1)>>1]
	r := math.Float64frombits(b<<12>>12|0x3ff<<52)*t.inverse - 1
	return float64(int(b>>52&0x7ff)-1023)*math.Ln2 + t.ln + (r + r*r*(-0.5+r*(1.0/3-r*0.25)))
}

// Exp returns e^x within 1e-13 of itself. Below −700 it returns 0, and above 700 it returns e^700.
func Exp(x float64) float64 {
	if x < -700 {
		return 0
	}
	if x > 700 {
		x = 700
	}
	const step, offset = math.Ln2 / (1 << tableBits), 1023 << tableBits
	n := int(x*(1/step) + (offset + 0.5))
	r := x - float64(n-offset)*step
	scale := expTable[n&(1<<tableBits-1)] * math.Float64frombits(uint64(n>>tableBits)<<52)
	return scale + scale*(r+r*r*(0.5+r*(1.0/6+r*(1.0/24))))
}

// Digamma returns ψ(x) for x > 0, by ψ(x) = ψ(x+1) − 1/x and then the asymptotic series.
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

// A LogSum adds logarithms of factors from 1e-100 to 1e100 by multiplying them, for as long as their product fits.
type LogSum struct{ product, ln float64 }

// NewLogSum returns an empty sum.
func NewLogSum() LogSum { return LogSum{product: 1} }

// Fits reports whether Plus may be called.
func (s LogSum) Fits() bool { return s.product > 1e-200 && s.product < 1e200 }

// Plus adds ln x.
func (s LogSum) Plus(x float64) LogSum { return LogSum{s.product * x, s.ln} }

// PlusTimes adds y ln x, and makes room for Plus.
func (s LogSum) PlusTimes(x, y float64) LogSum {
	if !s.Fits() {
		s = LogSum{1, s.Sum()}
	}
	return LogSum{s.product, s.ln + y*Ln(x)}
}

// Sum returns the sum.
func (s LogSum) Sum() float64 { return s.ln + Ln(s.product) }
