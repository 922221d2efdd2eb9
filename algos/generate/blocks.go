package generate

// This file has the planted blockmodel.

import (
	"fmt"
	"iter"
	"math"

	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/option"
)

// Blocks is a stochastic blockmodel with K blocks of equal size.
type Blocks struct {
	Nodes, K int
	// Matrix has the probability of a link from each block to each. Without it Within and Between fill the matrix.
	Matrix          [][]float64
	Within, Between float64
	Directed        bool
	Seed            uint64
}

// Check implements Graph.
func (b Blocks) Check() error {
	if b.K < 1 || b.Nodes < max(2, b.K) || b.Nodes > math.MaxUint32 {
		return fmt.Errorf("%d nodes cannot fill %d blocks: there must be from 2 to 2³² − 1 nodes, and at least one a block", b.Nodes, b.K)
	}
	if b.Matrix != nil && len(b.Matrix) != b.K {
		return fmt.Errorf("the matrix has %d rows for %d blocks", len(b.Matrix), b.K)
	}
	values := []float64{b.Within, b.Between}
	for k, row := range b.Matrix {
		if len(row) != b.K {
			return fmt.Errorf("row %d of the matrix has %d values for %d blocks", k+1, len(row), b.K)
		}
		for l := range k {
			if !b.Directed && row[l] != b.Matrix[l][k] {
				return option.Errorf("the matrix is not symmetric; give %v", option.Directed)
			}
		}
		values = append(values, row...)
	}
	for _, p := range values {
		if !(p >= 0 && p <= 1) {
			return fmt.Errorf("%v is not a probability", p)
		}
	}
	return nil
}

func (b Blocks) first(block int) uint64 { return uint64(block) * uint64(b.Nodes) / uint64(b.K) }

// Communities implements Graph.
func (b Blocks) Communities() int { return b.K }

// Edges implements Graph. It jumps from one link to the next by geometric draws (Batagelj and Brandes 2005),
// so its time follows the links.
func (b Blocks) Edges() iter.Seq2[uint64, uint64] {
	return func(yield func(a, b uint64) bool) {
		draws := keyed.Stream(keyed.Mix(b.Seed))
		// links yields those from node i to a range of blocks, and reports whether to go on.
		links := func(i uint64, from, to int, p float64) bool {
			j, end := b.first(from), b.first(to)
			scale := 1 / math.Log1p(-p)
			if !b.Directed {
				j = max(j, i+1)
			}
			for ; p > 0 && j < end; j++ {
				j += uint64(min(math.Log1p(-draws.Unit())*scale, float64(end)))
				if j < end && j != i && !yield(i, j) {
					return false
				}
			}
			return true
		}
		for k, i := range b.Truth() {
			more := b.Matrix != nil || links(i, 0, k, b.Between) && links(i, k, k+1, b.Within) && links(i, k+1, b.K, b.Between)
			for l := 0; more && l < len(b.Matrix); l++ {
				more = links(i, l, l+1, b.Matrix[k][l])
			}
			if !more {
				return
			}
		}
	}
}

// Truth implements Graph.
func (b Blocks) Truth() iter.Seq2[int, uint64] {
	return func(yield func(int, uint64) bool) {
		for k := range b.K {
			for i := b.first(k); i < b.first(k+1); i++ {
				if !yield(k, i) {
					return
				}
			}
		}
	}
}
