// Package sbm fits stochastic blockmodels in their sparse form, by classification EM (Zanghi, Ambroise and Miele 2008),
// and by stochastic-approximation and variational EM (Zanghi, Picard, Miele and Ambroise 2010). A node belongs to one of
// K blocks, and links depend only on the blocks of their two ends, so the structure may be assortative, bipartite, core
// and periphery, or directed.
//
// A fit searches for labels (search.go) by splitting and merging blocks, and ends with passes of EM (finish.go). The
// E-step is in update.go and the M-step in tables.go. The order of those stages is in sbm.go.
package sbm

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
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

// usualPasses bounds the last run of EM, which starts from settled labels and so seldom needs them all.
const usualPasses = 30

// A fit is a model on one graph.
type fit struct {
	*graph
	engine    *engine.Engine
	algorithm Algorithm
	effort    effort
	links     *model.Links // nil if it only serves another fit; it then keeps no checkpoint, and has no seed
	labels    labels
	stats     *stats
	rows      *engine.Rows[row]
	changes   *model.Changes // set if nodes that rest keep their rows
}

func newFit(e *engine.Engine, g *graph, a Algorithm) (f *fit, err error) {
	f = &fit{graph: g, engine: e, algorithm: a, effort: effortFor(g.Edges)}
	f.labels, err = f.newLabels()
	return f, err
}

func (f *fit) isAuxiliary() bool { return f.links == nil }

func (f *fit) close() {
	if f.rows != nil {
		f.rows.Close()
	}
	f.stats.release(f.engine)
	f.labels.Close()
	f.Close()
}

// state is what a checkpoint of the last passes holds beside the labels, the statistics and the rows.
type state struct {
	K         int
	Limit     int  // of passes
	Guarded   bool // the labels come from a search, and are the better fit if these passes empty a block
	Resting   bool // nodes whose links have not changed keep their rows
	Converged bool
	Verdict   verdict
	Trace     []model.Pass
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
	f.links = p.Links
	var s state
	if err := f.begin(p, &s); err != nil {
		return nil, err
	}
	if err := f.finish(&s); err != nil {
		return nil, err
	}
	s.Verdict.tell(p)
	return f.result(p, &s)
}

func (f *fit) parts() []engine.Part {
	return []engine.Part{f.labels, engine.Table(f.stats.all), f.rows}
}

// begin leaves the rows and statistics ready for the last passes.
func (f *fit) begin(p *model.Problem, s *state) error {
	saved, err := f.engine.Resume("finish", s)
	if err != nil {
		return err
	}
	if saved != nil {
		if s.Resting {
			f.changes = p.Changes
		}
		return f.resume(saved, s.K)
	}
	if p.Earlier != nil {
		return f.continueFrom(p, s)
	}
	if p.Random || p.Labels != nil {
		err = f.assign(p)
	} else {
		s.Guarded = true
		s.Verdict, err = f.findLabels(p)
	}
	if err != nil {
		return err
	}
	s.K = f.stats.k
	s.Limit = p.PassesOr(usualPasses)
	return f.harden()
}

func (f *fit) resume(saved *engine.Saved, k int) error {
	if err := f.newStats(k); err != nil {
		return err
	}
	if err := f.newRows(); err != nil {
		return err
	}
	return saved.Load(f.parts()...)
}

// assign counts the labels that the problem gives, or random ones.
func (f *fit) assign(p *model.Problem) error {
	key := f.engine.Key()
	if err := f.oneBlock(); err != nil {
		return err
	}
	f.relabel(func(node uint32, _ uint16) uint16 {
		if p.Labels != nil {
			return uint16(p.Labels[node])
		}
		return uint16(keyed.Below(keyed.With(key, uint64(node)), uint64(p.K)))
	})
	return f.count(p.K)
}

// findLabels searches a sample of the nodes if that will do, and otherwise the whole graph.
func (f *fit) findLabels(p *model.Problem) (verdict, error) {
	if done, err := f.searchSample(p); done || err != nil {
		return structured, err
	}
	return f.search(p.K)
}
