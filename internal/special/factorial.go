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
	return LnGamma(Above0(x) + 1)
}
