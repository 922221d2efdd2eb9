package query

// This file lists the ids that start with a prefix. Integers sort by value, so those lie in several ranges.

import (
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kithdb/kithdb/internal/ident"
)

// WithPrefix lists the ids that start with a prefix, in order.
func (g *Graph) WithPrefix(prefix string) iter.Seq2[string, error] {
	if prefix == "" {
		return g.IDs("")
	}
	return sequence(func(emit func(string, error) bool) error {
		for _, r := range integersWith(prefix) {
			for id, err := range g.IDs(strconv.FormatInt(r.least, 10)) {
				if v, ok := ident.Integer([]byte(id)); err == nil && (!ok || v > r.most) {
					break
				}
				if !emit(id, err) {
					return nil
				}
			}
		}
		from := prefix
		if _, ok := ident.Integer([]byte(prefix)); ok {
			from += "\x00" // which makes it a text, and the least that has this prefix
		}
		for id, err := range g.IDs(from) {
			if err == nil && !strings.HasPrefix(id, prefix) || !emit(id, err) {
				break
			}
		}
		return nil
	})
}

type integerRange struct{ least, most int64 }

// integersWith returns the ranges of the integers that start with a prefix, in order: 42, 420 to 429, and so on.
func integersWith(prefix string) (ranges []integerRange) {
	if prefix == "-" {
		return []integerRange{{math.MinInt64, -1}}
	}
	for digits := 0; ; digits++ {
		near, ok := ident.Integer([]byte(prefix + strings.Repeat("0", digits)))
		if !ok {
			break
		}
		far, _ := strconv.ParseInt(prefix+strings.Repeat("9", digits), 10, 64) // beyond the range it gives the range's end
		ranges = append(ranges, integerRange{min(near, far), max(near, far)})
	}
	if prefix[0] == '-' {
		slices.Reverse(ranges)
	}
	return ranges
}
