package kithdb

// These tests fit the triangle and block models to small versions of the graphs that strain a budget.

import (
	"strconv"
	"testing"

	. "github.com/kithdb/kithdb/internal/testkit"
)

// hubLeaves is more than the engine keeps in one list, and more than a view keeps of its neighbours and motifs.
const hubLeaves = 20_000

func starLinks() (links []pair) {
	for leaf := range hubLeaves {
		links = append(links, pair{0, leaf + 1})
	}
	return links
}

// latticeLinks returns a grid, which is a path if its width is 1.
func latticeLinks(width, height int) (links []pair) {
	for node := range width * height {
		if node%width > 0 {
			links = append(links, pair{node - 1, node})
		}
		if node >= width {
			links = append(links, pair{node - width, node})
		}
	}
	return links
}

func TestTrianglesAndBlocksFitAStarAPathAndAGridInASmallBudget(t *testing.T) {
	t.Parallel()
	for name, links := range map[string][]pair{"star": starLinks(), "path": latticeLinks(1, 20_000), "grid": latticeLinks(100, 100)} {
		roomy := storeOf(t, links, IngestOptions{})
		tight := openAt(t, roomy.Dir(), 6<<20, 3)
		for _, o := range []FitOptions{{Model: "ptm", Passes: 2}, {Model: "vem", K: 2, RandomStart: testing.Short()}} {
			want, got := fitted(t, roomy, o), fitted(t, tight, o)
			if digest(got) != digest(want) {
				t.Errorf("%s on a %s: the bytes differ", o.Model, name)
			}
		}
	}
}

// The hub links to all leaves, and every third leaf links back. A fit reads only a sample of those links if they have
// directions, and reads them in parts if not.
func TestTheLinksBetweenBlocksAreExactAroundAHub(t *testing.T) {
	t.Parallel()
	links := starLinks()
	for leaf := 3; leaf <= hubLeaves; leaf += 3 {
		links = append(links, pair{leaf, 0})
	}
	for directed, want := range map[bool]int{false: hubLeaves, true: len(links)} {
		fit := fitted(t, storeOf(t, links, IngestOptions{Directed: directed}), FitOptions{Model: "vem", K: 3, Link: "poisson", RandomStart: true})
		level := Must(fit.Level(0))
		counts := map[[2]int]float64{}
		blockOf := func(node int) int { return Must(level.Node(strconv.Itoa(node))).Memberships[0].Community }
		for _, link := range links[:want] {
			from, to := blockOf(link[0]), blockOf(link[1])
			counts[[2]int{from, to}]++
			if !directed && from != to {
				counts[[2]int{to, from}]++
			}
		}
		blocks := collect(t, level.Blocks())
		for _, cell := range blocks {
			if want := counts[[2]int{cell.From, cell.To}]; cell.Links != want {
				t.Errorf("directed %v: %v links from block %d to %d, want %v", directed, cell.Links, cell.From, cell.To, want)
			}
		}
		if len(blocks) < 3 {
			t.Errorf("directed %v: the hub has no block of its own", directed)
		}
	}
}
