package mmsb

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/start"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/arena"
)

// leastLinks stands in for a count of 0 where a row must keep its community.
const leastLinks = 0.01

// begin returns the first rows: those of a checkpoint, of an earlier fit, or of the start.
func (f *fit) begin(p *model.Problem, g *engine.Graph) (*engine.Rows[row], error) {
	e := p.Engine
	saved, err := e.Resume("fit", &f.state)
	if err != nil {
		return nil, err
	} else if saved != nil {
		rows, err := f.allocate(e, g.Nodes)
		if err != nil {
			return nil, err
		}
		return rows, saved.Load(engine.Array(f.totals), engine.Array(f.rates), rows)
	}
	part, err := p.Start(g)
	if err != nil {
		return nil, err
	}
	defer arena.Release(e.Space.Arena, part.Labels)
	f.K, f.Weak = part.K, part.Weak
	links, err := start.CountLinks(e, g, part.Labels)
	if err != nil {
		return nil, err
	}
	defer arena.Release(e.Space.Arena, links)
	for _, l := range links {
		f.Volume += float64(l.All)
	}
	rows, err := f.allocate(e, g.Nodes)
	if err != nil {
		return nil, err
	}
	earlier, meanDegree := p.EarlierRows(), f.Volume/float64(g.Nodes)
	err = rows.Update(func(node uint32, r *row) (err error) {
		l := links[node]
		if r.popularity = 1; f.variant == AMP {
			r.popularity = float32((float64(l.All) + 0.5) / (meanDegree + 0.5))
		}
		if label := part.Labels[node]; label != start.None && l.All > 0 {
			r.total, r.length, r.unrest = max(leastLinks, l.Inside), 1, shifted
			r.entries[0] = entry{label, r.total}
			err = r.inherit(earlier(node))
		}
		f.count(f.totals, r, 1)
		return err
	})
	f.step = 1
	f.EndWave(nil)
	return rows, err
}

// inherit takes over a node's row from an earlier fit, if it had one.
func (r *row) inherit(was *membership.Row, err error) error {
	if err != nil || was.Len == 0 || was.Links == 0 {
		return err
	}
	r.total, r.popularity, r.length = was.Links, was.Out, uint16(was.Len)
	for i, e := range was.Entries() {
		r.entries[i] = entry{e.Community, e.Weight * was.Links}
	}
	return nil
}
