package kithdb

// This file ranks the fits of a store by their held-out scores.

import (
	"cmp"
	"slices"
)

// A Comparison is one fit beside the others.
type Comparison struct {
	FitInfo
	// Group numbers the sets of held-out pairs from 1, and is 0 for a fit without any. Rank orders the fits of one
	// group by AUC from 1, and is 0 for a fit that is alone in its group. Figures of different groups do not compare.
	Group int `json:"heldout_group"`
	Rank  int `json:"heldout_rank"`
}

// Compare sets the fits side by side, oldest first.
func (db *DB) Compare() ([]Comparison, error) {
	fits, err := db.Fits()
	all := make([]Comparison, len(fits))
	var pairs []string
	groups := map[int][]*Comparison{}
	for i, fit := range fits {
		all[i].FitInfo = fit
		if fit.Heldout == nil {
			continue
		}
		if !slices.Contains(pairs, fit.Heldout.Pairs) {
			pairs = append(pairs, fit.Heldout.Pairs)
		}
		all[i].Group = slices.Index(pairs, fit.Heldout.Pairs) + 1
		groups[all[i].Group] = append(groups[all[i].Group], &all[i])
	}
	for _, alike := range groups {
		if len(alike) == 1 {
			continue
		}
		slices.SortStableFunc(alike, func(a, b *Comparison) int { return cmp.Compare(b.Heldout.AUC, a.Heldout.AUC) })
		for i, fit := range alike {
			fit.Rank = i + 1
		}
	}
	return all, err
}
