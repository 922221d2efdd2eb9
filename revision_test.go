package kithdb

// These tests are about refreshes that compute and store only what has changed.

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	. "github.com/kithdb/kithdb/internal/testkit"
)

// padded returns a store with nodes without links beside some edges, so that a change of a few hundred rows is small.
// Their ids sort last.
func padded(t *testing.T, edges []Edge, o IngestOptions) *DB {
	return storeOfEdges(t, withUnlinked(edges, 50_000), o)
}

func withUnlinked(edges []Edge, nodes int) []Edge {
	for i := range nodes {
		edges = append(edges, Edge{From: "~" + strconv.Itoa(i)})
	}
	return edges
}

func unpadded(t *testing.T, fit *Fit) (ids []string) {
	for id, err := range fit.Graph().IDs("") {
		Check(t, err)
		if strings.HasPrefix(id, "~") {
			break
		}
		ids = append(ids, id)
	}
	return ids
}

// checkRevision holds every level to brute force, and to its own links.
func checkRevision(t *testing.T, whole *Fit) {
	t.Helper()
	ids := unpadded(t, whole)
	o := oracleOf(t, whole, ids)
	for level := range whole.Info().Levels {
		fit := Must(whole.Level(level))
		if level > 0 {
			o.lift(Must(whole.Level(level - 1)))
		}
		o.checkNodes(t, fit)
		o.checkCommunities(t, fit)
		checkLevel(t, fit, ids)
	}
}

// randomBatch makes a few changes of every kind. New ids fall between the others.
func randomBatch(t *testing.T, r *rand.Rand, fit *Fit, weighted bool) (b Batch) {
	ids := unpadded(t, fit)
	anyone := func() string { return ids[r.IntN(len(ids))] }
	link := func(from, to string) {
		b.Add = append(b.Add, Edge{From: from, To: to})
		if weighted {
			b.Add[len(b.Add)-1].Weight = float64(1 + r.IntN(4))
		}
	}
	for range 1 + r.IntN(3) {
		id := anyone()
		around := collect(t, fit.Graph().Neighbors(id, Both))
		switch fresh := strconv.Itoa(400 + r.IntN(2000)); r.IntN(7) {
		case 0:
			b.RemoveNodes = append(b.RemoveNodes, id)
		case 1:
			for _, n := range around[:r.IntN(len(around)+1)] {
				b.Remove = append(b.Remove, Edge{From: id, To: n.ID}, Edge{From: n.ID, To: id})
			}
		case 2:
			for _, n := range around[:min(len(around), 1+r.IntN(6))] {
				link(fresh, n.ID)
			}
		case 3:
			other := anyone()
			for _, n := range around {
				link(other, n.ID)
			}
		case 4:
			for _, e := range cliqueEdges(fresh+"-", 2+r.IntN(4)) {
				link(e.From, e.To)
			}
			link(fresh+"-0", []string{id, fresh + "-1"}[r.IntN(2)])
		default:
			link(id, anyone())
		}
	}
	return b
}

func TestRevisionsEqualBruteForceOnEveryLevel(t *testing.T) {
	t.Parallel()
	var sparse []Edge
	for i, e := range nested(false) {
		if i%5 == 0 {
			sparse = append(sparse, e)
		}
	}
	for name, c := range map[string]struct {
		edges              []Edge
		weighted, directed bool
		FitOptions
	}{
		"amp":                 {edges: nested(false)},
		"sparse":              {edges: sparse, FitOptions: FitOptions{Model: "ahdpr"}},
		"weights, directions": {nested(true), true, true, FitOptions{Threshold: 0.05}},
		"a remainder":         {edges: nested(false), FitOptions: FitOptions{K: 4, Model: "ammsb"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := padded(t, c.edges, IngestOptions{Directed: c.directed})
			c.Name = "live"
			fit := fitted(t, db, c.FitOptions)
			r := rand.New(rand.NewPCG(1, uint64(len(name))))
			rounds, revised := Depth(3, 20), 0
			for round := 0; round < rounds && !t.Failed(); round++ {
				Must(db.Apply(ctx, randomBatch(t, r, fit, c.weighted)))
				Check(t, fit.Close())
				fit = fitted(t, db, FitOptions{From: "live", Name: "live", Replace: true, Threshold: c.Threshold})
				if fit.Info().Revised {
					revised++
				}
				checkRevision(t, fit)
			}
			if 2*revised < rounds {
				t.Errorf("only %d of %d refreshes were revisions", revised, rounds)
			}
		})
	}
}

func TestARevisionSharesTheTablesAndOutlivesTheirFit(t *testing.T) {
	t.Parallel()
	db := padded(t, nested(false), IngestOptions{})
	first := fitted(t, db, FitOptions{})
	Must(db.Apply(ctx, Batch{Add: []Edge{{From: "500", To: "1"}, {From: "500", To: "2"}}}))
	second := fitted(t, db, FitOptions{From: "amp-1"})
	table := func(fit *Fit, number int) os.FileInfo {
		return Must(os.Stat(filepath.Join(db.Dir(), "artefacts", fit.stored.Entry.Dir, fmt.Sprintf("%06d.sst", number))))
	}
	if !os.SameFile(table(first, 1), table(second, 1)) || table(second, 2).Size() > table(first, 1).Size()/20 {
		t.Errorf("the revision takes %d bytes of its own, beside %d", table(second, 2).Size(), table(first, 1).Size())
	}
	want := exported(t, second, "jsonl")
	Check(t, first.Close())
	Check(t, db.Drop("amp-1"))
	Must(db.Compact(ctx, nil))
	if exported(t, Must(openAt(t, copyStore(t, db.Dir()), 1<<30, 1).OpenFit("")), "jsonl") != want {
		t.Error("it answers differently without the first fit")
	}
	checkRankingsByShares(t, second, 3)
	if !slices.Equal(Must(second.Node("500")).Path, Must(second.Node("1")).Path) {
		t.Error("the new node is not with its neighbours")
	}
}

func TestARevisionHasTheSameBytesOnRanks(t *testing.T) {
	t.Parallel()
	db := padded(t, nested(false), IngestOptions{})
	fit := fitted(t, db, FitOptions{})
	Must(db.Apply(ctx, randomBatch(t, rand.New(rand.NewPCG(2, 2)), fit, false)))
	want := fitted(t, db, FitOptions{From: "amp-1"})
	if got, err := newCluster(t, db.Dir(), db.Dir()).fit(FitOptions{From: "amp-1"}, nil); err != nil || digest(got) != digest(want) || !got.Info().Revised {
		t.Errorf("the bytes differ, or it is no revision (%v)", err)
	}
}
