package generate

// This file has the graph that is shaped like the dump of a social network.

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/kithdb/kithdb/internal/keyed"
)

// Social has power-law degrees, with hubs and leaves, and communities of power-law sizes within equal regions. A link
// ends at a node with a chance that follows the node's expected degree (Chung and Lu 2002).
type Social struct {
	Nodes, Regions int
	Least          float64 // the least expected degree; the mean is about four times as much
	Hub            int     // the links of one more node, which is in no community
	Seed           uint64
}

// The shape. A value of tail t exceeds x with the chance (least/x)^t.
const (
	degreeTail = 1.3 // a density of d^−2.3, as is usual among followers and friends
	sizeTail   = 1.5

	leastSize = 30      // leaves a node of low degree a choice of partners
	mostSize  = 1 << 18 // bounds the only table, at 2 MiB
	// A region has room for so many of its largest communities, so that it is more than one of them.
	communitiesPerRegion = 10

	// Two links in three stay in the community and nine in ten in the region, so both levels can be found.
	inCommunity = 0.65
	inRegion    = 0.9
)

// UsualRegions returns a number of regions that leaves each several communities.
func UsualRegions(nodes int) int {
	const most = 24 // few enough to take in at a glance
	return max(1, min(most, nodes/(leastSize*communitiesPerRegion)))
}

// Check implements Graph.
func (s Social) Check() error {
	switch {
	case s.Regions < 1 || s.Nodes/s.Regions < leastSize || s.Nodes >= math.MaxUint32:
		return fmt.Errorf("%d nodes cannot fill %d regions: there must be at least %d for each, and at most 2³² − 2", s.Nodes, s.Regions, leastSize)
	case !(s.Least > 0 && s.Least < float64(s.Nodes)):
		return fmt.Errorf("a least degree of %v is impossible with %d nodes", s.Least, s.Nodes)
	case s.Hub < 0 || s.Hub > s.Nodes:
		return fmt.Errorf("a hub cannot link to %d of %d nodes", s.Hub, s.Nodes)
	}
	return nil
}

// A region is a stretch of nodes. Their expected degrees are the quantiles of a Pareto distribution, in a shuffled
// order, so that a node can be drawn by its degree without a table.
type region struct {
	first uint64
	ranks permutation // 0 is that of the highest degree
}

func (s Social) region(r int) region {
	first := uint64(r) * uint64(s.Nodes) / uint64(s.Regions)
	end := uint64(r+1) * uint64(s.Nodes) / uint64(s.Regions)
	return region{first, newPermutation(end-first, keyed.With(keyed.Mix(s.Seed), uint64(r)))}
}

// degreePower is the p for which the highest share x of the ranks has the share x^p of all link ends.
const degreePower = 1 - 1/degreeTail

// degree returns a node's expected degree over the least: the mean of x^(−1/tail) on its rank's stretch of (0, 1).
func (r region) degree(node uint64) float64 {
	rank := float64(r.ranks.forth(node - r.first))
	n := float64(r.ranks.n)
	return n * (math.Pow((rank+1)/n, degreePower) - math.Pow(rank/n, degreePower)) / degreePower
}

// anyNode draws a node by its degree.
func (r region) anyNode(draws *keyed.Stream) uint64 {
	rank := uint64(float64(r.ranks.n) * math.Pow(draws.Unit(), 1/degreePower))
	return r.first + r.ranks.back(min(rank, r.ranks.n-1))
}

// communities yields the first node of each of a region's, and the one after its last.
func (r region) communities() iter.Seq2[uint64, uint64] {
	return func(yield func(first, end uint64) bool) {
		draws := keyed.Stream(keyed.Mix(r.ranks.key))
		most := float64(max(leastSize, min(mostSize, r.ranks.n/communitiesPerRegion)))
		last := r.first + r.ranks.n
		for first := r.first; first < last; {
			end := first + uint64(min(most, leastSize*math.Pow(1-draws.Unit(), -1/sizeTail)))
			if end+leastSize > last { // what is left is too small to stand alone
				end = last
			}
			if !yield(first, end) {
				return
			}
			first = end
		}
	}
}

// A community is a stretch of a region.
type community struct {
	region
	number, parent int
	from, end      uint64
}

func (s Social) communities(yield func(community) bool) {
	number := 0
	for parent := range s.Regions {
		r := s.region(parent)
		for from, end := range r.communities() {
			if !yield(community{r, number, parent, from, end}) {
				return
			}
			number++
		}
	}
}

// Communities implements Graph.
func (s Social) Communities() (count int) {
	for range s.communities {
		count++
	}
	return count
}

func (s Social) parents() func(k int) int {
	lasts := make([]int, s.Regions)
	for c := range s.communities {
		lasts[c.parent] = c.number
	}
	return func(k int) int {
		parent, _ := slices.BinarySearch(lasts, k)
		return parent
	}
}

// Edges implements Graph. The links come community by community, and those of the hub last.
func (s Social) Edges() iter.Seq2[uint64, uint64] {
	return func(yield func(a, b uint64) bool) {
		draws := keyed.Stream(keyed.Mix(s.Seed))
		var sums []float64
		for c := range s.communities {
			sums = append(sums[:0], 0)
			for node := c.from; node < c.end; node++ {
				sums = append(sums, sums[node-c.from]+s.Least*c.degree(node))
			}
			if !s.linksFrom(c, sums, &draws, yield) {
				return
			}
		}
		chosen := newPermutation(uint64(s.Nodes), draws.Uint64())
		for i := range uint64(s.Hub) {
			if !yield(uint64(s.Nodes), chosen.forth(i)) {
				return
			}
		}
	}
}

// linksFrom yields half the links of each member of c, and reports whether to go on. Sums has the running total of
// their expected degrees, from 0.
func (s Social) linksFrom(c community, sums []float64, draws *keyed.Stream, yield func(a, b uint64) bool) bool {
	partner := func() uint64 {
		switch reach := draws.Unit(); {
		case reach < inCommunity:
			seat, _ := slices.BinarySearch(sums[1:], draws.Unit()*sums[len(sums)-1])
			return c.from + uint64(seat)
		case reach < inRegion:
			return c.anyNode(draws)
		}
		return s.region(draws.Below(s.Regions)).anyNode(draws)
	}
	for a := c.from; a < c.end; a++ {
		degree := sums[a-c.from+1] - sums[a-c.from]
		for range int64(degree/2 + draws.Unit()) {
			b := partner()
			if a != b && !yield(a, b) {
				return false
			}
		}
	}
	return true
}

// Truth implements Graph.
func (s Social) Truth() iter.Seq2[int, uint64] {
	return s.truth(func(c community) int { return c.number })
}

func (s Social) truth(label func(community) int) iter.Seq2[int, uint64] {
	return func(yield func(int, uint64) bool) {
		for c := range s.communities {
			for node := c.from; node < c.end; node++ {
				if !yield(label(c), node) {
					return
				}
			}
		}
	}
}

// ByRegion returns the same graph, with the regions for its truth.
func (s Social) ByRegion() Graph { return byRegion{s} }

type byRegion struct{ Social }

func (b byRegion) Communities() int { return b.Regions }

func (b byRegion) parents() func(k int) int { return func(k int) int { return k } }

func (b byRegion) Truth() iter.Seq2[int, uint64] {
	return b.truth(func(c community) int { return c.parent })
}
