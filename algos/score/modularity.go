package score

// This file measures the modularity of a truth.

import (
	"math"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/flat"
)

// labelOf returns the one true community of a node, or none.
func labelOf(communities []uint32) uint32 {
	if len(communities) == 0 {
		return none
	}
	return communities[0]
}

// Modularity returns Q = w/2m − Σ_c (d_c/2m)² of Newman and Girvan (2004), where w is the weight at the link ends
// inside communities, d_c that at all link ends of c, and 2m the sum of d. It uses the stored weights and no directions.
// A node outside the truth is a community of its own. A truth that overlaps has no modularity, and gives nil.
func (t *Truth) Modularity(g *index.Graph) (*float64, error) {
	if t.overlaps {
		return nil, nil
	}
	total, squares, err := t.degrees(g)
	if err != nil {
		return nil, err
	}
	inside, err := t.inside(g, total)
	return new(inside/total - squares/(total*total)), err
}

// eachLink passes every link at each of its ends, with the label of that end. After a node's links it calls done.
func (t *Truth) eachLink(g *index.Graph, each func(label, to uint32, weight float64), done func(label uint32)) error {
	lists := g.Links()
	return t.each("measuring the truth", t.nodes, func(node uint32, communities []uint32) error {
		label := labelOf(communities)
		defer done(label)
		return lists.Parts(node, func(to []uint32, weights []float32) bool {
			for i, other := range to {
				each(label, other, float64(index.WeightAt(weights, i)))
			}
			return true
		})
	})
}

// degrees returns Σ_c d_c and Σ_c d_c².
func (t *Truth) degrees(g *index.Graph) (total, squares float64, err error) {
	degrees, err := arena.Alloc[float64](t.space.Arena, t.communities, "the degrees of the communities")
	if err != nil {
		return 0, 0, err
	}
	defer arena.Release(t.space.Arena, degrees)
	degree := 0.0
	err = t.eachLink(g, func(_, _ uint32, weight float64) { degree += weight }, func(label uint32) {
		if label == none {
			squares += degree * degree
		} else {
			degrees[label] += degree
		}
		total += degree
		degree = 0
	})
	for _, d := range degrees {
		squares += d * d
	}
	return total, squares, err
}

// leastWindow is the labels that fit any budget.
const leastWindow = 1 << 8

// inside returns w, which is at most total. It holds the labels of as many nodes as the budget allows, and reads the
// links once for each such window. The sum is in fixed point, so that the windows cannot change it.
func (t *Truth) inside(g *index.Graph, total float64) (float64, error) {
	size := min(int64(t.nodes), max(leastWindow, t.space.Room()/2/int64(flat.Size[uint32]())))
	window, err := arena.Alloc[uint32](t.space.Arena, int(size), "the labels of the truth")
	if err != nil {
		return 0, err
	}
	defer arena.Release(t.space.Arena, window)
	_, exponent := math.Frexp(total)
	scale := math.Ldexp(1, 62-exponent) // which takes the total to under 2⁶²
	sum := int64(0)
	for end := int64(0); end < int64(t.nodes); {
		first := uint32(end)
		end = min(end+size, int64(t.nodes))
		labels := window[:uint32(end)-first]
		err := t.each("measuring the truth", uint32(end), func(node uint32, communities []uint32) error {
			if node >= first {
				labels[node-first] = labelOf(communities)
			}
			return nil
		})
		if err != nil {
			return 0, err
		}
		err = t.eachLink(g, func(label, to uint32, weight float64) {
			if to >= first && int64(to) < end && label != none && labels[to-first] == label {
				sum += int64(weight * scale)
			}
		}, func(uint32) {})
		if err != nil {
			return 0, err
		}
	}
	return float64(sum) / scale, nil
}
