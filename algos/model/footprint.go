package model

// This file has the terms in which a model states its memory and time.

import "github.com/kithdb/kithdb/algos/engine"

// A Size is what is known of a fit before it starts.
type Size struct {
	Nodes, Arcs         int64
	Longest, Attributes int
	Directed            bool
	Link, Sampler       string
	Delta               int
	// K is the number of communities. If Guessed, it is only what a sample of the graph suggests for a start.
	K       int
	Guessed bool
}

// Motifs bounds the motifs in the index: a centre keeps δ(δ−1)/2 pairs, and a link is in at most δ − 1 of them.
func (s Size) Motifs() int64 {
	delta := int64(s.Delta)
	return min(s.Nodes*delta*(delta-1)/2, s.Arcs*delta/2)
}

// A Footprint is what a model says that it will take. It is made by the functions that size the model's allocations,
// so the two cannot drift apart.
type Footprint struct {
	K        int   // the number of communities that it assumes
	Resident int64 // bytes held from the model's first pass until its result is stored
	Freed    int64 // those of them that go with its rows, before the summary
	Between  int64 // more bytes, which it holds at times between its passes over rows
	Scratch  int64 // bytes on disk beside its lists and rows, if the budget is short

	Needs     engine.Needs // of a pass over rows
	RowBytes  int          // 0 if it has no rows on the engine
	Summaries bool         // its rows have summaries
	Entries   int64        // in all lists of that pass
	// Longest bounds the entries of one list on any graph of the size, and LikelyLongest on a usual one.
	Longest, LikelyLongest int

	Seconds float64 // on one thread, without the multilevel start
	Serial  float64 // further seconds, which more threads do not shorten
}
