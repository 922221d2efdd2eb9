// Package vec has the vector kernels: AVX2 where the processor has it, beside portable twins that give the same bits.
// Both keep eight lanes, add them in one fixed order, and never fuse a multiplication with an addition.
// The build tag purego, or GODEBUG=cpu.avx2=off, selects the twins.
//
// The vectors of one call have one length, which is a multiple of Lanes.
package vec

//go:generate go run -C gen . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg vec

import "unsafe"

// Lanes divides the length of every vector.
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

// Portable are the kernels in plain Go.
var Portable = Kernels[float32]{
	addRowsPortable, maxPortable, dotPortable, distancePortable, mulPortable, mulAddPortable, mixPortable, scalePortable,
	expPortable, expDigammaPortable,
}

// Fast are the best kernels for this processor.
var Fast = fastest()

// Prefetch asks the processor to fetch up to two cache lines of each listed item, and does not wait.
func Prefetch[T any](items []T, indexes []uint32) {
	var t T
	prefetch((*byte)(unsafe.Pointer(unsafe.SliceData(items))), unsafe.Sizeof(t), min(unsafe.Sizeof(t)-1, 64), indexes)
}

// Gather sets dst[i] to table[indexes[i]]. The two may be the same slice. In a table that is larger than the caches it
// prefetches, which keeps several times as many reads in flight as the processor would by itself.
func Gather[T any](dst, table []T, indexes []uint32) {
	const cached = 1 << 21 // items
	stretch, fetched := len(indexes), len(indexes)
	if len(table) > cached {
		stretch, fetched = 64, 0
	}
	for lo := 0; lo < len(indexes); lo += stretch {
		if end := min(lo+2*stretch, len(indexes)); end > fetched {
			Prefetch(table, indexes[fetched:end])
			fetched = end
		}
		from := indexes[lo:min(lo+stretch, len(indexes))]
		to := dst[lo:][:len(from)]
		for i, j := range from {
			to[i] = table[j]
		}
	}
}
