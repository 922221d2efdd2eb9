// Package flat views slices of pointer-free values as bytes and back, without copying.
// The views are for scratch data and messages between like machines; stored formats name their byte order.
package flat

import "unsafe"

// Size returns the bytes in one T.
func Size[T any]() int {
	var t T
	return int(unsafe.Sizeof(t))
}

// Cast views the memory of s as values of type To. Bytes that do not fill a last value are left out.
func Cast[To, From any](s []From) []To {
	n := len(s) * Size[From]() / Size[To]()
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), n)
}

// Bytes views s as bytes.
func Bytes[T any](s []T) []byte { return Cast[byte](s) }

// Words views one value, whose size is a multiple of four bytes, as words.
func Words[T any](v *T) []uint32 {
	return unsafe.Slice((*uint32)(unsafe.Pointer(v)), unsafe.Sizeof(*v)/4)
}

// Next views the first words of s as one T, and returns the words that follow it.
func Next[T any](s []uint32) (*T, []uint32) {
	var t T
	rest := s[unsafe.Sizeof(t)/4:]
	return (*T)(unsafe.Pointer(unsafe.SliceData(s))), rest
}

// Resize returns a slice of length n that reuses the memory of s when it can. The contents are undefined.
func Resize[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n, n+min(n/4, 4096)) // room to grow a little, and never much outside the budget
	}
	return s[:n]
}

// Zeros returns n zero values for a table that is read before it is written. It writes them, since a read of a fresh page
// would cost a second fault, and stop the other threads for it.
func Zeros[T any](n int) []T {
	values := make([]T, n)
	clear(values)
	return values
}

// Count returns 1 for true and 0 for false. It compiles to no branch, so a loop can keep or drop items unpredictably.
func Count(b bool) int {
	if b {
		return 1
	}
	return 0
}
