package model

// This file has what a model returns.

import (
	"fmt"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/index/membership"
)

// What a model hands over, as it will be stored.
type (
	// A Row is what a fit says about one node.
	Row = membership.Row
	// An Entry is a node's share in one community.
	Entry = membership.Entry
	// A Cell describes the links from one block to another.
	Cell = membership.Cell
	// A Level, the Summary of a community and the FitState are what a revision reads of a stored fit.
	Level    = membership.Level
	Summary  = membership.Summary
	FitState = membership.State
	// A Pass is one line of a fit's history.
	Pass = membership.Pass
)

// Slots is the most communities in a row.
const Slots = membership.Slots

// MostLevels is the most levels of a fit.
const MostLevels = membership.MostLevels

// The ways in which a link's probability follows from its rate.
const (
	FormRate    = membership.FormRate
	FormOdds    = membership.FormOdds
	FormPoisson = membership.FormPoisson
	FormLogit   = membership.FormLogit
)

// A Result is a fitted model, with its communities in the model's own numbering.
type Result struct {
	K         int
	Converged bool
	Weak      bool
	Trace     []Pass
	Rows      Rows

	Form       membership.Form
	Background float64
	Strength   func(k uint32) float32     // nil unless communities have one
	Cell       func(from, to uint32) Cell // nil without a block matrix
	Directed   bool
	// Merges are the levels that a block model's own merges give, from the finest up. Each has the block on that level of
	// every fitted block.
	Merges [][]uint32
	// SameBlocks says that a warm start has kept the blocks of the earlier fit.
	SameBlocks bool
}

// Rows are the rows of a Result, which are read in one pass.
type Rows struct {
	// Reader returns one thread's function that passes the nodes of a span. A row is each's to change, and its Degree
	// need not be set.
	Reader func() func(s *engine.Span, each func(node uint32, row *Row))
	// Close, unless nil, frees them.
	Close func()
}

// RowsOf returns the Rows for rows on the engine. Convert is given an empty row whose factors are 1.
func RowsOf[R any](rows *engine.Rows[R], convert func(from *R, to *Row)) Rows {
	rows.EndPasses()
	return Rows{Close: rows.Close, Reader: func() func(*engine.Span, func(uint32, *Row)) {
		reader := rows.Reader()
		var to Row
		return func(s *engine.Span, each func(uint32, *Row)) {
			from := reader.Of(s)
			for i := range from {
				to.Len, to.Cover, to.Links = 0, 0, 0
				to.Out, to.In = 1, 1
				convert(&from[i], &to)
				each(s.First+uint32(i), &to)
			}
		}
	}}
}

// Edit makes every row pass through a function, which threads may call at once.
func (r *Rows) Edit(edit func(node uint32, row *Row)) {
	plain := r.Reader
	r.Reader = func() func(*engine.Span, func(uint32, *Row)) {
		read := plain()
		return func(s *engine.Span, each func(uint32, *Row)) {
			read(s, func(node uint32, row *Row) {
				edit(node, row)
				each(node, row)
			})
		}
	}
}

// SetThreshold replaces the model's rule for members: a node is a member of its strongest community, and of each in
// which it has at least this share.
func (r *Result) SetThreshold(least float64) {
	r.Rows.Edit(func(_ uint32, row *Row) { row.CoverFrom(least) })
}

// PassName names a pass in reports of progress.
func PassName(pass int) string { return fmt.Sprintf("pass %d", pass) }

// NewCell returns the cell for the links from a block of n nodes to one of m. Without directions, a link within one
// block is counted from both ends.
func NewCell(links, n, m float64, same, directed bool) Cell {
	pairs := n * m
	if same {
		pairs -= n
	}
	c := Cell{Rate: float32(links / max(pairs, 1)), Links: float32(links)}
	if same && !directed {
		c.Links /= 2
	}
	return c
}
