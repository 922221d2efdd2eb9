package mmsb

// This file has the first rows.

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/multilevel"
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
	return f.seed(p, g, part)
}

// seed makes the first rows from labels. Where a search has found those on a large graph, that is also the first pass. Each neighbour
// then lies wholly in the community of its label, so no row is read, and the waves need not wait for each other.
func (f *fit) seed(p *model.Problem, g *engine.Graph, part multilevel.Partition) (*engine.Rows[row], error) {
	e := p.Engine
	f.Volume = g.Volume
	f.step = 1
	rows, err := f.allocate(e, g.Nodes)
	if err != nil {
		return nil, err
	}
	needs := f.Needs()
	needs.Cells, needs.Totals = len(f.totals)+cells, 0
	var changes [cells]int64
	keep := func(sums engine.Sums) {
		copy(changes[:], sums[copy(f.totals, sums):])
		f.EndWave()
	}
	newSeeder := func(sums engine.Sums) *seeder {
		return &seeder{fit: f, Partition: part, meanDegree: f.Volume / float64(g.Nodes), sums: sums}
	}
	if part.Inside == 0 || !f.isLarge() {
		err = rows.Rewrite(g, needs, func(sums engine.Sums) func(*engine.Span, []row) { return newSeeder(sums).plant }, keep)
		if err == nil && p.Earlier != nil {
			err = f.inherit(p, rows)
			f.EndWave()
		}
		return rows, err
	}
	e.Stage = model.PassName(1)
	if err := e.Tally(g.Degrees(), needs, func(sums engine.Sums) func(*engine.Span) { return newSeeder(sums).tally }, keep); err != nil {
		return nil, err
	}
	err = rows.Rewrite(g, needs, func(sums engine.Sums) func(*engine.Span, []row) {
		s := newSeeder(sums)
		s.updater = f.newUpdater(g.Longest)
		return s.update
	}, keep)
	f.endPass(changes[:])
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
