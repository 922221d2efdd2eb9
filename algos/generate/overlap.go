package generate

// This file has the graph of overlapping communities.

import (
	"errors"
	"fmt"
	"iter"
	"math"

	"github.com/kithdb/kithdb/internal/keyed"
)

// Overlap is a graph of K communities with power-law sizes and degrees. Sizes vary fourfold. Each node has a
// Pareto(2) weight, capped at 10, by which link ends are drawn, and a shared node splits its weight evenly.
type Overlap struct {
	Nodes, K    int
	Degree      float64 // the mean, counting the few pairs that are drawn twice
	Noise       float64 // the share of links that ignore the communities
	Shared      float64 // the share of nodes that have several communities
	Memberships int     // how many those have
	Seed        uint64
}

const (
	mostWeight      = 10  // also the mean number of tries for one node, up to a factor of 2
	sizeSpread      = 4.0 // the largest community over the smallest
	leastMeanSize   = 5   // with that spread, the smallest community then has two nodes for a link
	mostMemberships = 64  // each costs a permutation, and Truth looks through all
)

// Check implements Graph.
func (o Overlap) Check() error {
	switch {
	case o.K < 1 || o.Nodes/leastMeanSize < o.K || o.Nodes > math.MaxUint32:
		return fmt.Errorf("%d nodes cannot fill %d communities: there must be at least %d for each, and at most 2³² − 1", o.Nodes, o.K, leastMeanSize)
	case !(o.Degree > 0 && o.Degree < float64(o.Nodes)):
		return fmt.Errorf("a mean degree of %v is impossible with %d nodes", o.Degree, o.Nodes)
	case !(o.Noise >= 0 && o.Noise <= 1 && o.Shared >= 0 && o.Shared <= 1):
		return errors.New("the noise and the shared nodes are shares, from 0 to 1")
	case o.Shared > 0 && (o.Memberships < 2 || o.Memberships > min(o.K, mostMemberships)):
		return fmt.Errorf("a shared node has from 2 to %d communities", min(o.K, mostMemberships))
	}
	return nil
}

// Communities implements Graph.
func (o Overlap) Communities() int { return o.K }

// Edges implements Graph. The links come in random order.
func (o Overlap) Edges() iter.Seq2[uint64, uint64] {
	return o.edges(func(k int, _ *keyed.Stream) int { return k })
}

// edges yields the links. One that leaves from community k, and is no noise, ends in the community that target gives.
func (o Overlap) edges(target func(k int, draws *keyed.Stream) int) iter.Seq2[uint64, uint64] {
	return func(yield func(a, b uint64) bool) {
		l := o.layout()
		draws := keyed.Stream(keyed.Mix(o.Seed))
		for left := int64(o.Degree*float64(o.Nodes)/2 + 0.5); left > 0; {
			a := l.anyNode(&draws)
			var b uint64
			if draws.Unit() < o.Noise {
				b = l.anyNode(&draws)
			} else {
				b = l.anyMember(target(l.community(a, draws.Below(1+len(l.layers))), &draws), &draws)
			}
			if a == b {
				continue
			}
			left--
			if !yield(a, b) {
				return
			}
		}
	}
}

// Truth implements Graph.
func (o Overlap) Truth() iter.Seq2[int, uint64] {
	return func(yield func(int, uint64) bool) {
		l := o.layout()
		for k := range o.K {
			r := l.roster(k)
			for i := range r.size {
				node, layer := l.member(r, i)
				for layer > 0 && l.community(node, layer-1) != k { // it may have drawn k twice
					layer--
				}
				if layer == 0 && !yield(k, node) {
					return
				}
			}
		}
	}
}
