// Package extsort sorts more than fits in memory: fixed records by key, and messages by recipient.
package extsort

// This file sorts in memory, by radix: most significant digit first until a part fits the processor's cache, and then
// least significant digit first. Masks such as shift&63 and %(1<<digitBits) change no value. They let the compiler
// drop its checks from the inner loops.

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/kithdb/kithdb/internal/parallel"
)

// A Pair is a key with a value that travels with it.
type Pair struct{ Key, Value uint64 }

// A Record is a bare key or a Pair.
type Record interface{ uint64 | Pair }

// keyOf returns the key of r, which is the first word of either kind of record.
func keyOf[T Record](r *T) uint64 { return *(*uint64)(unsafe.Pointer(r)) }

const (
	digitBits  = 11      // the counters of one digit fit the first-level cache
	fewRecords = 48      // up to which insertion sort is faster
	inCache    = 1 << 14 // records that are sorted least digit first, within the processor's cache
)

// Radix sorts a by key on the given threads, with tmp of the same length as scratch. It is stable.
func Radix[T Record](a, tmp []T, threads int) { radix(a, tmp[:len(a)], threads, false) }

// RadixAbove sorts a short slice whose keys already rise in their lowest bits, and so skips those bits.
func RadixAbove(a, tmp []uint64, low int) {
	if len(a) <= fewRecords {
		insertion(a)
		return
	}
	least, most := keyRange(a, 1)
	least = least >> low << low
	leastDigitFirst(a, tmp[:len(a)], least, low, max(low, bits.Len64(most-least)), false)
}

// radix sorts a, and leaves the result in b if intoB is set.
func radix[T Record](a, b []T, threads int, intoB bool) {
	if len(a) <= fewRecords {
		insertion(a)
		if intoB {
			copy(b, a)
		}
		return
	}
	if len(a) < 8*inCache { // too little to pay for waking a thread
		threads = 1
	}
	least, most := keyRange(a, threads)
	width := bits.Len64(most - least)
	if len(a) <= 2*inCache || width == 0 {
		leastDigitFirst(a, b, least, 0, width, intoB)
		return
	}
	digit := min(width, digitBits, bits.Len(uint(len(a)/inCache))+1)
	ends := partition(a, b, least, uint(width-digit), 1<<digit, threads)
	_ = parallel.For(threads, len(ends), func(_, d int) error { // sorting cannot fail
		lo := 0
		if d > 0 {
			lo = ends[d-1]
		}
		radix(b[lo:ends[d]], a[lo:ends[d]], 1, !intoB)
		return nil
	})
}

func keyRange[T Record](a []T, threads int) (least, most uint64) {
	if threads > 1 {
		ranges := make([][2]uint64, threads)
		parallel.Split(threads, len(a), func(part, lo, hi int) { ranges[part][0], ranges[part][1] = keyRange(a[lo:hi], 1) })
		least = math.MaxUint64
		for _, r := range ranges {
			least = min(least, r[0])
			most = max(most, r[1])
		}
		return least, most
	}
	least = math.MaxUint64
	for i := range a {
		k := keyOf(&a[i])
		least = min(least, k)
		most = max(most, k)
	}
	return least, most
}

// partition distributes a into b by the top digit of key − least, and returns where each digit ends.
func partition[T Record](a, b []T, least uint64, shift uint, digits, threads int) []int {
	at := make([][1 << digitBits]int, threads)
	parallel.Split(threads, len(a), func(part, lo, hi int) {
		count := &at[part]
		for i := lo; i < hi; i++ {
			count[(keyOf(&a[i])-least)>>(shift&63)%(1<<digitBits)]++
		}
	})
	sum := 0
	for d := range digits {
		for part := range at {
			count := at[part][d]
			at[part][d] = sum
			sum += count
		}
	}
	parallel.Split(threads, len(a), func(part, lo, hi int) {
		next := &at[part]
		for i := lo; i < hi; i++ {
			d := (keyOf(&a[i]) - least) >> (shift & 63) % (1 << digitBits)
			b[next[d]] = a[i]
			next[d]++
		}
	})
	return at[threads-1][:digits]
}

// leastDigitFirst sorts by the bits of key − least from shift up to width, in passes of about equal digits.
// It skips a pass whose digit is the same in all keys.
func leastDigitFirst[T Record](a, b []T, least uint64, shift, width int, intoB bool) {
	most := min(digitBits, bits.Len(uint(len(a)))-1)
	passes := (width - shift + most - 1) / most
	var at [1 << digitBits]uint32
	for ; shift < width; passes-- {
		digit := (width - shift + passes - 1) / passes
		mask := uint64(1<<digit-1) % (1 << digitBits)
		clear(at[:mask+1])
		for i := range a {
			at[(keyOf(&a[i])-least)>>(shift&63)&mask]++
		}
		if int(at[(keyOf(&a[0])-least)>>(shift&63)&mask]) < len(a) {
			sum := uint32(0)
			for d, n := range at[:mask+1] {
				at[d] = sum
				sum += n
			}
			for i := range a {
				d := (keyOf(&a[i]) - least) >> (shift & 63) & mask
				b[at[d]] = a[i]
				at[d]++
			}
			a, b = b, a
			intoB = !intoB
		}
		shift += digit
	}
	if intoB {
		copy(b, a)
	}
}

func insertion[T Record](a []T) {
	for i := 1; i < len(a); i++ {
		r := a[i]
		k := keyOf(&a[i])
		j := i
		for ; j > 0 && keyOf(&a[j-1]) > k; j-- {
			a[j] = a[j-1]
		}
		a[j] = r
	}
}
