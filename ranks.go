package kithdb

// This file has the ranks of a fit, and makes sure that they will compute the same.

import (
	"fmt"
	"strings"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/fitting"
)

// Ranks joins the processes that make one fit together. Each calls Fit with the same options on the same store, or
// a copy of it. See [engine.Ranks] for the methods.
type Ranks = engine.Ranks

func isFirstRank(ranks Ranks) bool {
	if ranks == nil {
		return true
	}
	rank, _ := ranks.Place()
	return rank == 0
}

// agree makes sure that all ranks are about to make the same fit, and round alike.
func agree(ranks Ranks, job *fitting.Job) error {
	all, err := ranks.AllGather([]byte(job.Key() + " " + arithmetic()))
	if err != nil {
		return err
	}
	firstKey, first, _ := strings.Cut(string(all[0]), " ")
	for rank, said := range all {
		switch key, theirs, _ := strings.Cut(string(said), " "); {
		case theirs != first:
			return fmt.Errorf("rank 0 runs on %s and rank %d on %s, which round differently; give every rank the same build and kind of processor", first, rank, theirs)
		case key != firstKey:
			return fmt.Errorf("ranks 0 and %d see different stores, options or builds of kithdb; give every rank the same", rank)
		}
	}
	return nil
}
