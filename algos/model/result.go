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
	// Rows passes every node in order, once. The row is each's to change, and its Degree need not be set.
	Rows func(each func(node uint32, row *Row) error) error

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

// RowsOf returns Result.Rows for rows on the engine. Convert is given an empty row whose factors are 1.
func RowsOf[R any](rows *engine.Rows[R], convert func(from *R, to *Row)) func(func(uint32, *Row) error) error {
	rows.EndPasses()
	return func(each func(uint32, *Row) error) error {
		defer rows.Close()
		var to Row
		return rows.Each(func(node uint32, from *R) error {
			to.Len, to.Cover, to.Links = 0, 0, 0
			to.Out, to.In = 1, 1
			convert(from, &to)
			return each(node, &to)
		})
	}
}

// SetThreshold replaces the model's rule for members: a node is a member of its strongest community, and of each in
// which it has at least this share.
func (r *Result) SetThreshold(least float64) {
	rows := r.Rows
	r.Rows = func(each func(uint32, *Row) error) error {
		return rows(func(node uint32, row *Row) error {
			row.CoverFrom(least)
			return each(node, row)
		})
	}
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
