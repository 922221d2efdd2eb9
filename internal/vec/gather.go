package vec

import "unsafe"

const cacheLine = 64

// Prefetch asks the processor to fetch up to two cache lines of each listed item, and does not wait.
func Prefetch[T any](items []T, indexes []uint32) {
	var t T
	prefetch((*byte)(unsafe.Pointer(unsafe.SliceData(items))), unsafe.Sizeof(t), min(unsafe.Sizeof(t)-1, cacheLine), indexes)
}

const (
	// cachedItems of a word each fill a core's own cache. Prefetching from a smaller table only costs time.
	cachedItems = 1 << 18
	// ahead is the number of reads by which prefetching leads: enough to cover the latency of memory.
	ahead = 64
)

// Gather sets dst[i] to table[indexes[i]]. Dst and indexes may be the same slice. In a table that is larger than the
// caches it prefetches, which keeps several times as many reads in flight as the processor would by itself.
func Gather[T any](dst, table []T, indexes []uint32) {
	stretch := len(indexes)
	fetched := len(indexes)
	if len(table) > cachedItems {
		stretch = ahead
		fetched = 0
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
