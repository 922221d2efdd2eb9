package model

// This file has the choice of the pairs that a fit is scored on.

import (
	"slices"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/keyed"
)

// mostPairs is about how many held-out links of a large graph are scored. That fixes the AUC to three decimals.
const mostPairs = 100_000

// mostRounds ends the drawing of non-links on a graph that has next to none.
const mostRounds = 100

// A Pair is two nodes, the lower first.
type Pair struct{ A, B uint32 }

// HeldOut returns the held-out links, or a sample of them, and as many pairs without a link, both by rising A.
// In a bipartite graph each such pair has a node of either kind. A nearly complete graph may have fewer such pairs.
func (l *Links) HeldOut() (links, others []Pair, err error) {
	g := l.Graph
	share := min(l.Holdout, mostPairs/float64(g.Edges))
	lists := g.Links()
	for a := range g.Nodes {
		err := lists.Parts(a, func(to []uint32, _ []float32) bool {
			for _, b := range to {
				if a < b && l.draw(a, b) < share {
					links = append(links, Pair{a, b})
				}
			}
			return true
		})
		if err != nil {
			return nil, nil, err
		}
	}
	draws := keyed.Stream(l.key)
	for round := 0; round < mostRounds && len(others) < len(links); round++ {
		keys := make([]uint64, len(links)-len(others))
		for i := range keys {
			a, b := keyed.Below(draws.Uint64(), uint64(g.Nodes)), keyed.Below(draws.Uint64(), uint64(g.Nodes))
			if l.FirstRight > 0 {
				a = keyed.Below(draws.Uint64(), uint64(l.FirstRight))
				b = uint64(l.FirstRight) + keyed.Below(draws.Uint64(), uint64(g.Nodes-l.FirstRight))
			}
			keys[i] = min(a, b)<<32 | max(a, b)
		}
		extsort.Radix(keys, make([]uint64, len(keys)), 1) // lists are read fastest in order
		for _, key := range keys {
			p := Pair{uint32(key >> 32), uint32(key)}
			weight, err := index.WeightOf(lists, p.A, p.B)
			if err != nil {
				return nil, nil, err
			}
			if weight == 0 && p.A != p.B {
				others = append(others, p)
			}
		}
	}
	slices.SortStableFunc(others, func(p, q Pair) int { return int(p.A) - int(q.A) })
	return links, others, nil
}
