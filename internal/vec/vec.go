// Package vec has the vector kernels: AVX2 where the processor has it, beside portable twins that give the same bits.
// Both keep eight lanes, add them in one fixed order, and never fuse a multiplication with an addition.
package vec

//go:generate go run -C gen . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg vec

import "unsafe"

// Prefetch asks the processor to fetch the start of the listed items, and does not wait.
func Prefetch[T any](items []T, indexes []uint32) {
	var t T
	prefetch((*byte)(unsafe.Pointer(unsafe.SliceData(items))), unsafe.Sizeof(t), indexes)
}
