package kithdb

// These tests fit the shapes that cost the most memory: a hub with leaves, a path and a grid. Each is just large enough
// to take the ways of a large graph.

import (
	"fmt"
	"testing"

	"github.com/kithdb/kithdb/algos/generate"
	. "github.com/kithdb/kithdb/internal/testkit"
)

func TestLongAndLeafyGraphsFitInAFewBytesANode(t *testing.T) {
	t.Parallel()
	const side = 370
	const nodes = side * side
	var star, path, grid []byte
	for i := 1; i < nodes; i++ {
		star = fmt.Appendf(star, "0 %d\n", i)
		path = fmt.Appendf(path, "%d %d\n", i-1, i)
		if i%side > 0 {
			grid = fmt.Appendf(grid, "%d %d\n", i-1, i)
		}
		if i >= side {
			grid = fmt.Appendf(grid, "%d %d\n", i-side, i)
		}
	}
	for _, edges := range Cases(1, writeFile(t, "star", star), writeFile(t, "path", path), writeFile(t, "grid", grid)) {
		roomy := ingested(t, edges, IngestOptions{})
		for _, o := range Cases(1, FitOptions{}, FitOptions{Model: "ptm", Passes: 2}, FitOptions{Model: "vem", K: 2}) {
			fixed := int64(4 << 20)
			if o.Model != "" { // their updates have more scratch
				fixed += 2 << 20
			}
			tight := openAt(t, copyStore(t, roomy.Dir()), 12*nodes+fixed, 2)
			if digest(fitted(t, tight, o)) != digest(fitted(t, roomy, o)) {
				t.Errorf("%q on %s: the bytes differ", o.Model, edges)
			}
		}
	}
}

func TestTheCountsAroundAHubAreExact(t *testing.T) {
	Deep(t)
	t.Parallel()
	edges, _ := files(t, generate.Social{Nodes: 10_000, Regions: 4, Least: 3, Hub: 10_000}, generate.Scattered(1))
	checkAnswers(t, fitted(t, ingested(t, edges, IngestOptions{}), FitOptions{Threshold: 0.01})) // so the hub is a member of several
}
