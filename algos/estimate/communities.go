package estimate

// This file guesses the number of communities from a sample of the graph.

import (
	"github.com/RoaringBitmap/roaring/v2"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/keyed"
)

const (
	// sampledNodes bound the lists that the guess reads, at two for each.
	sampledNodes = 1000
	// margin leans the guess upwards, since one that is too low names a budget that is refused again. With it, social, web
	// and coauthor graphs get from 0.9 to 2 times their count.
	margin = 1.8
	// looseLink is what a link counts for that is in no triangle and has no leaf. Paths and grids have only those, and
	// their communities are much larger than a node with its neighbours.
	looseLink = 0.25
)

// Communities guesses how many a start will find: K = Σ_i 1/s_i, where s_i is the size of node i's community. For a node
// of degree d in a clique, s = d + 1. If only a share of its neighbours' links stays among it and them, s is larger in
// that proportion.
func Communities(g *index.Graph) (int, error) {
	k, err := guess(g.Links(), int(g.Nodes))
	return int(min(g.Cliques, k)), err
}

// guess samples one node from each of many equal stretches, and one neighbour of it.
func guess(lists index.Lists, nodes int) (int64, error) {
	draws := keyed.Stream(0)
	sampled := min(sampledNodes, nodes)
	sum := 0.0
	var own []uint32
	for i := range sampled {
		first := i * nodes / sampled
		node := uint32(first + draws.Below((i+1)*nodes/sampled-first))
		own = own[:0] // an empty list may have no part
		err := lists.Parts(node, func(to []uint32, _ []float32) bool {
			own = append(own, to...)
			return false // a hub adds next to nothing
		})
		if err == nil && len(own) > 0 {
			err = lists.Parts(own[draws.Below(len(own))], func(to []uint32, _ []float32) bool {
				sum += staying(own, to) / float64(len(own)+1)
				return false
			})
		}
		if err != nil {
			return 0, err
		}
	}
	return 1 + int64(margin*sum*float64(nodes)/float64(max(1, sampled))), nil
}

// staying returns the share of a neighbour's links that stay with a node and its neighbours, given the lists of both.
func staying(own, other []uint32) float64 {
	links := 1 + float64(roaring.BitmapOf(own...).AndCardinality(roaring.BitmapOf(other...)))
	if links == 1 && min(len(own), len(other)) > 1 {
		links = looseLink
	}
	return links / float64(max(1, len(other)))
}
