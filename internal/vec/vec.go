// Package vec has the vector kernels: AVX2 where the processor has it, beside portable forms that give the same bits.
// Both keep eight lanes, add them in one fixed order, and never fuse a multiplication with an addition.
// The build tag purego, or GODEBUG=cpu.avx2=off, selects the portable forms.
//
// The vectors of one call have one length, which is a multiple of Lanes.
package vec

//go:generate go run -C gen . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg vec

// Lanes is the number of float32 values in an AVX2 register. It divides the length of every vector.
const Lanes = 8

// Padded returns the least length of a vector that holds n values.
func Padded(n int) int { return (n + Lanes - 1) &^ (Lanes - 1) }

// Kernels are the operations on vectors of T.
type Kernels[T float32 | float64] struct {
	// AddRows adds scales[r] times row rows[r] of a table to dst, for each r in order.
	AddRows    func(dst, table []T, rows []uint32, scales []T)
	Max        func(x []T) T
	Dot        func(x, y []T) T
	Distance   func(x, y []T) T                      // Σ |x − y|
	Mul        func(dst, x, y []T)                   // dst = x·y
	MulAdd     func(dst []T, s T, x, y []T)          // dst += s·x·y
	Mix        func(dst []T, s T, x []T, t T, y []T) // dst = s·x + t·y
	Scale      func(dst []T, s, floor T)             // dst = max(floor, s·dst)
	Exp        func(dst []T, shift T)                // dst = exp(dst + shift), for arguments up to 80, and at least e⁻⁸⁰
	ExpDigamma func(dst, x []T)                      // dst = exp ψ(x), and at least about e⁻⁸⁰
}

// portable are the kernels in plain Go.
var portable = Kernels[float32]{
	addRowsPortable, maxPortable, dotPortable, distancePortable, mulPortable, mulAddPortable, mixPortable, scalePortable,
	expPortable, expDigammaPortable,
}

// Fast are the best kernels for this processor.
var Fast = fastest()
