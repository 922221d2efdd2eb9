package sbm

// This file has the fit as users see it.

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
)

// result hands over the rows and the block matrix. A node is a member of its first block alone.
func (f *fit) result(p *model.Problem, s *state) (*model.Result, error) {
	defer f.labels.Close()
	defer f.stats.release(f.engine)
	cells, err := f.cells(p.Links)
	if err != nil {
		return nil, err
	}
	r := &model.Result{
		K: s.K, Converged: s.Converged, Weak: s.Verdict != structured, Trace: s.Trace, Directed: f.Directed,
		SameBlocks: s.Resting, Form: model.FormPoisson, Cell: cells, Rows: model.RowsOf(f.rows, f.convert),
	}
	if f.law == bernoulli {
		r.Form = model.FormRate
	}
	r.Merges, err = f.nest()
	return r, err
}

func (f *fit) convert(from *row, to *model.Row) {
	to.Cover = 1
	if f.law == degreeCorrected {
		to.Out, to.In = from.theta[0], from.theta[f.sides-1]
	}
	entries := from.answer.used()
	to.Len = len(entries)
	for i, e := range entries {
		to.Slots[i] = model.Entry{Community: uint32(e.block), Weight: e.share()}
	}
}

// cells describes the counted block matrix. Users see links in their own units, for each pair of nodes.
func (f *fit) cells(links *model.Links) (func(k, l uint32) model.Cell, error) {
	s := f.stats
	cells, err := engine.NewTable[model.Cell](f.engine, s.k*s.k, tableMemory)
	if err != nil {
		return nil, err
	}
	weights := s.links
	if links.Weighted || f.Approximate {
		weights, err = engine.NewTable[float64](f.engine, s.k*s.k, tableMemory)
		if err != nil {
			return nil, err
		}
		defer engine.FreeTable(f.engine, weights)
		if err := links.AddBlockWeights(weights, s.k, func(node uint32) int { return int(f.labels.At(node)) }); err != nil {
			return nil, err
		}
	}
	rates := f.rates()
	for cell, weight := range weights {
		k, l := cell/s.k, cell%s.k
		cells[cell] = model.NewCell(weight, s.sizes[k], s.sizes[l], k == l, f.Directed)
		cells[cell].Omega = float32(rates.of(k, l) + rates.floor)
	}
	return func(k, l uint32) model.Cell { return cells[int(k)*s.k+int(l)] }, nil
}
