package kithdb

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/kithdb/kithdb/index"
	. "github.com/kithdb/kithdb/internal/testkit"
	"github.com/kithdb/kithdb/storage"
)

func textFile(t *testing.T, content string) string { return writeFile(t, "edges.csv", []byte(content)) }

// textPipe returns a name from which content can be read once.
func textPipe(t *testing.T, content string) string {
	r, w, err := os.Pipe()
	Check(t, err)
	t.Cleanup(func() { _ = r.Close() })
	Must(w.WriteString(content))
	Check(t, w.Close())
	return fmt.Sprintf("/dev/fd/%d", r.Fd())
}

func addEdges(db *DB, o IngestOptions, edges ...Edge) error {
	_, err := db.IngestEdges(ctx, func(yield func(Edge, error) bool) {
		for _, e := range edges {
			if !yield(e, nil) {
				return
			}
		}
	}, o)
	return err
}

func neighborsOf(t *testing.T, db *DB, id string) string {
	g := Must(db.OpenGraph())
	defer g.Close()
	var links []string
	for _, n := range collect(t, g.Neighbors(id, Both)) {
		links = append(links, fmt.Sprintf("{%s %v}", n.ID, n.Weight))
	}
	return fmt.Sprint(links)
}

func TestDiscoverResumesWithoutIngestingTwice(t *testing.T) {
	t.Parallel()
	const first, more = "source,target,weight\na,b,1\nb,c,1\n", "source,target,weight\nc,d,5\n"
	for kind, input := range map[string]func(*testing.T, string) string{"file": textFile, "pipe": textPipe} {
		db := newDB(t)
		interrupt := func(content string, o IngestOptions) {
			cancellable, cancel := context.WithCancel(ctx)
			defer cancel()
			_, _, err := db.Discover(cancellable, input(t, content), o, FitOptions{Progress: func(Progress) { cancel() }})
			if !errors.Is(err, context.Canceled) {
				t.Fatalf("%s: got %v", kind, err)
			}
		}
		finish := func(content string, o IngestOptions, reused bool, want string) {
			t.Helper()
			report, _, err := db.Discover(ctx, input(t, content), o, FitOptions{})
			Check(t, err)
			if got := neighborsOf(t, db, "c"); got != want || report.Reused != reused {
				t.Errorf("%s: c has %s, want %s; reused is %v", kind, got, want, report.Reused)
			}
		}
		appending := IngestOptions{Append: true}
		interrupt(first, IngestOptions{})
		finish(first, IngestOptions{}, true, "[{b 1}]")
		interrupt(more, appending)
		interrupt(more, appending)
		// Other work in between does not make the store forget.
		fitted(t, db, FitOptions{})
		Check(t, addEdges(db, appending, Edge{From: "a", To: "e"}))
		finish(more, appending, true, "[{b 1} {d 5}]")
		// After a run that has finished, the same call is a new append.
		finish(more, appending, false, "[{b 1} {d 10}]")
	}
}

// The value is what the first version of kithdb stored for this file.
func TestFingerprintsStayAsStoresHaveThem(t *testing.T) {
	t.Parallel()
	db := ingested(t, textFile(t, "a b\nb c\n"), IngestOptions{Directed: true})
	g := Must(read(db, db.openGraph))
	defer g.Close()
	if g.Source != "483110bca64380c9f5a28e85abee5735dd0e6853df4531a1202b52a023babde5" {
		t.Errorf("got %s", g.Source)
	}
}

// forgetSides takes from the manifest what format 1 did not record.
func forgetSides(t *testing.T, db *DB) {
	g := Must(read(db, db.openGraph))
	defer g.Close()
	g.Bipartite = nil
	w := Must(db.store.Write(t.Context(), "test", false))
	defer w.Close()
	Check(t, w.Publish(func(m *storage.Manifest) { Check(t, m.Artefacts[0].Describe(index.Kind, "", g.Info)) }))
}

func TestAppendingKeepsTheKindsOfNode(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		stored    string
		bipartite bool
		appended  Edge
		want      string
	}{
		"plain ids":                {"a,c\nb,c", true, Edge{From: "c", To: "a"}, "left:a left:b left:c right:a right:c"},
		"stored ids":               {"a,c\nb,c", true, Edge{From: "right:d", To: "left:a"}, "left:a left:b right:c right:d"},
		"ids that have prefixes":   {"left:a,c", true, Edge{From: "left:a", To: "d"}, "left:left:a right:c right:d"},
		"one kind":                 {"a,c\nb,s", false, Edge{From: "c", To: "d"}, "a b c d s"},
		"one kind, named like two": {"left:a,left:b\nleft:a,right:c", false, Edge{From: "c", To: "d"}, "c d left:a left:b right:c"},
	} {
		for _, how := range []string{"file", "edges", "format 1"} {
			db := ingested(t, textFile(t, "source,target\n"+c.stored), IngestOptions{Bipartite: c.bipartite})
			if how == "format 1" {
				forgetSides(t, db)
			}
			if how == "edges" {
				Check(t, addEdges(db, IngestOptions{Append: true}, c.appended))
			} else {
				Must(db.IngestFile(ctx, textFile(t, "source,target\n"+c.appended.From+","+c.appended.To), IngestOptions{Append: true}))
			}
			if got := strings.Join(collect(t, Must(db.OpenGraph()).IDs("")), " "); got != c.want {
				t.Errorf("%s, %s: the ids are %s, want %s", name, how, got, c.want)
			}
			err := addEdges(db, IngestOptions{Append: true, Bipartite: true}, Edge{From: "x", To: "y"})
			if errors.Is(err, ErrOption) == c.bipartite {
				t.Errorf("%s, %s: appending two kinds gives %v", name, how, err)
			}
		}
	}
	db := ingested(t, textFile(t, "a,c\nb,c"), IngestOptions{Bipartite: true})
	if err := addEdges(db, IngestOptions{Append: true}, Edge{From: "left:a", To: "left:b"}); !errors.Is(err, ErrInput) {
		t.Errorf("a link within one kind gives %v", err)
	}
	if err := addEdges(db, IngestOptions{Append: true, OneKind: true}, Edge{From: "a", To: "b"}); !errors.Is(err, ErrOption) {
		t.Errorf("appending one kind gives %v", err)
	}
}

func TestAnEmptyFileCanBeAppendedToAWeightedGraph(t *testing.T) {
	t.Parallel()
	db := newDB(t)
	Check(t, addEdges(db, IngestOptions{}, Edge{From: "a", To: "b", Weight: 5}))
	files := []string{writeFile(t, "empty", nil), writeFile(t, "more", []byte("source,target,weight\na,b,2\n")), writeFile(t, "empty", nil)}
	Must(db.IngestFiles(ctx, files, IngestOptions{Append: true}))
	if got := neighborsOf(t, db, "a"); got != "[{b 7}]" {
		t.Errorf("a has %s", got)
	}
}

func TestAHostsWeightsDoNotDependOnItsBatches(t *testing.T) {
	t.Parallel()
	edges := []Edge{{From: "a", To: "b", Weight: 5}, {From: "b", To: "a", Weight: 5}, {From: "x", To: "y", Weight: 1}}
	for size := 1; size <= len(edges); size++ {
		db := newDB(t)
		for batch := range slices.Chunk(edges, size) {
			Check(t, addEdges(db, IngestOptions{Append: true}, batch...))
		}
		if got := neighborsOf(t, db, "a"); got != "[{b 10}]" {
			t.Errorf("in batches of %d, a has %s", size, got)
		}
	}
}
