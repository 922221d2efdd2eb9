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

// seed makes the first rows from labels. On a large graph whose labels are known to be good, that is also the first pass.
// Each neighbour then lies wholly in the community of its label, so no row is read, and the waves need not wait for each other.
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
		return &seeder{fit: f, Partition: part, meanDegree: f.Volume / float64(g.Nodes), sums: sums, changes: p.Changes, earlier: p.EarlierRows()}
	}
	if part.Inside == 0 || !f.isLarge() {
		return rows, rows.Rewrite(g, needs, func(sums engine.Sums) func(*engine.Span, []row) { return newSeeder(sums).plant }, keep)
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
	f.totals, err = engine.NewTable[int64](e, totalCells(f.K), what)
	if err == nil {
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
	r.entries = [model.Slots]entry{}
	for i, e := range was.Entries() {
		r.entries[i] = entry{e.Community, e.Weight * r.total}
	}
}
