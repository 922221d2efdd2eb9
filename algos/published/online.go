package published

// This file has online EM for blocks.

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/sbm"
	"github.com/kithdb/kithdb/internal/keyed"
)

// As in mixer, the authors' program, one node in three and at least 200 get a start, and there are ten passes.
const (
	seededOneIn  = 3
	leastSeeded  = 200
	onlinePasses = 10
)

// An online is a fit by online EM.
type online struct {
	*blockModel
	run       *run
	algorithm sbm.Algorithm
	order     []int // in which the nodes arrive, and are revisited
	seeded    int   // the first so many have a start
	averages  averages
}

// averages are SAEM's. It reads running means of the counts, and reports the mean posterior of its later passes.
type averages struct {
	counts     blockCounts
	posteriors []float64
}

func (v *averages) allocate(a *allocator, nodes, k int) {
	v.counts.allocate(a, k)
	v.posteriors = table[float64](a, nodes*k)
}

// Online fits a Bernoulli blockmodel one node at a time, with an M-step after each (Zanghi, Ambroise and Miele 2008;
// Zanghi, Picard, Miele and Ambroise 2010). Some nodes get a start. The others arrive in random order, and further
// passes revisit all.
func Online(p *model.Problem, a sbm.Algorithm) (*model.Result, error) {
	o, err := beginOnline(p, a)
	if err != nil {
		return nil, err
	}
	answer := o.z
	parts := o.parts()
	if a == sbm.SAEM {
		answer = o.averages.posteriors
		parts = append(append(parts, engine.Table(answer)), o.averages.counts.parts()...)
	}
	err = o.run.iterate(p.PassesOr(onlinePasses), parts, o.pass)
	o.maximise(0)
	return o.result(o.run, answer), err
}

func beginOnline(p *model.Problem, a sbm.Algorithm) (o *online, err error) {
	shuffle := keyed.Stream(p.Engine.Seed())
	n := int(p.Links.Nodes())
	o = &online{algorithm: a, order: rand.New(&shuffle).Perm(n), seeded: min(n, max(leastSeeded, n/seededOneIn))}
	first := make([]uint32, o.seeded)
	for i := range first {
		first[i] = uint32(o.order[i])
	}
	slices.Sort(first)
	// The start is kithdb's own degree-corrected search, where mixer clusters these nodes hierarchically.
	o.run, o.blockModel, err = beginBlocks(p, first, "dc")
	if err != nil {
		return nil, err
	}
	if o.run.saved == nil {
		for _, node := range o.order[:o.seeded] {
			o.place(node, o.run.firstBlock(node))
		}
	}
	if a == sbm.SAEM {
		o.averages.allocate(o.run.memory, n, o.k)
		o.read = &o.averages.counts
		for i, means := range o.read.tables() {
			copy(means, o.tables()[i])
		}
	}
	return o, o.run.memory.err()
}

// pass visits every node, but in the first pass not those that have a start. Only CEM comes to rest.
func (o *online) pass(n int) (objective float64, done bool) {
	draws := keyed.Stream(o.run.Engine.Key())
	moved := 0.0
	for i, node := range o.order {
		if o.run.cancelled() {
			break
		}
		posterior := o.row(node)
		if n > 1 || i >= o.seeded {
			was := argmax(posterior)
			o.maximise(0)
			posterior = o.visit(node, o.algorithm, &draws)
			moved += 1 - o.row(node)[was]
		}
		if o.algorithm == sbm.SAEM {
			o.average(n, i, posterior)
		}
	}
	o.maximise(0)
	return o.objective(), o.algorithm == sbm.CEM && n > 1 && moved == 0
}

// average follows visit i of a pass. It steps the means of the counts, by 1 during arrival and then by
// 1/(1 + (visits/N)²). In the later half of the passes it also adds the posterior to the node's answer.
func (o *online) average(pass, i int, posterior []float64) {
	step := 1.0
	if pass > 1 {
		step = 1 / (1 + math.Pow(float64(pass-1)+float64(i+1)/float64(o.nodes()), 2))
	}
	for t, counts := range o.tables() {
		means := o.read.tables()[t][:len(counts)]
		for cell, v := range counts {
			means[cell] += step * (v - means[cell])
		}
	}
	if pass > o.run.PassesOr(onlinePasses)/2 {
		answer := o.averages.posteriors[o.order[i]*o.k:]
		for k, p := range posterior {
			answer[k] += p
		}
	}
}
