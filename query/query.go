// Package query answers questions about a stored graph and its fits, by the user's ids.
//
// Lists are iterators of a value and an error. An error is the last thing that an iterator yields.
package query

import (
	"errors"
	"iter"
	"strconv"
)

var (
	// ErrCommunityNotFound means that a fit has no community with the number.
	ErrCommunityNotFound = errors.New("no such community")
	// ErrLevelNotFound means that a fit has no level with the number.
	ErrLevelNotFound = errors.New("no such level")
	// ErrUnanswerable means that the question needs another model, or another limit.
	ErrUnanswerable = errors.New("this fit cannot answer that")
)

// sequence makes an iterator of list, which calls emit until that returns false. It ends at the first error.
func sequence[T any](list func(emit func(T, error) bool) error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		more := true
		err := list(func(v T, err error) bool {
			more = more && yield(v, err) && err == nil
			return more
		})
		if err != nil && more {
			var none T
			yield(none, err)
		}
	}
}

// Shortest widens a stored number to the float64 that prints as it does: 0.1, and not 0.10000000149.
func Shortest(v float32) float64 {
	if v == float32(int32(v)) { // most weights are whole, and need no printing
		return float64(v)
	}
	var buf [24]byte
	text := strconv.AppendFloat(buf[:0], float64(v), 'g', -1, 32)
	wide, _ := strconv.ParseFloat(string(text), 64) // it reads what was just written
	return wide
}
