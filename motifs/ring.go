// Package motifs builds and reads the index of δ-subsampled triangles, and counts all triangles exactly.
//
// An open motif is a centre with two neighbours that are not linked, and a closed one is a triangle. A centre keeps
// at most δ(δ−1)/2 pairs of its neighbours, chosen along a ring so that no list of pairs is needed.
package motifs

import (
	"cmp"
	"math"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/keyed"
)

// The bounds and the default of δ. From 4 on, a ring that was sampled is longer than δ, so a record needs no flag.
// The default keeps 105 pairs. The most keeps 19,900, whose work for each centre is no longer a small constant.
const (
	LeastDelta = 4
	UsualDelta = 15
	MostDelta  = 200
)

// A Sampling is the δ and the seed that decide which motifs an index holds.
type Sampling struct {
	Delta int    `json:"delta"`
	Seed  uint64 `json:"seed"`
}

// mostPairs returns P, the most pairs that a centre keeps.
func (s Sampling) mostPairs() int { return s.Delta * (s.Delta - 1) / 2 }

// pairs returns T, the pairs that a ring of m members keeps.
func (s Sampling) pairs(m int) int { return min(s.mostPairs(), m*(m-1)/2) }

// ringStream keeps these draws apart from the others of a seed. Stored indexes depend on it.
const ringStream = 2

// A ringMaker is one thread's scratch for rings.
type ringMaker struct {
	Sampling
	keyed []keyedNode
	ring  []uint32
	list  []uint32
}

type keyedNode struct {
	key  uint64
	node uint32
}

// of returns the ring of a centre: up to δ neighbours as they are, or else the P with the least keys, by rising key.
// The result is valid until the next call.
func (r *ringMaker) of(centre uint32, neighbours []uint32) []uint32 {
	if len(neighbours) <= r.Delta {
		return neighbours
	}
	key := keyed.With(keyed.With(keyed.Mix(r.Seed), ringStream), uint64(centre))
	most := r.mostPairs()
	byKey := func(a, b keyedNode) int { return cmp.Compare(a.key, b.key) }
	r.keyed = r.keyed[:0]
	// Bottom-k sampling: collect up to twice the sample, cut back, and from then on pass over greater keys.
	bound := uint64(math.MaxUint64)
	for _, j := range neighbours {
		if k := keyed.With(key, uint64(j)); k <= bound {
			r.keyed = append(r.keyed, keyedNode{k, j})
			if len(r.keyed) == 2*most {
				slices.SortFunc(r.keyed, byKey)
				r.keyed = r.keyed[:most]
				bound = r.keyed[most-1].key
			}
		}
	}
	slices.SortFunc(r.keyed, byKey)
	r.ring = r.ring[:0]
	for _, k := range r.keyed[:min(most, len(r.keyed))] {
		r.ring = append(r.ring, k.node)
	}
	return r.ring
}

// spareNeighbours is how many more than its ring are held of a hub's neighbours: enough to make thinning them rare.
const spareNeighbours = 1 << 12

// read returns the neighbours of a centre in rising order, valid until the next call. Of a hub it returns only a part
// that has the same ring, since the least keys of all are among the least of each piece. If it omits any, it
// adds them to thinned, unless that is nil, along with some that it keeps.
func (r *ringMaker) read(lists index.Lists, centre uint32, thinned *roaring.Bitmap) ([]uint32, error) {
	r.list = r.list[:0]
	err := lists.Parts(centre, func(to []uint32, _ []float32) bool {
		r.list = append(r.list, to...)
		if len(r.list) > r.mostPairs()+spareNeighbours {
			if thinned != nil {
				thinned.AddMany(r.list)
			}
			r.list = sorted(r.list, r.of(centre, r.list))
		}
		return true
	})
	return r.list, err
}

// Pair t of a ring of m members joins the positions p = t mod m and (p + 1 + t div m) mod m.

// pairOf returns the number of the pair that joins two positions. The ring keeps it if that is below T.
func pairOf(p, q, m int) int {
	forth := q - p - 1
	back := p - q - 1
	if forth < 0 {
		forth += m
	} else {
		back += m
	}
	return min(forth*m+p, back*m+q)
}

// A partner is the other position of one of a member's pairs.
type partner struct{ position, pair uint32 }

// partners lists the pairs of position p in a ring of m members that keeps the given pairs.
func partners(to []partner, p, m, pairs int) []partner {
	to = to[:0]
	for row, ahead, behind := 0, p, p; row < pairs; row += m {
		ahead++
		if ahead == m {
			ahead = 0
		}
		behind--
		if behind < 0 {
			behind = m - 1
		}
		if row+p < pairs {
			to = append(to, partner{uint32(ahead), uint32(row + p)})
		}
		if row+behind < pairs {
			to = append(to, partner{uint32(behind), uint32(row + behind)})
		}
	}
	return to
}
