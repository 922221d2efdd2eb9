package kithdb

// This file turns a scan with a callback into an iterator.

import (
	"errors"
	"iter"
)

// errEnough ends a scan when the caller of an iterator stops.
var errEnough = errors.New("the caller has had enough")

// sequence lists the items that scan passes, and then its error if it has one.
func sequence[T any](scan func(each func(T) error) error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		err := scan(func(item T) error {
			if !yield(item, nil) {
				return errEnough
			}
			return nil
		})
		if err != nil && !errors.Is(err, errEnough) {
			var none T
			yield(none, err)
		}
	}
}
