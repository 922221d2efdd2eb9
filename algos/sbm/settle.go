package sbm

// This file has the passes by which a search repairs its labels. They are variational under every algorithm.

import "github.com/kithdb/kithdb/algos/engine"

// settlePasses bounds a run that only repairs labels. A search makes dozens of those.
const settlePasses = 8

// A settler is the kernel of those passes.
type settler struct{ *em }

// Count implements engine.Totalled.
func (settler) Count(totals engine.Sums, p *place, sign int64) { p.addTo(totals, sign) }

// Worker implements engine.Kernel.
func (s settler) Worker(int) engine.Update[place] {
	u := s.newUpdater()
	return func(n *engine.Node[place], next *place, sums engine.Sums) bool {
		if u.mode == measuring {
			*next = place{stanceOf(u.labels.At(n.Number)), u.theta(&n.List)}
			return true
		}
		if !next.stance.placed() {
			return false
		}
		u.gather(&n.List, n.Summaries)
		if !isLazy(n.Key) {
			u.score(&n.List, n.Row)
			next.stance = u.likeliest()
		}
		u.tally(&n.List, n.Row.stance, next.stance, sums)
		return next.stance != n.Row.stance
	}
}

// settle improves counted labels by a few passes, counts them again, and returns their description length.
func (f *fit) settle() (float64, error) {
	err := f.repairLabels()
	if err == nil {
		err = f.count(f.stats.k)
	}
	if err != nil {
		return 0, err
	}
	return f.length(), nil
}

func (f *fit) repairLabels() error {
	places, err := engine.NewRows(f.engine, f.Nodes, (*place).summary)
	if err != nil {
		return err
	}
	defer places.Close()
	err = withEM(f, places, func(m *em) engine.Kernel[place] { return settler{m} }, func(m *em) error {
		err := m.measure()
		for pass, moved := 0, 1.0; err == nil && pass < settlePasses && (pass < 2 || moved >= f.effort.settling); pass++ {
			moved, err = m.once(updating, 1)
		}
		return err
	})
	if err != nil {
		return err
	}
	return places.Each(func(node uint32, p *place) error {
		if p.stance.placed() {
			f.labels.Set(node, uint16(p.stance.first()))
		}
		return nil
	})
}
