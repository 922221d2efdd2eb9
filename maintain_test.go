package kithdb

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/kithdb/kithdb/internal/disk"
	. "github.com/kithdb/kithdb/internal/testkit"
	"github.com/kithdb/kithdb/storage"
)

func TestANameIsNeverGivenTwice(t *testing.T) {
	db := openAt(t, copyStore(t, "testdata/format-1/store"), 1<<30, 1)
	if format := Must(db.Info()).Format; format != 1 {
		t.Errorf("an untouched store has format %d", format)
	}
	for _, names := range [][2]string{{"amp-1", "amp-2"}, {"amp-2", "amp-3"}} {
		Check(t, db.Drop(names[0]))
		Must(db.IngestFile(ctx, "examples/sample.txt", IngestOptions{Replace: true}))
		if got := fitted(t, db, FitOptions{Passes: 1}).Info().Name; got != names[1] {
			t.Errorf("after %s was dropped, the next fit is %s", names[0], got)
		}
	}
	if format := Must(db.Info()).Format; format != 2 {
		t.Errorf("a store that was written to has format %d", format)
	}
}

// Earlier versions listed a second graph with the same bytes, and left the fits on the first.
func TestADropOnAFullDiskKeepsTheGraphOfAFit(t *testing.T) {
	db := ingested(t, "examples/sample.txt", IngestOptions{})
	for range 2 {
		Check(t, fitted(t, db, FitOptions{Passes: 1}).Close())
	}
	w := Must(db.store.Write(ctx, "test", false))
	twin := w.Manifest().Artefacts[0]
	twin.Dir = "000009-graph"
	Check(t, os.CopyFS(filepath.Join(w.ScratchDir(), twin.Dir), os.DirFS(filepath.Join(w.ScratchDir(), "000001-graph"))))
	Check(t, w.Publish(func(m *storage.Manifest) { m.Artefacts = append(m.Artefacts, twin) }))
	w.Close()
	restore := disk.Inject(func(op string) error { return map[bool]error{true: syscall.ENOSPC}[op == "create"] })
	err := db.Drop("amp-1")
	restore()
	Check(t, err)
	checkAnswers(t, Must(db.OpenFit("amp-2")))
}

func TestDropWorksOnAFullDisk(t *testing.T) {
	db := openAt(t, copyStore(t, "testdata/format-1/store"), 1<<30, 1)
	entries := func() int { return len(Must(filepath.Glob(filepath.Join(db.Dir(), "artefacts", "*")))) }
	isGone := func(dir string) bool {
		_, err := os.Stat(filepath.Join(db.Dir(), "artefacts", dir))
		return errors.Is(err, os.ErrNotExist)
	}
	vem := Must(db.OpenFit("vem-1"))
	// The disk stays full, as when another program takes whatever is freed.
	restore := disk.Inject(func(op string) error {
		if op == "create" || op == "write" {
			return syscall.ENOSPC
		}
		return nil
	})
	defer restore()
	Check(t, db.Drop("amp-1"))
	Check(t, db.Drop("vem-1"))
	restore()
	if !isGone("000002-fit") || !isGone("000001-graph") {
		t.Error("the fit and the graph that only it used still take space")
	}
	if asInFormat1(t, vem) != string(Must(os.ReadFile("testdata/format-1/vem-1.jsonl"))) {
		t.Error("a dropped fit that is still open answers differently")
	}
	Check(t, vem.Close())
	if fits := Must(openAt(t, db.Dir(), 1<<30, 1).Fits()); len(fits) != 1 || fits[0].Name != "ptm-1" {
		t.Errorf("another reader sees %v", fits)
	}
	Must(db.Check(ctx, nil))
	if name := fitted(t, db, FitOptions{Passes: 1}).Info().Name; name != "amp-2" || entries() != 4 {
		t.Errorf("with room again, the next fit is %s and the store has %d entries", name, entries())
	}
}
