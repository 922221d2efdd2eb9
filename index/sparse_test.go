package index

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSingleListsEqualThoseOfWholePages(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var rows []testRow
	for node := range 70_000 { // a path gives runs, the hub gives bitsets, and the random links give arrays
		rows = append(rows, testRow{fmt.Sprint(node), fmt.Sprint(node + 1), 2})
		if node%3 == 0 {
			rows = append(rows, testRow{"17", fmt.Sprint(node), 1})
		}
		if node > 60_000 {
			rows = append(rows, testRow{fmt.Sprint(node), fmt.Sprint(r.IntN(70_000)), 1})
		}
	}
	g, _ := build(t, 1<<30, true, true, rows)
	whole, sparse := g.Out(), g.Sparse().Out()
	for node := range g.Nodes {
		want, wantWeights, err := whole.List(node)
		got, weights, sparseErr := sparse.List(node)
		if err != nil || sparseErr != nil || !slices.Equal(got, want) || !slices.Equal(weights, wantWeights) {
			t.Fatalf("node %d has %v (%v), and in a whole page %v (%v)", node, got, sparseErr, want, err)
		}
	}
}
