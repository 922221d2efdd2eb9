package index

// This file counts what becomes of the rows of an ingest or a change.

import (
	"fmt"
	"math"
)

// Weights lie within these bounds, so that their sums and ratios fit a float32.
const (
	leastWeight = 1e-37
	mostWeight  = 1e30
)

// Counts say what became of the rows of the input.
type Counts struct {
	Rows              int64 `json:"rows"`
	Merged            int64 `json:"merged"`       // repeated or reversed rows
	SelfLoops         int64 `json:"self_loops"`   // dropped; their nodes stay
	ZeroWeights       int64 `json:"zero_weights"` // likewise
	Mirrored          int   `json:"mirrored"`     // weighted files that list every edge both ways, and count it once
	UnknownAttributed int64 `json:"unknown_attribute_ids"`
}

// addRow counts a row, unless its weight is refused.
func (c *Counts) addRow(weight float64) error {
	switch {
	case weight == 1:
	case weight < 0:
		return fmt.Errorf("the weight %v is negative", weight)
	case math.IsNaN(weight) || math.IsInf(weight, 0):
		return fmt.Errorf("the weight %v is not a finite number", weight)
	case weight == 0:
		c.ZeroWeights++
	case weight < leastWeight || weight > mostWeight:
		return fmt.Errorf("the weight %v lies outside %v to %v; rescale the weights", weight, leastWeight, mostWeight)
	}
	c.Rows++
	return nil
}

// countMerged sets Merged, given the edges that the rows have added.
func (c *Counts) countMerged(added int64) { c.Merged = c.Rows - c.SelfLoops - c.ZeroWeights - added }
