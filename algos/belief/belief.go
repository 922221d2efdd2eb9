// Package belief sharpens a partition by belief propagation (Decelle, Krzakala, Moore and Zdeborová 2011), which on a
// sparse block graph gets as many nodes right as any method can.
//
// The model is a degree-corrected planted partition with one parameter. A link stays inside its group by design with
// chance θ, and otherwise leads to a link end drawn from the whole graph. With π_k the share of the link ends in group k,
//
//	y_ij ~ Poisson(d_i d_j/V · (1 − θ + θ δ_kl/π_k)).
//
// Only the nodes' marginals are stored, and each link's two messages are recovered from them (update.go).
// A pass therefore takes the memory of any other pass over rows, at any number of groups.
package belief

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/special"
)

const (
	// MostPasses is enough to come within 0.01 of the limit close to the threshold of detection.
	MostPasses = 30
	// In the first passes the evidence overshoots, and may stand still by chance.
	leastPasses = 4
	// The passes end when the evidence changes by under this share, and θ is within nearInside of its best value.
	// The labels are no guide, since nodes that are torn between two groups change for ever.
	settled, nearInside = 0.003, 0.01
	// trust is the marginal that a node first gives its label. The rest follows π.
	trust = 0.7
	// θ is held within these bounds, so that every link stays possible and some carry a signal.
	leastInside, mostInside = 0.01, 0.995
)

// The memory of belief propagation.
var (
	RowBytes      = flat.Size[row]()
	BytesPerGroup = flat.Size[int64]() + flat.Size[group]() // its total, and what an update reads
)

// slots is the most groups that a row tells apart from the rest.
const slots = 8

// A row is a node's marginal, ψ_k = rest · π_k + excess_k.
type row struct {
	degree  float32
	rest    float32
	length  uint32
	entries [slots]entry // by falling ψ
}

type entry struct {
	group  uint32
	excess float32
}

func (r *row) used() []entry { return r.entries[:r.length] }

// ratio returns ψ_k/π_k for one of the entries.
func (r *row) ratio(e entry, g group) float64 {
	return leastRest + special.Above0(float64(r.rest)+float64(e.excess)*g.perShare)
}

// A group is what an update reads about one.
type group struct {
	share, perShare float64 // π and 1/π
	crowding        float64 // T/(Vπ) − 1, for the link ends T that it has now
}

type propagation struct {
	inside float64 // θ
	volume float64 // V
	groups engine.Array[group]
	totals engine.Sums // the link ends in the rows' rests, and then in their excesses by group
}

// Refine gives the nodes that counts accepts the likeliest of k labels, in an unweighted graph. They must be whole
// components. It starts from their present labels, and from θ = inside, and makes at most so many passes.
//
// It returns the logarithm of how much likelier the graph is with the groups than without: the Bethe free entropy.
func Refine(e *engine.Engine, g *engine.Graph, labels multilevel.Labels, k int, inside float64, counts func(uint32) bool, passes int) (evidence float64, err error) {
	const what = "belief propagation"
	p := &propagation{inside: min(max(inside, leastInside), mostInside)}
	p.groups, err = engine.NewArray[group](e, k, what)
	if err != nil {
		return 0, err
	}
	defer p.groups.Close()
	p.totals, err = engine.NewTable[int64](e, 1+k, what)
	if err != nil {
		return 0, err
	}
	defer engine.FreeTable(e, p.totals)
	rows, err := p.begin(e, g, labels, counts)
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	evidence, err = p.run(g, rows, passes)
	if err != nil {
		return 0, err
	}
	return evidence, rows.Each(func(node uint32, r *row) error {
		if r.length > 0 {
			labels.Set(node, r.entries[0].group)
		}
		return nil
	})
}

func (p *propagation) begin(e *engine.Engine, g *engine.Graph, labels multilevel.Labels, counts func(uint32) bool) (*engine.Rows[row], error) {
	degrees, err := engine.Measure(e, g, "the degrees", func(node uint32, l *engine.List) float32 {
		return float32(len(l.To) * flat.Count(counts(node)))
	})
	if err != nil {
		return nil, err
	}
	defer degrees.Close()
	for node, degree := range degrees.All() {
		if degree > 0 {
			p.volume += float64(degree)
			p.totals.Add(1+int(labels.At(node)), float64(degree))
		}
	}
	p.learnShares()
	clear(p.totals)
	rows, err := engine.NewRows[row](e, g.Nodes, nil)
	if err != nil {
		return nil, err
	}
	return rows, rows.Update(func(node uint32, r *row) error {
		r.degree = degrees.At(node)
		if r.degree > 0 {
			k := labels.At(node)
			r.rest = 1 - trust
			r.length = 1
			r.entries[0] = entry{k, trust}
			p.Count(p.totals, r, 1)
		}
		return nil
	})
}

// θ is learned only once the messages agree with each other, and in small steps.
const (
	agreed   = 0.02 // the change of the evidence in a pass
	mostStep = 0.04 // of logit θ
	// By this pass they have agreed, or θ is what keeps them from it.
	warmPasses = 8
)

func (p *propagation) run(g *engine.Graph, rows *engine.Rows[row], passes int) (evidence float64, err error) {
	pass, err := engine.NewRowPass(rows, g, p)
	if err != nil {
		return 0, err
	}
	defer pass.Close()
	for n := 1; ; n++ {
		sums, err := pass.Run()
		if err != nil {
			return 0, err
		}
		change := math.Abs(evidence/sums.At(cellEvidence) - 1)
		evidence = sums.At(cellEvidence)
		// Newton's method on Σ ln Z_ij. Plain EM would crawl where the signal is faint.
		step := sums.At(cellSlope) / (sums.At(cellCurvature) + 1)
		if n == passes || n >= leastPasses && change < settled && math.Abs(step) < nearInside {
			return evidence, nil
		}
		p.learnShares()
		if n >= warmPasses || n >= leastPasses && change < agreed {
			most := mostStep * p.inside * (1 - p.inside)
			p.inside += min(max(step, -most), most)
		}
	}
}

// Totals implements engine.Totalled.
func (p *propagation) Totals() engine.Sums { return p.totals }

// Count implements engine.Totalled.
func (p *propagation) Count(totals engine.Sums, r *row, sign int64) {
	totals.AddTimes(0, float64(r.degree*r.rest), sign)
	for _, e := range r.used() {
		totals.AddTimes(1+int(e.group), float64(r.degree*e.excess), sign)
	}
}

// held returns the share of the link ends that a group has now.
func (p *propagation) held(k uint32, g group) float64 {
	return (p.totals.At(0)*g.share + special.Above0(p.totals.At(1+int(k)))) / p.volume
}

// EndWave implements engine.Totalled. The crowding must follow every wave, or all nodes flock into one group.
func (p *propagation) EndWave() {
	p.groups.Update(func(k uint32, g group) group {
		g.crowding = p.held(k, g)*g.perShare - 1
		return g
	})
}

// learnShares sets π to what the groups hold. An empty group keeps one link end, so that 1/π is finite.
func (p *propagation) learnShares() {
	p.groups.Update(func(k uint32, g group) group {
		share := max(p.held(k, g), 1/p.volume)
		return group{share: share, perShare: 1 / share}
	})
}
