package published

// This file has batch variational EM for blocks.

import (
	"math"

	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/sbm"
)

const (
	// A batch form's objective never falls, so it ends when an iteration gains less than leastGain of it. That usually
	// comes within half of batchIterations.
	leastGain       = 1e-6
	batchIterations = 300
	// jeffreys is the pseudo-count that keeps an empty block or cell from a probability of 0.
	jeffreys = 0.5
)

// beginBatch returns a blockmodel with every node in its first block.
func beginBatch(p *model.Problem) (*run, *blockModel, error) {
	r, m, err := beginBlocks(p, nil, "bernoulli")
	if err != nil || r.saved != nil {
		return r, m, err
	}
	for node := range m.nodes() {
		m.place(node, r.firstBlock(node))
	}
	return r, m, nil
}

// stalled reports whether an objective has all but stopped rising.
func (r *run) stalled(objective float64) bool {
	return len(r.Trace) > 0 && objective-r.Trace[len(r.Trace)-1].Objective < leastGain*math.Abs(objective)
}

// VEMBatch fits a Bernoulli blockmodel by batch variational EM (Daudin, Picard and Robin 2008): an M-step, and then
// every node in order with the full sum over the others.
func VEMBatch(p *model.Problem) (*model.Result, error) {
	r, m, err := beginBatch(p)
	if err != nil {
		return nil, err
	}
	err = r.iterate(p.PassesOr(batchIterations), m.parts(), func(int) (float64, bool) {
		m.maximise(jeffreys)
		for node := 0; node < m.nodes() && !r.cancelled(); node++ {
			m.visit(node, sbm.VEM, nil)
		}
		m.maximise(jeffreys)
		objective := m.objective()
		return objective, r.stalled(objective)
	})
	return m.result(r, m.z), err
}
