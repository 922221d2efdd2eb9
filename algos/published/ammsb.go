package published

// This file has the runs of a-MMSB and aHDPR.

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/internal/keyed"
)

// AMMSB fits a-MMSB by stochastic variational inference (Gopalan and others 2012; Gopalan and Blei 2013).
func AMMSB(p *model.Problem) (*model.Result, error) { return fitAssortative(p, false) }

// AHDPR fits aHDPR, with its sticks and pruning moves (Kim, Gopalan, Blei and Sudderth 2013).
func AHDPR(p *model.Problem) (*model.Result, error) { return fitAssortative(p, true) }

// An assortativeRun is a fit of a-MMSB or aHDPR, or the start of one of AMP.
type assortativeRun struct {
	*run
	posterior *assortative[float32]
	monitor   *monitor
}

func beginAssortative(p *model.Problem, sticks bool) (r assortativeRun, err error) {
	r.run, err = begin(p, usualStart)
	if err != nil {
		return r, err
	}
	r.posterior, err = newAssortative(r.memory, fast(r.K), r.graph)
	if err != nil {
		return r, err
	}
	if sticks {
		r.posterior.useSticks()
	}
	if r.saved == nil {
		r.posterior.seed(r.labels, p.Engine.Key())
	}
	r.monitor, err = newMonitor(r.run)
	return r, err
}

func (r assortativeRun) parts() []engine.Part {
	m := r.posterior
	return []engine.Part{
		engine.Table(m.prior), engine.Table(m.base), engine.Table(m.excess), engine.Table(m.lambda), engine.Table(m.scalars),
		engine.Table(r.monitor.state),
	}
}

func fitAssortative(p *model.Problem, sticks bool) (*model.Result, error) {
	r, err := beginAssortative(p, sticks)
	if err != nil {
		return nil, err
	}
	m := r.posterior
	err = r.iterate(p.PassesOr(usualPasses), r.parts(), func(n int) (float64, bool) {
		m.shrinkTo(m.scalars[0].k) // as a checkpoint left it
		r.sample(n)
		if sticks {
			m.solveSticks()
		}
		if sticks && n > 1 {
			m.prune(r.cancelled)
		}
		return r.check(n)
	})
	if err != nil {
		return nil, err
	}
	m.shrinkTo(m.scalars[0].k)
	r.K = m.k
	result := r.result(m.shares, byLinks)
	result.Form = model.FormRate
	result.Background = epsilon
	result.Strength = func(k uint32) float32 { return float32(m.strength(int(k))) }
	return result, nil
}

// sample makes pass n. The link sampler takes whole steps, as in svinet, unless the user gives a schedule.
func (r assortativeRun) sample(n int) {
	steps := r.schedule(rowSteps)
	switch {
	case r.Sampler != "link":
		r.posterior.samplePass(r.Sampler, keyed.Stream(r.Engine.Key()), steps, r.cancelled)
	case r.Tau == 0 && r.Kappa == 0:
		r.posterior.linkPass(1)
	default:
		r.posterior.linkPass(steps.step(n))
	}
}

// check applies the stopping rule after pass n. For the link sampler, its first verdict only ends the annealing.
func (r assortativeRun) check(n int) (objective float64, stop bool) {
	objective, stop = r.monitor.check(r.posterior.probabilities())
	s := &r.posterior.scalars[0]
	if r.Sampler == "link" && s.annealing && (stop || n == annealingPasses) {
		s.annealing = false
		r.monitor.restart()
		return objective, false
	}
	return objective, stop
}
