// Package sbm fits stochastic blockmodels by classification, stochastic-approximation and variational EM, in their
// sparse form. A node belongs to one of K blocks, and links depend only on the blocks of their two ends, so the
// structure may be assortative, bipartite, core and periphery, or directed.
package sbm

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/keyed"
)

// An Algorithm says which row a node writes once it has scored the blocks.
type Algorithm int

// The algorithms.
const (
	VEM  Algorithm = iota // the posterior
	CEM                   // its best block
	SAEM                  // a block drawn from it, with a running mean of posteriors as the answer
)

// MostBlocks is the largest K, because the tables are dense.
const MostBlocks = 1024

// LabelBytes is the memory of a node's labels during the search.
const LabelBytes = 6

// none labels a node that takes no part: one that is yet to arrive, or about which the model knows nothing.
const none = 1<<16 - 1

const (
	usualPasses  = 30
	settlePasses = 8
)

// A fit is a model on one graph.
type fit struct {
	*graph
	engine    *engine.Engine
	algorithm Algorithm
	labels    []uint16
	stats     *stats
	rows      *engine.Rows[row]
	passing   bool // it only serves another fit, so it keeps no checkpoint
}

func newFit(e *engine.Engine, g *graph, a Algorithm) (f *fit, err error) {
	f = &fit{graph: g, engine: e, algorithm: a}
	f.labels, err = engine.NewTable[uint16](e, int(g.Nodes), "the labels of the blocks")
	return f, err
}

func (f *fit) close() {
	if f.rows != nil {
		f.rows.Close()
	}
	f.stats.release(f.engine)
	engine.FreeTable(f.engine, f.labels)
	f.Close()
}

// finish is what a checkpoint of the last passes holds beside the labels, the statistics and the rows.
type finish struct {
	K         int
	Limit     int  // of passes
	Guarded   bool // the labels are the better fit if these passes empty a block
	Converged bool
	Verdict   verdict
	Trace     []membership.Pass
}

// Fit fits by one algorithm.
func Fit(p *model.Problem, a Algorithm) (*model.Result, error) {
	g, err := load(p, nil)
	if err != nil {
		return nil, err
	}
	defer g.Close()
	f, err := newFit(p.Engine, g, a)
	if err != nil {
		return nil, err
	}
	var end finish
	saved, err := p.Engine.Resume("finish", &end)
	if err == nil && saved != nil {
		if err = f.allocate(end.K); err == nil {
			err = saved.Load(f.parts()...)
		}
	} else if err == nil {
		end, err = f.begin(p)
	}
	if err == nil {
		err = f.finish(&end)
	}
	if err != nil {
		return nil, err
	}
	end.Verdict.tell(p)
	return f.result(p, &end), nil
}

func (f *fit) parts() []engine.Part {
	return []engine.Part{engine.Table(f.labels), engine.Table(f.stats.all), f.rows}
}

// begin leaves the rows and statistics ready for the last passes.
func (f *fit) begin(p *model.Problem) (end finish, err error) {
	end.Limit = p.PassesOr(usualPasses)
	switch {
	case p.Earlier != nil:
		end.Limit = p.PassesOr(settlePasses)
		err = f.inherit(p)
	case p.Random || p.Labels != nil:
		key := f.engine.Key()
		if err = f.oneBlock(); err == nil {
			f.relabel(func(node int, _ uint16) uint16 {
				if p.Labels != nil {
					return uint16(p.Labels[node])
				}
				return uint16(keyed.Below(keyed.With(key, uint64(node)), uint64(p.K)))
			})
			err = f.count(true)
		}
	default:
		var done bool
		if done, err = f.searchSample(p); err == nil && !done {
			end.Verdict, err = f.search(p.K)
		}
		end.Guarded = true
	}
	if err == nil && p.Earlier == nil {
		err = f.harden()
	}
	if err == nil {
		end.K = f.stats.k
	}
	return end, err
}

// finish makes the last passes, and counts the blocks that they leave.
func (f *fit) finish(end *finish) error {
	err := f.run(len(end.Trace), end.Limit, end.Converged, func(moved float64, converged bool) error {
		end.Converged = converged
		end.Trace = append(end.Trace, membership.Pass{Pass: len(end.Trace) + 1, Objective: -f.length(), Change: moved})
		f.engine.Stage = model.PassName(len(end.Trace) + 1)
		return f.engine.Save("finish", end, f.parts()...)
	})
	if err != nil {
		return err
	}
	firsts, blocks := make([]bool, end.K), 0
	err = f.rows.Each(func(_ uint32, r *row) error {
		if first := f.answer(r)[0]; first.weight > 0 && !firsts[first.block] {
			firsts[first.block], blocks = true, blocks+1
		}
		return nil
	})
	if err == nil && end.Guarded && blocks < end.K {
		err = f.harden()
	}
	if err == nil {
		err = f.readLabels()
	}
	if err == nil {
		err = f.count(false)
	}
	if err == nil {
		end.Trace[len(end.Trace)-1].Objective = -f.length()
	}
	return err
}

func (f *fit) result(p *model.Problem, end *finish) *model.Result {
	engine.FreeTable(f.engine, f.labels)
	r := &model.Result{
		K: end.K, Converged: end.Converged, Weak: end.Verdict != structured, Trace: end.Trace, Directed: f.directed,
		Form: membership.FormPoisson, Cell: f.cells(),
		Rows: model.RowsOf(f.rows, func(from *row, to *membership.Row) {
			if to.Cover = 1; f.link == degreeCorrected {
				to.Out, to.In = from.theta[0], from.theta[f.sides-1]
			}
			for i, e := range f.answer(from).used() {
				to.Slots[i], to.Len = membership.Entry{Community: uint32(e.block), Weight: e.share()}, i+1
			}
		}),
	}
	if f.link == bernoulli {
		r.Form = membership.FormRate
	}
	return r
}

// cells describes the counted block matrix. Users see links in their own units, for each pair of nodes.
func (f *fit) cells() func(k, l uint32) membership.Cell {
	s, rates := f.stats, f.rates()
	return func(k, l uint32) membership.Cell {
		e, pairs := s.links[int(k)*s.k+int(l)]/float64(f.scale), s.sizes[k]*s.sizes[l]
		if k == l {
			pairs -= s.sizes[k]
		}
		c := membership.Cell{Omega: float32(rates.of(int(k), int(l)) + rates.floor), Rate: float32(e / max(pairs, 1)), Links: float32(e)}
		if k == l && !f.directed {
			c.Links /= 2
		}
		return c
	}
}

// Search returns the labels that the search finds for the subgraph of some nodes, which are listed in rising order.
// The dense forms start from them. Unless k is 0 there are at most k.
func Search(p *model.Problem, nodes []uint32, link string, k int) (labels []uint16, blocks int, err error) {
	sub := *p
	sub.Link = link
	g, err := loadPlain(&sub, nodes)
	if err != nil {
		return nil, 0, err
	}
	f, err := newFit(p.Engine, g, VEM)
	if err != nil {
		return nil, 0, err
	}
	defer f.close()
	f.passing = true
	if _, err := f.search(k); err != nil {
		return nil, 0, err
	}
	labels = make([]uint16, len(f.labels))
	for i, label := range f.labels {
		if label != none {
			labels[i] = label
		}
	}
	return labels, max(1, f.stats.k), nil
}
