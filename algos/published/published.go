// Package published has each paper's own algorithm, on dense rows, for those who must reproduce or cite it. These
// forms hold N×K numbers and the graph in memory, and ignore weights, directions and attributes.
//
// The formulas are generic, so that tests can run them in float64. The product runs them in float32, on the kernels of vec.
package published

import (
	"math"
	"slices"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/index/membership"
)

const (
	usualPasses = 100
	denseMemory = "the dense rows of this form"
)

// A graph is the undirected simple graph, in memory.
type graph struct {
	starts []int
	to     []uint32
}

func (g *graph) nodes() int           { return len(g.starts) - 1 }
func (g *graph) of(node int) []uint32 { return g.to[g.starts[node]:g.starts[node+1]] }

func (g *graph) linked(a, b int) bool {
	_, found := slices.BinarySearch(g.of(a), uint32(b))
	return found
}

// after returns the neighbours that come after node, so that each link is met once.
func (g *graph) after(node int) []uint32 {
	list := g.of(node)
	at, _ := slices.BinarySearch(list, uint32(node))
	return list[at:]
}

// density returns D = 2M/(N(N − 1)).
func (g *graph) density() float64 {
	return float64(len(g.to)) / float64(g.nodes()) / float64(g.nodes()-1)
}

func loadGraph(p *model.Problem) (g *graph, err error) {
	stored, lists := p.Links.Graph, p.Links.Lister()
	g = new(graph)
	if g.starts, err = engine.NewTable[int](p.Engine, int(stored.Nodes)+1, denseMemory); err != nil {
		return nil, err
	}
	if g.to, err = engine.NewTable[uint32](p.Engine, int(stored.Arcs()), denseMemory); err != nil {
		return nil, err
	}
	g.to = g.to[:0]
	for node := range stored.Nodes {
		to, _, err := lists.List(node)
		if err != nil {
			return nil, err
		}
		g.to = append(g.to, to...)
		g.starts[node+1] = len(g.to)
	}
	return g, nil
}

// A header is what a checkpoint holds beside an algorithm's arrays.
type header struct {
	K               int
	Weak, Converged bool
	Trace           []membership.Pass
}

// A run is one fit by any of the algorithms.
type run struct {
	*model.Problem
	header
	graph  *graph
	labels []uint32 // of a seeded start; nil for a random one, and when resuming
	saved  *engine.Saved
	failed error // the first allocation that did
}

// begin loads the graph, and takes up a checkpoint or else calls seed for the labels of a seeded start.
func begin(p *model.Problem, seed func(*run) (multilevel.Partition, error)) (r *run, err error) {
	r = &run{Problem: p, header: header{K: p.K}}
	if r.graph, err = loadGraph(p); err != nil {
		return nil, err
	}
	if r.saved, err = p.Engine.Resume("published", &r.header); err != nil || r.saved != nil || p.Random {
		return r, err
	}
	part, err := seed(r)
	r.K, r.Weak = part.K, part.Weak
	for _, label := range part.Labels.All() {
		r.labels = append(r.labels, label)
	}
	part.Labels.Close()
	p.Links.Release()
	return r, err
}

// usualStart seeds a run as the sparse edge models do.
func usualStart(r *run) (multilevel.Partition, error) {
	g, err := r.Links.Undirected()
	if err != nil {
		return multilevel.Partition{}, err
	}
	return r.Start(g)
}

// table returns n zero values charged to the budget, or nothing once an allocation has failed.
func table[T any](r *run, n int) []T {
	if r == nil {
		return make([]T, n)
	} else if r.failed != nil {
		return nil
	}
	values, err := engine.NewTable[T](r.Engine, n, denseMemory)
	r.failed = err
	return values
}

// seeded returns a node's share in community k at a seeded start: m_ik = 0.9·[k is its label] + 0.1/K.
func seeded(label uint32, k, of int) float64 {
	if label == multilevel.None {
		return 1 / float64(of)
	} else if int(label) == k {
		return 0.9 + 0.1/float64(of)
	}
	return 0.1 / float64(of)
}

// A schedule is the step ρ = (t + τ)^−κ. With ½ < κ ≤ 1, Σρ diverges and Σρ² converges.
type schedule struct{ tau, kappa float64 }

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
		r.Trace, r.Converged = append(r.Trace, membership.Pass{Pass: n, Objective: objective}), done
		if err := r.Engine.Save("published", r.header, parts...); err != nil {
			return err
		}
	}
	return nil
}

// cancelled lets a long pass end early.
func (r *run) cancelled() bool { return r != nil && r.Engine.Err() != nil }

// result returns the fit whose memberships are in proportion to what shares fills in. Member says whether a further
// entry of a row counts for the cover.
func (r *run) result(shares func(node int, to []float64), member func(row *membership.Row, slot int) bool) *model.Result {
	return &model.Result{
		K: r.K, Converged: r.Converged, Weak: r.Weak, Trace: r.Trace,
		Rows: func(each func(uint32, *membership.Row) error) error {
			all := make([]float64, r.K)
			for node := range r.graph.nodes() {
				row := membership.Row{Out: 1, In: 1, Cover: 1, Links: float32(len(r.graph.of(node)))}
				if row.Links > 0 {
					shares(node, all)
					cut(all, &row)
				}
				for slot := range row.Entries() {
					if member(&row, slot) {
						row.Cover |= 1 << slot
					}
				}
				if err := each(uint32(node), &row); err != nil {
					return err
				}
			}
			return nil
		},
	}
}

// cut keeps the largest shares, as far as they amount to anything, scaled to sum to 1. It spoils the shares.
func cut(shares []float64, row *membership.Row) {
	const least = 1e-3
	var kept [membership.Slots]float64
	total := 0.0
	for ; row.Len < min(membership.Slots, len(shares)); row.Len++ {
		best := 0
		for k, v := range shares {
			if v > shares[best] {
				best = k
			}
		}
		if shares[best] <= least*kept[0] {
			break
		}
		row.Slots[row.Len].Community, kept[row.Len], total = uint32(best), shares[best], total+shares[best]
		shares[best] = 0
	}
	for slot := range row.Entries() {
		row.Slots[slot].Weight = float32(kept[slot] / total)
	}
}

// The rules for a further membership: 2.5 links and a third of the strongest's; a tenth of the weight; never.
func byLinks(row *membership.Row, slot int) bool {
	w := row.Slots[slot].Weight
	return w*row.Links >= 2.5 && 3*w >= row.Slots[0].Weight
}

func byWeight(row *membership.Row, slot int) bool { return row.Slots[slot].Weight >= 0.1 }

func never(*membership.Row, int) bool { return false }
