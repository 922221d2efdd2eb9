package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cayleygraph/cayley/graph"
	"github.com/cayleygraph/cayley/writer"
	"github.com/cayleygraph/quad"

	"github.com/kithdb/kithdb"
	. "github.com/kithdb/kithdb/internal/testkit"
	"github.com/kithdb/kithdb/query/cayley"
)

func sample(t *testing.T) (dir string, fit *kithdb.Fit) {
	db := Must(kithdb.Open(t.TempDir(), kithdb.Options{}))
	t.Cleanup(func() { Check(t, db.Close()) })
	Must(db.IngestFile(t.Context(), Root()+"/examples/sample.txt", kithdb.IngestOptions{}))
	Must(db.IngestReader(t.Context(), "odd ids", strings.NewReader("kithdb:link 7\nkithdb:community/0 7"), kithdb.IngestOptions{Append: true}))
	return db.Dir(), Must(db.Fit(t.Context(), kithdb.FitOptions{}))
}

func expect(t *testing.T, dir string, options graph.Options, query string, want []string) {
	t.Helper()
	var out bytes.Buffer
	Check(t, run(t.Context(), &out, dir, options, query))
	got := strings.Fields(out.String())
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Errorf("%s gives %v, want %v", query, got, want)
	}
}

func line(id string) string { return fmt.Sprintf(`{"id":"%s"}`, cayley.Node(id)) }

func TestGizmoAgreesWithTheGoAPI(t *testing.T) {
	dir, fit := sample(t)
	for _, id := range []string{"7", "123", "400", "kithdb:link"} {
		var want []string
		for n, err := range fit.Graph().Neighbors(id, kithdb.Both) {
			Check(t, err)
			if Must(fit.Node(n.ID)).Memberships[0].Community == Must(fit.Node(id)).Memberships[0].Community {
				want = append(want, line(n.ID))
			}
		}
		if len(want) == 0 {
			t.Fatalf("node %s has no such neighbour", id)
		}
		expect(t, dir, nil, fmt.Sprintf(`var v = g.V("%s"); v.out("<kithdb:link>").and(v.out("<kithdb:strongest>").in("<kithdb:strongest>")).all()`, cayley.Node(id)), want)
	}
	for level := range fit.Info().Levels {
		var members []string
		for m, err := range Must(fit.Level(level)).Members(1) {
			Check(t, err)
			members = append(members, line(m.ID))
		}
		expect(t, dir, graph.Options{"level": level}, `g.V().has("<kithdb:memberOf>", "<kithdb:community/1>").all()`, members)
	}
	if _, err := graph.NewQuadStore(cayley.Type, dir, graph.Options{"level": fit.Info().Levels}); !errors.Is(err, kithdb.ErrLevelNotFound) {
		t.Errorf("a level past the top gives %v", err)
	}
	expect(t, dir, nil, `g.emit(g.V().in("<kithdb:link>").count())`, []string{fmt.Sprint(2 * fit.Info().Edges)})
	expect(t, dir, nil, `g.V("<nobody>", "<kithdb:community/9999>").out().all()`, nil)
}

func TestEveryQuadIsListedAndNoneCanBeWritten(t *testing.T) {
	dir, _ := sample(t)
	quads := Must(graph.NewQuadStore(cayley.Type, dir, nil))
	defer quads.Close()
	if all := Must(quad.ReadAll(graph.NewQuadStoreReader(quads))); int64(len(all)) != Must(quads.Stats(t.Context(), true)).Quads.Value {
		t.Errorf("%d quads are listed", len(all))
	}
	if err := Must(writer.NewSingle(quads, graph.IgnoreOpts{})).AddQuad(quad.MakeIRI("a", "b", "c", "")); !errors.Is(err, cayley.ErrReadOnly) {
		t.Errorf("got %v", err)
	}
}

func TestNamesAreQuads(t *testing.T) {
	dir, _ := sample(t)
	db := Must(kithdb.Open(dir, kithdb.Options{}))
	defer db.Close()
	table := filepath.Join(t.TempDir(), "names.csv")
	Check(t, os.WriteFile(table, []byte("id,name\n7,Ash\n8,Bay\n9,Bay\n10,bay"), 0o666))
	Must(db.Annotate(t.Context(), table, kithdb.AnnotateOptions{}))
	expect(t, dir, nil, `g.V("<7>", "<11>").out("<kithdb:name>").all()`, []string{`{"id":"Ash"}`})
	expect(t, dir, nil, `g.V().has("<kithdb:name>", "Bay").all()`, []string{line("8"), line("9")})
	expect(t, dir, nil, `g.V().in("<kithdb:name>").all()`, []string{line("7"), line("8"), line("9"), line("10")})
	expect(t, dir, nil, `g.V("ash", "Cob").all()`, nil)
	expect(t, dir, nil, `g.V().filter(regex("^[Bb]ay$")).all()`, []string{`{"id":"Bay"}`, `{"id":"bay"}`})
}

func TestLaterLinksAddNoMembershipToAFit(t *testing.T) {
	dir, _ := sample(t)
	db := Must(kithdb.Open(dir, kithdb.Options{}))
	defer db.Close()
	Must(db.Apply(t.Context(), kithdb.Batch{Add: []kithdb.Edge{{From: "alone"}}}))
	Must(db.Fit(t.Context(), kithdb.FitOptions{}))
	Must(db.Apply(t.Context(), kithdb.Batch{Add: []kithdb.Edge{{From: "alone", To: "42"}}}))
	expect(t, dir, nil, `g.V("<alone>").all()`, []string{line("alone")})
	expect(t, dir, nil, `g.V("<alone>").out().all()`, nil)
}
