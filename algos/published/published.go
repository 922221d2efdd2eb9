// Package published has each paper's own algorithm, on dense rows, for those who must reproduce or cite it. These
// forms hold N×K numbers and the graph in memory, run on one thread, and ignore weights, directions and attributes.
//
// The formulas are generic, so that tests can run them in float64. A fit runs them in float32, on the kernels of
// vec. Sums over many nodes, and all bounds, stay in float64.
//
// What every form's run shares is in published.go: its start, its steps and its passes.
package published

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/multilevel"
)

// usualPasses ends the forms that have no stopping rule, and bounds the others.
const usualPasses = 100

// A header is what a checkpoint holds beside an algorithm's tables.
type header struct {
	K               int
	Weak, Converged bool
	Trace           []model.Pass
}

// A labeller gives each node's label at a seeded start. It is nil for a random one.
type labeller func(node int) uint32

// A run is one fit by any of the algorithms.
type run struct {
	*model.Problem
	header
	memory *allocator
	graph  *graph
	labels labeller
	saved  *engine.Saved // nil unless the run is resumed
}

// begin loads the graph, and takes up a checkpoint or else calls seed for the labels of a seeded start.
func begin(p *model.Problem, seed func(*run) (multilevel.Partition, error)) (r *run, err error) {
	r = &run{Problem: p, header: header{K: p.K}, memory: &allocator{engine: p.Engine}}
	r.graph, err = loadGraph(r.memory, p.Links)
	if err != nil {
		return nil, err
	}
	r.saved, err = p.Engine.Resume("published", &r.header)
	if err != nil {
		return r, err
	}
	if r.saved != nil || p.Random {
		return r, p.Admit(r.K)
	}
	part, err := seed(r)
	if err != nil {
		return r, err
	}
	r.K, r.Weak = part.K, part.Weak
	r.labels = func(node int) uint32 { return part.Labels.At(uint32(node)) }
	p.Links.Release()
	return r, p.Admit(r.K)
}

// usualStart seeds a run as the sparse edge models do.
func usualStart(r *run) (multilevel.Partition, error) {
	g, err := r.Links.Undirected()
	if err != nil {
		return multilevel.Partition{}, err
	}
	return r.Start(g)
}

// A seeded start trusts a label so far, and spreads the doubt over all communities. These updates multiply, so a share
// of 0 could never grow.
const (
	trust = 0.9
	doubt = 1 - trust
)

// seeded returns a node's share in community k at a seeded start: m_ik = 0.9·[k is its label] + 0.1/K.
func seeded(label uint32, k, of int) float64 {
	switch label {
	case multilevel.None:
		return 1 / float64(of)
	case uint32(k):
		return trust + doubt/float64(of)
	}
	return doubt / float64(of)
}

// A schedule is the step ρ = (t + τ)^−κ. With ½ < κ ≤ 1, Σρ diverges and Σρ² converges (Robbins and Monro 1951).
type schedule struct{ tau, kappa float64 }

// The defaults of svinet, the program of a-MMSB's authors, for the rows and for the strengths.
var (
	rowSteps      = schedule{1024, 0.5}
	strengthSteps = schedule{1024, 0.9}
)

func (s schedule) step(t int) float64 { return math.Pow(float64(t)+s.tau, -s.kappa) }

// schedule returns the usual one, with what the user has changed.
func (r *run) schedule(usual schedule) schedule {
	if r.Tau != 0 {
		usual.tau = r.Tau
	}
	if r.Kappa != 0 {
		usual.kappa = r.Kappa
	}
	return usual
}

// iterate makes passes, numbered from 1, until one says that it is done. The parts are all that a pass changes.
func (r *run) iterate(limit int, parts []engine.Part, pass func(n int) (objective float64, done bool)) error {
	if r.saved != nil {
		if err := r.saved.Load(parts...); err != nil {
			return err
		}
	}
	r.Engine.Stage = "fitting"
	for n := len(r.Trace) + 1; n <= limit && !r.Converged; n++ {
		objective, done := pass(n)
		if err := r.Engine.Report("passes", int64(n), int64(limit)); err != nil {
			return err // a pass that is cancelled ends early, and must not be saved
		}
		r.Trace = append(r.Trace, model.Pass{Pass: n, Objective: objective})
		r.Converged = done
		if err := r.Engine.Save("published", r.header, parts...); err != nil {
			return err
		}
	}
	return nil
}

// cancelled lets a long pass end early.
func (r *run) cancelled() bool { return r.Engine.Err() != nil }
