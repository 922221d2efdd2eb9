package generate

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
	mostWeight = 10
	sizeSpread = 4.0
)

// Check implements Graph.
func (o Overlap) Check() error {
	switch {
	case o.K < 1 || o.Nodes < 5*o.K || o.Nodes > math.MaxUint32:
		return fmt.Errorf("%d nodes cannot fill %d communities: there must be at least 5 for each, and at most 2³² − 1", o.Nodes, o.K)
	case !(o.Degree > 0 && o.Degree < float64(o.Nodes)):
		return fmt.Errorf("a mean degree of %v is impossible with %d nodes", o.Degree, o.Nodes)
	case !(o.Noise >= 0 && o.Noise <= 1 && o.Shared >= 0 && o.Shared <= 1):
		return errors.New("the noise and the shared nodes are shares, from 0 to 1")
	case o.Shared > 0 && (o.Memberships < 2 || o.Memberships > min(o.K, 64)):
		return fmt.Errorf("a shared node has from 2 to %d communities", min(o.K, 64))
	}
	return nil
}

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

// rank returns a node's place among the shared nodes, if it is one.
func (l *layout) rank(node uint64) (uint64, bool) {
	if l.shared == 0 {
		return 0, false
	}
	r := l.chosen.forth(node)
	return r, r < l.shared
}

// community returns a node's community in one layer.
func (l *layout) community(node uint64, layer int) int {
	if rank, shared := l.rank(node); shared && layer > 0 {
		return l.communityAt(l.layers[layer-1].forth(rank), l.shared)
	}
	return l.communityAt(node, uint64(l.Nodes))
}

// A roll numbers the seats of one community across the layers.
type roll struct{ first, own, firstShared, shared, size uint64 }

func (l *layout) roll(k int) (r roll) {
	r.first = l.first(k, uint64(l.Nodes))
	if r.own = l.first(k+1, uint64(l.Nodes)) - r.first; l.shared > 0 {
		r.firstShared = l.first(k, l.shared)
		r.shared = l.first(k+1, l.shared) - r.firstShared
	}
	r.size = r.own + uint64(len(l.layers))*r.shared
	return r
}

func (l *layout) member(r roll, i uint64) (node uint64, layer int) {
	if i < r.own {
		return r.first + i, 0
	}
	layer = int((i - r.own) / r.shared)
	return l.chosen.back(l.layers[layer].back(r.firstShared + (i-r.own)%r.shared)), layer + 1
}

// accepts keeps a node with a chance that is its weight u^−½ over the cap, divided by its parts.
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
	for r := l.roll(k); ; {
		node, _ := l.member(r, keyed.Below(draws.Uint64(), r.size))
		parts := 1
		if _, shared := l.rank(node); shared {
			parts = l.Memberships
		}
		if l.accepts(node, parts, draws) {
			return node
		}
	}
}

// Edges implements Graph. The links come in random order.
func (o Overlap) Edges() iter.Seq2[uint64, uint64] {
	return func(yield func(a, b uint64) bool) {
		l, draws := o.layout(), keyed.Stream(keyed.Mix(o.Seed))
		for left := int64(o.Degree*float64(o.Nodes)/2 + 0.5); left > 0; {
			a := l.anyNode(&draws)
			var b uint64
			if draws.Unit() < o.Noise {
				b = l.anyNode(&draws)
			} else {
				b = l.anyMember(l.community(a, draws.Below(1+len(l.layers))), &draws)
			}
			if a != b {
				if left--; !yield(a, b) {
					return
				}
			}
		}
	}
}

// Truth implements Graph.
func (o Overlap) Truth() iter.Seq2[int, uint64] {
	return func(yield func(int, uint64) bool) {
		l := o.layout()
		for k := range o.K {
			r := l.roll(k)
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
