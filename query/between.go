package query

// This file lists the links between communities.

import (
	"iter"

	"github.com/kithdb/kithdb/internal/option"
)

// A LinkCount is the number of links between two communities of one level.
type LinkCount struct {
	From  int   `json:"from"`
	To    int   `json:"to"`
	Links int64 `json:"links"`
}

// Between lists the other communities that k has links with, by number. A link counts once, between the strongest
// communities of its two ends, whatever its weight and direction.
func (f *Fit) Between(k int) iter.Seq2[LinkCount, error] {
	return sequence(func(emit func(LinkCount, error) bool) error {
		if !f.fit.CountsBetween() {
			return option.Errorf("%w: fit %s is of store format 1, which has no counts of the links between communities; make a new one with %v",
				ErrUnanswerable, f.fit.Entry.Name, option.CallFit)
		}
		if _, err := f.summary(k); err != nil {
			return err
		}
		return f.fit.Between(uint32(k), func(other uint32, links int64) bool { return emit(LinkCount{k, int(other), links}, nil) })
	})
}
