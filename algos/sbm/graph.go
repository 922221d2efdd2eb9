package sbm

// This file has the laws of a link, and the scale of the weights.

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
)

// A law is the distribution of A_ij, given blocks k and l. The option Link chooses it.
//
// Without degree correction, a graph with hubs splits into the hubs and the rest. With it, a structure that lies only in
// the degrees, such as core and periphery, cannot be seen.
type law int

const (
	degreeCorrected law = iota // Poisson(d_i^out d_j^in ω_kl) (Karrer and Newman 2011)
	bernoulli                  // Bernoulli(ω_kl)
	poisson                    // Poisson(ω_kl)
)

var laws = map[string]law{"dc": degreeCorrected, "bernoulli": bernoulli, "poisson": poisson}

// A graph is the links and attributes that a block model explains, and their law.
type graph struct {
	model.Arcs
	law   law
	sides int // 2 if directed
}

func newGraph(arcs model.Arcs, link string) *graph {
	return &graph{Arcs: arcs, law: laws[link], sides: arcs.Sides()}
}

// load reads the graph, or the subgraph of some nodes in rising order.
func load(p *model.Problem, nodes []uint32) (*graph, error) {
	scale, err := scaleOf(p.Links)
	if err != nil {
		return nil, err
	}
	arcs, err := p.Links.LoadArcs(model.ArcChoice{Nodes: nodes, Scale: scale})
	return newGraph(arcs, p.Link), err
}

// mostCounts is the most that a link of mean worth may count for. Equal worths on a complete graph have no dispersion.
const mostCounts = 100

// scaleOf returns the factor that makes the worths of the links vary as counts do. For Poisson counts, Σy²/Σy less the
// mean over all pairs is 1. Where it is φ, one link of worth y carries the evidence of y/φ counts (the quasi-likelihood
// of Wedderburn 1974). That matters in a dense graph, whose worths vary much less than their size.
func scaleOf(links *model.Links) (float32, error) {
	if links.Worths == nil {
		return 1, nil
	}
	w, err := links.SumWorths()
	nodes := float64(links.Nodes())
	dispersion := w.Squares/w.Sum - w.Sum/(nodes*(nodes-1))
	return float32(1 / max(dispersion, w.Sum/float64(w.Count)/mostCounts)), err
}

// silent reports whether a node says nothing about its block: under dc, one without links or attributes.
// Its posterior would be the sizes of the blocks, which is a prior and no finding.
func (g *graph) silent(l *engine.List) bool {
	return g.law == degreeCorrected && len(l.To)+len(model.AttributesOf(l)) == 0
}

// theta returns a node's θ on each side.
func (g *graph) theta(l *engine.List) (theta [2]float32) {
	for side := range g.sides {
		theta[side] = 1
		if g.law == degreeCorrected {
			theta[side] = degreeOf(g.Side(l, side))
		}
	}
	return theta
}

func degreeOf(to []uint32, weights []float32) float32 {
	if len(weights) == 0 {
		return float32(len(to))
	}
	return float32(sum(weights))
}

func sum[T float32 | float64](values []T) (total float64) {
	for _, v := range values {
		total += float64(v)
	}
	return total
}
