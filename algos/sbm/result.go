package sbm

// This file has the fit as users see it.

import "github.com/kithdb/kithdb/algos/model"

// result hands over the rows and the block matrix. A node is a member of its first block alone.
func (f *fit) result(s *state) *model.Result {
	f.labels.Close()
	r := &model.Result{
		K: s.K, Converged: s.Converged, Weak: s.Verdict != structured, Trace: s.Trace, Directed: f.Directed,
		Form: model.FormPoisson, Cell: f.cells(), Rows: model.RowsOf(f.rows, f.convert),
	}
	if f.law == bernoulli {
		r.Form = model.FormRate
	}
	return r
}

func (f *fit) convert(from *row, to *model.Row) {
	to.Cover = 1
	if f.law == degreeCorrected {
		to.Out, to.In = from.theta[0], from.theta[f.sides-1]
	}
	entries := f.answer(from).used()
	to.Len = len(entries)
	for i, e := range entries {
		to.Slots[i] = model.Entry{Community: uint32(e.block), Weight: e.share()}
	}
}

// cells describes the counted block matrix. Users see links in their own units, for each pair of nodes.
func (f *fit) cells() func(k, l uint32) model.Cell {
	s := f.stats
	rates := f.rates()
	return func(k, l uint32) model.Cell {
		links := s.links[int(k)*s.k+int(l)] / float64(f.scale)
		pairs := s.sizes[k] * s.sizes[l]
		if k == l {
			pairs -= s.sizes[k]
		}
		c := model.Cell{Omega: float32(rates.of(int(k), int(l)) + rates.floor), Rate: float32(links / max(pairs, 1)), Links: float32(links)}
		if k == l && !f.Directed {
			c.Links /= 2
		}
		return c
	}
}
