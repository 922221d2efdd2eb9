package query

// This file lists the block matrix.

import (
	"iter"

	"github.com/kithdb/kithdb/internal/option"
)

// A Block is one cell of a block matrix.
type Block struct {
	From  int     `json:"from"`
	To    int     `json:"to"`
	Rate  float64 `json:"rate"`  // links, or their weight, for each pair of a node of From and a node of To
	Links float64 `json:"links"` // in all
}

// Blocks lists the cells of the block matrix, row by row. Only the block models have one.
func (f *Fit) Blocks() iter.Seq2[Block, error] {
	return sequence(func(emit func(Block, error) bool) error {
		if !f.fit.Blocks {
			return option.Errorf("%w: %s has no block matrix; fit one with %v", ErrUnanswerable, f.fit.Model, option.Model.Is("vem"))
		}
		for k := range f.fit.Numbers {
			cells, err := f.fit.Cells(uint32(k))
			if err != nil {
				return err
			}
			for l, c := range cells {
				if !emit(Block{k, l, Shortest(c.Rate), Shortest(c.Links)}, nil) {
					return nil
				}
			}
		}
		return nil
	})
}
