package kithdb

import (
	"bytes"
	"context"
	"iter"
	"os"
	"path/filepath"
	"testing"

	"github.com/kithdb/kithdb/algos/generate"
	. "github.com/kithdb/kithdb/internal/testkit"
)

var ctx = context.Background()

// openAt opens a store with a budget of so many bytes beyond the reserve, which may be far below what Open accepts.
// When the test ends it checks the store, and that no job has kept any memory.
func openAt(t testing.TB, dir string, budget int64, threads int) *DB {
	db := Must(open(dir, budget, threads))
	free := db.budget.Free()
	t.Cleanup(func() {
		if _, err := db.Info(); err == nil {
			if _, err := db.Check(ctx, nil); err != nil {
				t.Error(err)
			}
		}
		Check(t, db.Close())
		if db.budget.Free() != free {
			t.Errorf("%d bytes of the budget are still held", free-db.budget.Free())
		}
	})
	return db
}

func newDB(t testing.TB) *DB { return openAt(t, filepath.Join(t.TempDir(), "store"), 1<<30, 2) }

func writeFile(t testing.TB, name string, content []byte) string {
	path := filepath.Join(t.TempDir(), name)
	Check(t, os.WriteFile(path, content, 0o666))
	return path
}

// files writes a generated graph and its truth.
func files(t testing.TB, g generate.Graph, id generate.Namer) (edges, truth string) {
	var e, c bytes.Buffer
	Must(generate.WriteEdges(ctx, &e, g, id))
	Check(t, generate.WriteTruth(&c, g, id))
	return writeFile(t, "edges.txt", e.Bytes()), writeFile(t, "truth.txt", c.Bytes())
}

func ingested(t testing.TB, path string, o IngestOptions) *DB {
	db := newDB(t)
	_, err := db.IngestFile(ctx, path, o)
	Check(t, err)
	return db
}

func planted(t testing.TB, g generate.Graph, o IngestOptions) (db *DB, truth string) {
	edges, truth := files(t, g, generate.Scattered(1))
	return ingested(t, edges, o), truth
}

func fitted(t testing.TB, db *DB, o FitOptions) *Fit {
	t.Helper()
	fit, err := db.Fit(ctx, o)
	Check(t, err)
	return fit
}

func exported(t testing.TB, fit *Fit, format string) string {
	t.Helper()
	var out bytes.Buffer
	_, err := fit.Export(ctx, &out, ExportOptions{Format: format})
	Check(t, err)
	return out.String()
}

// digest identifies every stored byte of a fit.
func digest(fit *Fit) string { return fit.stored.Entry.Digest }

func collect[T any](t testing.TB, items iter.Seq2[T, error]) (all []T) {
	t.Helper()
	for item, err := range items {
		Check(t, err)
		all = append(all, item)
	}
	return all
}

func copyStore(t testing.TB, from string) string {
	dir := filepath.Join(t.TempDir(), "copy")
	Check(t, os.CopyFS(dir, os.DirFS(from)))
	return dir
}

// name describes the model of some options.
func (o *FitOptions) name() string {
	return o.Model + map[bool]string{true: " published"}[o.Published] + map[bool]string{true: " " + o.Sampler + o.Link}[o.Sampler+o.Link != ""]
}
