package special

import "sync"

// Factorials holds ln i! for the small counts that most cells of a block matrix have. It fits the processor's first cache.
type Factorials [1 << 12]float64

// FactorialTable returns the table, which it fills on the first call.
var FactorialTable = sync.OnceValue(func() *Factorials {
	table := new(Factorials)
	for i := range table {
		table[i] = LnGamma(float64(i + 1))
	}
	return table
})

// Ln returns ln x! = ln Γ(x + 1), and 0 for a negative x.
func (t *Factorials) Ln(x float64) float64 {
	// The masked index equals x only if x is whole and in range, so one comparison tests both.
	if i := int(x) & (len(t) - 1); float64(i) == x {
		return t[i]
	}
	return stirling(Above0(x) + 1)
}

// stirling returns ln Γ(z) for z ≥ 1 within about 1e-12, several times faster than LnGamma. It raises z to 10 by
// Γ(z + 1) = z Γ(z), and then sums (z − ½) ln z − z + ½ ln 2π + Σ B₂ₙ/(2n (2n − 1) z²ⁿ⁻¹).
func stirling(z float64) float64 {
	const halfLn2Pi = 0.9189385332046728
	product := 1.0
	for ; z < 10; z++ {
		product *= z
	}
	f := 1 / (z * z)
	series := float64(f * (1.0/1260 - float64(f*(1.0/1680))))
	series = (1.0/12 - float64(f*(1.0/360-series))) / z
	return float64((z-0.5)*Ln(z)) - z + halfLn2Pi + series - Ln(product)
}
