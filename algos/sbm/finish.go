package sbm

// This file has the last passes, in which the algorithms differ and the rows get their posteriors.

import (
	"slices"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/internal/keyed"
)

// A finisher is the kernel of the last passes.
type finisher struct{ *em }

func (f *fit) withFinisher(use func(*em) error) error {
	return withEM(f, f.rows, func(m *em) engine.Kernel[row] { return finisher{m} }, use)
}

// Count implements engine.Totalled.
func (finisher) Count(totals engine.Sums, r *row, sign int64) { r.addTo(totals, sign) }

// Worker implements engine.Kernel.
func (f finisher) Worker(int) engine.Update[row] { return f.newUpdater().update }

// update is the E-step for one node: gather its neighbours' blocks, score its own, choose a row and tally it.
func (u *updater) update(n *engine.Node[row], next *row, sums engine.Sums) bool {
	if u.mode == measuring {
		next.theta = u.theta(&n.List)
		return true
	}
	placed := next.stance.placed()
	if placed == (u.mode == arriving) || !placed && u.silent(&n.List) {
		return false
	}
	u.gather(&n.List, n.Summaries)
	if u.mode == arriving || u.mode == updating && !isLazy(n.Key) && !u.changes.Rests(n.Number) {
		u.score(&n.List, &next.place)
		u.choose(n.Key, next)
	}
	u.tally(&n.List, n.Row.stance, next.stance, sums)
	return next.stance != n.Row.stance || next.answer != n.Row.answer
}

// choose writes the algorithm's row.
func (u *updater) choose(key uint64, next *row) {
	switch u.algorithm {
	case VEM:
		u.setChances()
		next.set(truncate(u.chances))
	case CEM:
		next.set(pure(uint16(u.likeliest().first())))
	case SAEM:
		total := u.setChances()
		next.stance = sure(u.draw(total * float32(keyed.Unit(keyed.Mix(key)))))
		next.answer = u.average(&next.answer, total)
	}
}

// draw returns the block at which the running sum of the chances passes bar.
func (u *updater) draw(bar float32) (block uint32) {
	for _, c := range u.chances {
		block = c.block
		if bar < c.weight {
			break
		}
		bar -= c.weight
	}
	return block
}

// average returns (1 − g) mean + g p, for the step g and the posterior p, whose chances sum to total. It changes them.
func (u *updater) average(mean *mixture, total float32) mixture {
	for _, e := range mean.used() {
		kept := e.share() * total * (1 - u.step) / u.step
		if at := slices.IndexFunc(u.chances, func(c chance) bool { return c.block == uint32(e.block) }); at >= 0 {
			u.chances[at].weight += kept
		} else {
			u.chances = append(u.chances, chance{uint32(e.block), kept})
		}
	}
	return truncate(u.chances)
}

// finish makes the last passes, and counts the blocks that they leave.
func (f *fit) finish(s *state) error {
	err := f.withFinisher(func(m *em) error { return m.run(s) })
	if err == nil && s.Guarded {
		err = f.keepAllBlocks()
	}
	if err == nil {
		err = f.readLabels()
	}
	if err == nil {
		err = f.countBlocks(s.K)
	}
	if err == nil {
		s.Trace[len(s.Trace)-1].Objective = -f.length()
	}
	return err
}

// run makes passes up to the limit, until one after the first moves next to nobody. SAEM averages over all that follow
// a search, and otherwise over the second half.
func (m *em) run(s *state) error {
	burnIn := s.Limit / 2
	if s.Guarded {
		burnIn = 0
	}
	for pass := len(s.Trace); pass < s.Limit && !s.Converged; pass++ {
		step := 1.0
		if m.algorithm == SAEM && pass > burnIn {
			step = 1 / float64(pass-burnIn+1)
		}
		m.engine.Stage = model.PassName(pass + 1)
		moved, err := m.once(updating, step)
		if err != nil {
			return err
		}
		s.Converged = pass > 0 && moved < m.effort.settled
		s.Trace = append(s.Trace, model.Pass{Pass: pass + 1, Objective: -m.length(), Change: moved})
		if err := m.engine.Save("finish", s, m.parts()...); err != nil {
			return err
		}
	}
	return nil
}

// keepAllBlocks sets the rows back to the labels if some block is no longer the first of any row.
func (f *fit) keepAllBlocks() error {
	filled := make([]bool, f.stats.k)
	err := f.rows.Each(func(_ uint32, r *row) error {
		if r.stance.placed() {
			filled[r.answer[0].block] = true
		}
		return nil
	})
	if err != nil || !slices.Contains(filled, false) {
		return err
	}
	return f.harden()
}
