package generate

// This file has the seats of the nodes in the overlapping communities.

import (
	"math"

	"github.com/kithdb/kithdb/internal/keyed"
)

// A layout places the nodes without a table. In layer 0 every node has a seat, which is its number, and in each
// further layer every shared node has one. A community takes the same stretch of each layer.
type layout struct {
	Overlap
	shared  uint64
	chosen  permutation   // a node is shared if this puts it below shared
	layers  []permutation // of the shared nodes
	weights uint64
}

func (o Overlap) layout() *layout {
	key := keyed.Mix(o.Seed)
	l := &layout{Overlap: o, shared: uint64(o.Shared * float64(o.Nodes)), chosen: newPermutation(uint64(o.Nodes), keyed.With(key, 1)), weights: keyed.With(key, 2)}
	for layer := 1; layer < o.Memberships && l.shared > 0; layer++ {
		l.layers = append(l.layers, newPermutation(l.shared, keyed.With(key, uint64(2+layer))))
	}
	return l
}

// first returns the first of the seats that community k has in a layer of so many. Sizes grow geometrically,
// so their density is 1/size.
func (l *layout) first(k int, seats uint64) uint64 {
	if k == l.K {
		return seats
	}
	return uint64(float64(seats) * math.Expm1(math.Log(sizeSpread)*float64(k)/float64(l.K)) / (sizeSpread - 1))
}

// communityAt inverts first. Rounding may put the formula off by one, so it is checked.
func (l *layout) communityAt(seat, seats uint64) int {
	k := min(l.K-1, int(float64(l.K)*math.Log1p((sizeSpread-1)*float64(seat)/float64(seats))/math.Log(sizeSpread)))
	for seat < l.first(k, seats) {
		k--
	}
	for seat >= l.first(k+1, seats) {
		k++
	}
	return k
}

// sharedPlace returns a node's place among the shared nodes, if it is one.
func (l *layout) sharedPlace(node uint64) (uint64, bool) {
	if l.shared == 0 {
		return 0, false
	}
	place := l.chosen.forth(node)
	return place, place < l.shared
}

// community returns a node's community in one layer.
func (l *layout) community(node uint64, layer int) int {
	if place, shared := l.sharedPlace(node); shared && layer > 0 {
		return l.communityAt(l.layers[layer-1].forth(place), l.shared)
	}
	return l.communityAt(node, uint64(l.Nodes))
}

// A roster numbers the seats of one community across the layers.
type roster struct{ first, own, firstShared, shared, size uint64 }

func (l *layout) roster(k int) (r roster) {
	r.first = l.first(k, uint64(l.Nodes))
	r.own = l.first(k+1, uint64(l.Nodes)) - r.first
	if l.shared > 0 {
		r.firstShared = l.first(k, l.shared)
		r.shared = l.first(k+1, l.shared) - r.firstShared
	}
	r.size = r.own + uint64(len(l.layers))*r.shared
	return r
}

// member returns who has seat i of a roster.
func (l *layout) member(r roster, i uint64) (node uint64, layer int) {
	if i < r.own {
		return r.first + i, 0
	}
	layer = int((i - r.own) / r.shared)
	return l.chosen.back(l.layers[layer].back(r.firstShared + (i-r.own)%r.shared)), layer + 1
}

// accepts is rejection sampling. It keeps a node with a chance that is its weight u^−½ over the cap, divided by its parts.
func (l *layout) accepts(node uint64, parts int, draws *keyed.Stream) bool {
	bar := draws.Unit() * mostWeight * float64(parts)
	return bar < mostWeight && bar*bar*keyed.Unit(keyed.With(l.weights, node)) < 1
}

func (l *layout) anyNode(draws *keyed.Stream) uint64 {
	for {
		if node := uint64(draws.Below(l.Nodes)); l.accepts(node, 1, draws) {
			return node
		}
	}
}

func (l *layout) anyMember(k int, draws *keyed.Stream) uint64 {
	r := l.roster(k)
	for {
		node, _ := l.member(r, keyed.Below(draws.Uint64(), r.size))
		parts := 1
		if _, shared := l.sharedPlace(node); shared {
			parts = l.Memberships
		}
		if l.accepts(node, parts, draws) {
			return node
		}
	}
}
