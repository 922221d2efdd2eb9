package sbm

// This file has the placing of new nodes in existing blocks.

import "github.com/kithdb/kithdb/algos/model"

// arrive places the nodes without a row by the statistics of the others, and then tallies all. It is the papers' online
// step, taken by a wave at a time. Nothing splits, merges or renumbers, so the blocks keep their numbers.
func (f *fit) arrive() error {
	f.engine.Stage = "placing new nodes"
	return f.withEM(func(m *em) error {
		for _, mode := range []mode{tallying, arriving, tallying} {
			if _, err := m.once(mode, 1); err != nil {
				return err
			}
		}
		return nil
	})
}

// inherit starts from the rows of an earlier fit.
func (f *fit) inherit(p *model.Problem) error {
	if err := f.newStats(p.Earlier.K()); err != nil {
		return err
	}
	earlier := p.EarlierRows()
	var chances []chance
	err := f.setRows(func(node uint32) (mixture, error) {
		was, err := earlier(node)
		chances = chances[:0]
		for _, e := range was.Entries() {
			chances = append(chances, chance{e.Community, e.Weight})
		}
		return truncate(chances), err
	})
	if err != nil {
		return err
	}
	return f.arrive()
}
