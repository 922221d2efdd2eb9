package mmsb

// This file has the first rows.

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/internal/flat"
)

// leastLinks stands in for a count of 0 where a row must keep its community. Without it a leaf would send no message.
const leastLinks = 0.01

// begin returns the first rows: those of a checkpoint, of an earlier fit, or of the start.
func (f *fit) begin(p *model.Problem, g *engine.Graph) (*engine.Rows[row], error) {
	e := p.Engine
	saved, err := e.Resume("fit", &f.state)
	if err != nil {
		return nil, err
	}
	if saved != nil {
		rows, err := f.allocate(e, g.Nodes)
		if err != nil {
			return nil, err
		}
		return rows, saved.Load(engine.Table(f.totals), f.rates, rows)
	}
	part, err := p.Start(g)
	if err != nil {
		return nil, err
	}
	defer part.Labels.Close()
	f.K, f.Weak = part.K, part.Weak
	return f.seed(p, g, part.Labels)
}

// seed gives each node the community of its label, with n = its links to that label.
func (f *fit) seed(p *model.Problem, g *engine.Graph, labels multilevel.Labels) (*engine.Rows[row], error) {
	f.Volume = g.Volume
	rows, err := f.allocate(p.Engine, g.Nodes)
	if err != nil {
		return nil, err
	}
	meanDegree := f.Volume / float64(g.Nodes)
	err = rows.Rewrite(g, engine.Needs{Cells: len(f.totals), BytesPerEntry: 4}, func(totals engine.Sums) func(*engine.Span, []row) {
		var (
			l      engine.List
			around []uint32
		)
		return func(s *engine.Span, rows []row) {
			around = flat.Resize(around, len(s.To))
			labels.Gather(around, s.To)
			for i := range rows {
				s.At(i, &l)
				label := labels.At(s.First + uint32(i))
				inside, all := multilevel.Links(&l, around[s.Off[i]:s.Off[i+1]], label)
				r := &rows[i]
				r.popularity = f.variant.FirstPopularity(all, meanDegree)
				if label != multilevel.None && all > 0 {
					r.total = max(leastLinks, float32(inside))
					r.length = 1
					r.change = membershipsMoved
					r.entries[0] = entry{label, r.total}
				}
				f.Count(totals, r, 1)
			}
		}
	}, f.totals.AddAll)
	if err == nil && p.Earlier != nil {
		err = f.inherit(p, rows)
	}
	f.step = 1
	f.EndWave()
	return rows, err
}

// inherit gives the nodes that have kept their label their rows of the earlier fit. A reopened community starts as in a
// cold fit, or its rows would gather shares in the communities of hubs from one refresh to the next.
func (f *fit) inherit(p *model.Problem, rows *engine.Rows[row]) error {
	return rows.Rewrite(p.Engine.Nodes(rows.Nodes), engine.Needs{Cells: len(f.totals)}, func(totals engine.Sums) func(*engine.Span, []row) {
		earlier := p.EarlierRows()
		return func(s *engine.Span, rows []row) {
			for i := range rows {
				node, r := s.First+uint32(i), &rows[i]
				if r.length == 0 || p.Changes.State(node) == model.Reopened {
					continue
				}
				was, err := earlier(node)
				s.Fail(err)
				if was.Len > 0 && was.Links > 0 && was.Slots[0].Community == r.entries[0].k {
					f.Count(totals, r, -1)
					r.inherit(was, p.Changes.Rests(node))
					f.Count(totals, r, 1)
				}
			}
		}
	}, f.totals.AddAll)
}

// FirstPopularity returns the w that a node starts with, which in AMP is (d + ½)/(mean d + ½).
func (v Variant) FirstPopularity(degree, meanDegree float64) float32 {
	if v != AMP {
		return 1
	}
	return float32((degree + 0.5) / (meanDegree + 0.5))
}

func (f *fit) allocate(e *engine.Engine, nodes uint32) (*engine.Rows[row], error) {
	if err := f.allocateRates(e); err != nil {
		return nil, err
	}
	return engine.NewRows(e, nodes, (*row).summary)
}

func (f *fit) allocateRates(e *engine.Engine) (err error) {
	const what = "the communities that the start found"
	if f.totals, err = engine.NewTable[int64](e, totalCells(f.K), what); err == nil {
		f.rates, err = engine.NewArray[rate](e, f.K, what)
	}
	return err
}

// inherit takes over a node's row from an earlier fit.
func (r *row) inherit(was *model.Row, rests bool) {
	r.change = linksMoved
	if rests {
		r.change = nothingMoved
	}
	r.unscored = 1
	r.total = max(was.Links, leastLinks)
	r.popularity = was.Out
	r.length = uint16(was.Len)
	for i, e := range was.Entries() {
		r.entries[i] = entry{e.Community, e.Weight * r.total}
	}
}
