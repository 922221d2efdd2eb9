package sbm

// This file has the searches on a subgraph.

import (
	"slices"

	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/internal/keyed"
)

const (
	// A sample keeps about so many links a node, and nodes a block, which is enough to place the others.
	sampleDegree   = 256
	samplePerBlock = 80
	// mostSampled is the share of the nodes above which a sample saves too little.
	mostSampled = 0.5
)

// sampleShare returns the share of the nodes on which k blocks are sought first. It is 1 unless the graph is dense.
func sampleShare(nodes, edges int64, k int) float64 {
	share := max(sampleDegree*float64(nodes)/float64(2*edges), samplePerBlock*float64(k)/float64(nodes))
	if k < 2 || share > mostSampled {
		return 1
	}
	return share
}

// searchSample searches the subgraph of some nodes of a dense graph and lets the others arrive, which leaves counted
// labels. It reports false if the graph is too sparse for that, or the sample does not show k clear blocks.
func (f *fit) searchSample(p *model.Problem) (done bool, err error) {
	share := sampleShare(int64(f.Nodes), f.Edges, p.K)
	if share == 1 || f.engine.Resuming() {
		return false, nil
	}
	sample := f.drawSample(share)
	small, err := f.auxiliaryOn(p, sample)
	if err != nil {
		return false, err
	}
	defer small.close()
	if verdict, err := small.search(p.K); err != nil || verdict != structured || small.stats.k < p.K {
		return false, err
	}
	if sharp, err := small.isClear(); err != nil || !sharp {
		return false, err
	}
	return true, f.extend(sample, small.labels, p.K)
}

// auxiliaryOn returns a fit of the same kind on the subgraph of some nodes in rising order.
func (f *fit) auxiliaryOn(p *model.Problem, nodes []uint32) (*fit, error) {
	g, err := load(p, nodes)
	if err != nil {
		return nil, err
	}
	return newFit(f.engine, g, f.algorithm)
}

func (f *fit) drawSample(share float64) (sample []uint32) {
	key := f.engine.Key()
	for node := range f.Nodes {
		if keyed.Unit(keyed.With(key, uint64(node))) < share {
			sample = append(sample, node)
		}
	}
	return sample
}

// isClear reports whether no merge of two blocks would shorten the description. It uses up the statistics.
func (f *fit) isClear() (bool, error) {
	into, err := f.planMerges(0)
	for block, to := range into {
		if int(to) != block {
			return false, err
		}
	}
	return true, err
}

// extend gives the nodes of a sample the labels that were found for them, lets the others arrive, and counts.
func (f *fit) extend(sample []uint32, found labels, k int) error {
	if err := f.newStats(k); err != nil {
		return err
	}
	err := f.setRows(func(node uint32) (mixture, error) {
		if at, ok := slices.BinarySearch(sample, node); ok {
			return mixtureOf(found.At(uint32(at))), nil
		}
		return mixture{}, nil
	})
	if err == nil {
		err = f.arrive()
	}
	if err == nil {
		err = f.readLabels()
	}
	if err != nil {
		return err
	}
	return f.count(k)
}

// Search finds at most p.K blocks, or as many as the data choose, among some nodes in rising order, or all for nil.
// It passes each of them that is not silent to each. The dense forms start from this.
func Search(p *model.Problem, nodes []uint32, link string, each func(node, block uint32)) (blocks int, err error) {
	arcs, err := p.Links.LoadArcs(model.ArcChoice{Nodes: nodes, Scale: 1, Plain: true})
	if err != nil {
		return 0, err
	}
	f, err := newFit(p.Engine, newGraph(arcs, link), VEM)
	if err != nil {
		return 0, err
	}
	defer f.close()
	if _, err := f.search(p.K); err != nil {
		return 0, err
	}
	for node, label := range f.labels.All() {
		if nodes != nil {
			node = nodes[node]
		}
		if label != none {
			each(node, uint32(label))
		}
	}
	return max(1, f.stats.k), nil
}
