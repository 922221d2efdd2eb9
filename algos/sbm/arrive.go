package sbm

import (
	"slices"

	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/internal/keyed"
)

// arrive places the nodes without a row by the statistics of the others, and then tallies all.
// Nothing splits, merges or renumbers, so the blocks keep their numbers.
func (f *fit) arrive() error {
	f.engine.Stage = "placing new nodes"
	return f.withEM(func(m *em) (err error) {
		for _, mode := range []mode{tallying, arriving, tallying} {
			if err == nil {
				_, err = m.once(mode, 1)
			}
		}
		return err
	})
}

// inherit starts from the rows of an earlier fit.
func (f *fit) inherit(p *model.Problem) error {
	if err := f.newStats(p.Earlier.Fit.Numbers); err != nil {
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

// A sample keeps about so many links a node, and nodes a block.
const sampleDegree, samplePerBlock = 256, 80

// searchSample searches the subgraph of some nodes of a dense graph and lets the others arrive, which leaves counted
// labels. It reports false if the graph is too sparse for that, or the sample does not show k clear blocks.
func (f *fit) searchSample(p *model.Problem) (done bool, err error) {
	nodes := float64(f.Nodes)
	share := max(sampleDegree*nodes/float64(2*f.edges), samplePerBlock*float64(p.K)/nodes)
	if p.K < 2 || share > 0.5 || f.engine.Resuming() {
		return false, nil
	}
	var sample []uint32
	for node, key := uint32(0), f.engine.Key(); node < f.Nodes; node++ {
		if keyed.Unit(keyed.With(key, uint64(node))) < share {
			sample = append(sample, node)
		}
	}
	g, err := load(p, sample)
	if err != nil {
		return false, err
	}
	small, err := newFit(f.engine, g, f.algorithm)
	if err != nil {
		return false, err
	}
	defer small.close()
	small.passing = true
	if verdict, err := small.search(p.K); err != nil || verdict != structured || small.stats.k < p.K {
		return false, err
	}
	if sharp, err := small.isClear(); err != nil || !sharp {
		return false, err
	}
	if err := f.newStats(p.K); err != nil {
		return false, err
	}
	err = f.setRows(func(node uint32) (m mixture, _ error) {
		if at, ok := slices.BinarySearch(sample, node); ok && small.labels[at] != none {
			m = pure(small.labels[at])
		}
		return m, nil
	})
	for _, step := range []func() error{f.arrive, f.readLabels, func() error { return f.count(true) }} {
		if err == nil {
			err = step()
		}
	}
	return true, err
}

// isClear reports whether no merge of two blocks would shorten the description. It spoils the statistics.
func (f *fit) isClear() (bool, error) {
	into, err := f.planMerges(0)
	for block, to := range into {
		if int(to) != block {
			return false, err
		}
	}
	return true, err
}
