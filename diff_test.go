package kithdb

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	. "github.com/kithdb/kithdb/internal/testkit"
)

// cliquesOf makes a fit of a graph in which each line of ids is a clique.
func cliquesOf(t *testing.T, lines ...string) *Fit {
	var edges []Edge
	for _, line := range lines {
		ids := strings.Fields(line)
		for i, id := range ids {
			edges = append(edges, linksOf(id, ids[:i]...)...)
		}
	}
	db := newDB(t)
	Check(t, addEdges(db, IngestOptions{}, edges...))
	return Must(fitted(t, db, FitOptions{}).Level(0))
}

func idRange(prefix string, from, to int) (ids string) {
	for i := from; i < to; i++ {
		ids += fmt.Sprint(prefix, i, " ")
	}
	return ids
}

func TestADiffNamesWhatHappened(t *testing.T) {
	t.Parallel()
	a := cliquesOf(t, idRange("s", 0, 20), idRange("m", 0, 11), idRange("m", 11, 18), idRange("d", 0, 9), idRange("k", 0, 10), idRange("l", 0, 10))
	b := cliquesOf(t, idRange("s", 0, 12), idRange("s", 12, 20), idRange("m", 0, 18), idRange("b", 0, 6), idRange("k", 1, 10), idRange("l", 0, 10)+"k0")
	in := func(fit *Fit, ids ...string) []int {
		communities := []int{}
		for _, id := range ids {
			communities = append(communities, Must(fit.Node(id)).Path[0])
		}
		slices.Sort(communities)
		return communities
	}
	want := []Event{
		{Kind: "split", From: in(a, "s0"), To: in(b, "s0", "s19"), Nodes: 20},
		{Kind: "merged", From: in(a, "m0", "m17"), To: in(b, "m0"), Nodes: 18},
		{Kind: "died", From: in(a, "d0"), To: in(b), Nodes: 9},
		{Kind: "born", From: in(a), To: in(b, "b0"), Nodes: 6},
	}
	d := Must(a.Diff(ctx, b, 10))
	if fmt.Sprint(d.Events) != fmt.Sprint(want) || d.Nodes != 58 || d.Moved != 8+7+1 || d.Arrived != 6 || d.Left != 9 {
		t.Errorf("got %+v, want the events %v", d, want)
	}
	if d := Must(b.Diff(ctx, a, 1)); [4]int{d.Born, d.Died, d.Split, d.Merged} != [4]int{1, 1, 1, 1} || len(d.Events) != 1 || d.Events[0].Kind != "merged" {
		t.Errorf("backwards, got %+v", d)
	}
	if moves := collect(t, a.Moves(ctx, b)); len(moves) != 16 || moves[0] != (Move{ID: "k0", From: in(a, "k0")[0], To: in(b, "l0")[0]}) {
		t.Errorf("the moves are %v", moves)
	}
	if d := Must(a.Diff(ctx, cliquesOf(t, idRange("x", 0, 5)), 1)); d.ARI != nil || d.Died != 6 {
		t.Errorf("without a common node, got %+v", d)
	}
}

func TestADiffAgreesWithCountingEveryPair(t *testing.T) {
	t.Parallel()
	db := ingested(t, "examples/sample.txt", IngestOptions{})
	a := fitted(t, db, FitOptions{Model: "vem", K: 5})
	Must(db.Apply(ctx, Batch{RemoveNodes: []string{"3", "30", "300"}, Add: clique("new", 9)}))
	fit := fitted(t, db, FitOptions{})
	for level := range fit.Info().Levels {
		b := Must(fit.Level(level))
		var labels [][2]int
		for _, id := range collect(t, a.Graph().IDs("")) {
			if node, err := b.Node(id); err == nil {
				labels = append(labels, [2]int{Must(a.Node(id)).Memberships[0].Community, node.Memberships[0].Community})
			}
		}
		var pairs, inA, inB, inBoth float64
		for i, x := range labels {
			for _, y := range labels[:i] {
				together := map[bool]float64{true: 1}
				pairs++
				inA += together[x[0] == y[0]]
				inB += together[x[1] == y[1]]
				inBoth += together[x == y]
			}
		}
		want := (inBoth - inA*inB/pairs) / ((inA+inB)/2 - inA*inB/pairs)
		if d := Must(a.Diff(ctx, b, 1)); math.Abs(*d.ARI-want) > 1e-9 || d.Nodes != 597 || d.Arrived != 9 || d.Left != 3 || d.LevelB != level {
			t.Errorf("level %d: got ARI %v in %+v, want %v", level, *d.ARI, d, want)
		}
	}
}
