package generate

import (
	"bytes"
	"encoding/csv"
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"
	"testing"

	. "github.com/kithdb/kithdb/internal/testkit"
)

func TestBlocksHaveTheirRates(t *testing.T) {
	for _, b := range []Blocks{
		{Nodes: 900, K: 3, Within: 0.3, Between: 0.05},
		{Nodes: 900, K: 3, Directed: true, Matrix: [][]float64{{0, 1, 0.1}, {0.02, 0.5, 0}, {0.2, 0.2, 0.9}}},
	} {
		var counts [3][3]float64
		seen := map[[2]uint64]bool{}
		for i, j := range b.Edges() {
			counts[i/300][j/300]++
			if !b.Directed {
				counts[j/300][i/300]++
				i, j = min(i, j), max(i, j)
			}
			if i == j || seen[[2]uint64{i, j}] {
				t.Fatalf("the pair %d, %d is a loop or a repeat", i, j)
			}
			seen[[2]uint64{i, j}] = true
		}
		for cell := range 9 {
			k, l := cell/3, cell%3
			want := map[bool]float64{true: b.Within, false: b.Between}[k == l]
			if b.Matrix != nil {
				want = b.Matrix[k][l]
			}
			if got := counts[k][l] / (300 * 300); math.Abs(got-want) > 0.008 {
				t.Errorf("cell %d, %d has rate %v, want %v", k, l, got, want)
			}
		}
	}
}

func TestOverlapAgreesWithItsTruth(t *testing.T) {
	o := Overlap{Nodes: 5000, K: 100, Degree: 20, Noise: 0.2, Shared: 0.3, Memberships: 3, Seed: 4}
	homes := make([][]int, o.Nodes)
	shared := 0
	for k, node := range o.Truth() {
		if slices.Contains(homes[node], k) {
			t.Fatalf("node %d is listed twice in %d", node, k)
		}
		homes[node] = append(homes[node], k)
		if len(homes[node]) == 2 {
			shared++
		}
	}
	links, stray := 0.0, 0.0
	for a, b := range o.Edges() {
		links++
		if !slices.ContainsFunc(homes[a], func(k int) bool { return slices.Contains(homes[b], k) }) {
			stray++
		}
	}
	if links != 50_000 || math.Abs(stray/links-0.195) > 0.01 || shared < 1490 || shared > 1500 {
		t.Errorf("%v links, %v of them stray, and %d shared nodes", links, stray, shared)
	}
}

func TestOverlapRefusesMoreCommunitiesThanFit(t *testing.T) {
	for k, fits := range map[int]bool{20: true, 21: false, math.MaxInt / 4: false} {
		if err := (Overlap{Nodes: 104, K: k, Degree: 4}).Check(); (err == nil) != fits {
			t.Errorf("K = %d: got %v", k, err)
		}
	}
}

func TestNestedLinksAndNamesFollowBothLevels(t *testing.T) {
	n := Nested{Overlap: Overlap{Nodes: 5000, K: 50, Degree: 20, Noise: 0.1, Seed: 2}, Parents: 7, Near: 0.3}
	home := make([]int, n.Nodes)
	for k, node := range n.Truth() {
		home[node] = k
	}
	var near, far float64
	for a, b := range n.Edges() {
		if n.Parent(home[a]) != n.Parent(home[b]) {
			far++
		} else if home[a] != home[b] {
			near++
		}
	}
	// A seventh of either kind lands nearer by chance.
	if math.Abs(far/50_000-0.1*6/7) > 0.01 || math.Abs(near/50_000-(0.3+0.1/7)*6/7) > 0.01 {
		t.Errorf("%v links are near and %v far", near, far)
	}
	var table bytes.Buffer
	Check(t, WriteNames(t.Context(), &table, n, InOrder, 1))
	names := map[string]bool{}
	places := map[[2]string]int{}
	for _, row := range Must(csv.NewReader(&table).ReadAll())[1:] {
		names[row[1]] = true
		if row[3] == town(n.Parent(home[Must(strconv.Atoi(row[0]))])) {
			places[[2]string{row[2], row[3]}]++
		}
	}
	if atHome := sum(maps.Values(places)); len(names) < 4990 || len(places) != n.K || atHome < 4500 || atHome > 4650 {
		t.Errorf("there are %d names and %d clubs, and %d nodes have their town", len(names), len(places), atHome)
	}
}

func sum(counts iter.Seq[int]) (total int) {
	for n := range counts {
		total += n
	}
	return total
}
