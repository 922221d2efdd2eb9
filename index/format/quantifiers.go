package format

// This file tests how many items of a slice match.

import "slices"

func all[T any](s []T, match func(T) bool) bool {
	return !slices.ContainsFunc(s, func(v T) bool { return !match(v) })
}

// most reports whether more than half of s match.
func most[T any](s []T, match func(T) bool) bool { return 2*count(s, match) > len(s) }

func count[T any](s []T, match func(T) bool) (n int) {
	for _, v := range s {
		if match(v) {
			n++
		}
	}
	return n
}
