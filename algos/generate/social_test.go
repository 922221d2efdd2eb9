package generate

import (
	"math"
	"slices"
	"testing"
)

func labelsOf(t *testing.T, g Graph) (labels []int, sizes []int) {
	sizes = make([]int, g.Communities())
	for k, node := range g.Truth() {
		if node != uint64(len(labels)) {
			t.Fatalf("node %d comes in place %d", node, len(labels))
		}
		labels = append(labels, k)
		sizes[k]++
	}
	return labels, sizes
}

// tailOf is the estimator of Hill (1975), on the highest tenth of some values.
func tailOf(values []int) float64 {
	top := slices.Sorted(slices.Values(values))[len(values)*9/10:]
	sum := 0.0
	for _, v := range top {
		sum += math.Log(float64(v) / float64(top[0]))
	}
	return float64(len(top)) / sum
}

func TestSocialHasPowerLawsTwoLevelsAndAHub(t *testing.T) {
	s := Social{Nodes: 100_003, Regions: 8, Least: 4, Hub: 30_000, Seed: 3}
	communities, sizes := labelsOf(t, s)
	regions, _ := labelsOf(t, s.ByRegion())
	parent := s.parents()
	for node := range s.Nodes {
		if parent(communities[node]) != regions[node] {
			t.Fatalf("node %d is in another region than its community", node)
		}
	}
	degrees := make([]int, s.Nodes)
	followers := map[uint64]bool{}
	var links, near, within float64
	for a, b := range s.Edges() {
		if a == uint64(s.Nodes) {
			followers[b] = true
			continue
		}
		degrees[a]++
		degrees[b]++
		links++
		if regions[a] == regions[b] {
			near++
		}
		if communities[a] == communities[b] {
			within++
		}
	}
	for _, c := range []struct {
		what             string
		got, least, most float64
	}{
		{"the hub's degree", float64(len(followers)), 30_000, 30_000},
		{"the tail of the degrees", tailOf(degrees), 1.15, 1.5},
		{"the tail of the sizes", tailOf(sizes), 1.2, 2},
		{"the least size", float64(slices.Min(sizes)), leastSize, leastSize},
		{"the mean degree", 2 * links / float64(s.Nodes), 3 * s.Least, 4.4 * s.Least},
		{"the least degree", float64(slices.Min(degrees)), 1, 2},
		{"the highest degree", float64(slices.Max(degrees)), 5000, 30_000},
		{"the share within communities", within / links, 0.55, 0.67},
		{"the share within regions", near / links, 0.88, 0.93},
	} {
		if c.got < c.least || c.got > c.most {
			t.Errorf("%s is %v, want from %v to %v", c.what, c.got, c.least, c.most)
		}
	}
}

func TestSocialRefusesWhatNoGraphFits(t *testing.T) {
	for _, s := range []Social{
		{Nodes: 100, Least: 5},
		{Nodes: 100, Regions: 4, Least: 5},
		{Nodes: 100, Regions: 1, Least: math.NaN()},
		{Nodes: 100, Regions: 1, Least: 5, Hub: 101},
		{Nodes: 100, Regions: 1, Least: 5, Hub: -1},
	} {
		if s.Check() == nil {
			t.Errorf("%+v is accepted", s)
		}
	}
}
