package kithdb

// These tests run writers side by side.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	. "github.com/kithdb/kithdb/internal/testkit"
)

// once returns a Progress callback that calls f at the first report of a pass.
func once(f func()) func(Progress) {
	f = sync.OnceFunc(f)
	return func(p Progress) {
		if p.Unit == "links" {
			f()
		}
	}
}

// leftovers counts the folders that the manifest does not list.
func leftovers(db *DB) int {
	return len(Must(os.ReadDir(filepath.Join(db.Dir(), "artefacts")))) - len(Must(db.store.Manifest()).Artefacts)
}

func TestAFitKeepsItsSnapshotWhileOthersWrite(t *testing.T) {
	t.Parallel()
	for _, model := range []string{"amp", "ptm"} {
		o := FitOptions{Model: model, Passes: 3, CheckpointEvery: 1}
		want := digest(fitted(t, ingested(t, "examples/sample.txt", IngestOptions{}), o))
		db := ingested(t, "examples/sample.txt", IngestOptions{})
		other := openAt(t, db.Dir(), 1<<30, 1)
		other.store.Patience = 0
		during := o
		during.Progress = once(func() {
			Check(t, fitted(t, other, o).Close()) // the same fit, which wants the same name and checkpoint
			Check(t, other.Drop(model+"-1"))
			Check(t, addEdges(db, IngestOptions{Append: true}, Edge{From: "1", To: "new"}))
			Check(t, addEdges(other, IngestOptions{Replace: true}, Edge{From: "a", To: "b"}))
		})
		fit := fitted(t, db, during)
		if info := fit.Info(); digest(fit) != want || !info.Older || info.Name != model+"-2" {
			t.Errorf("the fit differs from an undisturbed one, or is described as %+v", info)
		}
		Check(t, fit.Close())
		checkAnswers(t, Must(other.OpenFit("")))
		if info := Must(db.Info()); info.Edges != 1 || len(info.Motifs) > 0 || info.Checkpoints > 0 || leftovers(db) > 0 {
			t.Errorf("%s: the store has %d leftovers and %+v", model, leftovers(db), info)
		}
	}
}

func TestAFitDoesNotTakeANameThatWasGivenMeanwhile(t *testing.T) {
	t.Parallel()
	db := ingested(t, "examples/sample.txt", IngestOptions{})
	_, err := db.Fit(ctx, FitOptions{Name: "mine", Progress: once(func() { fitted(t, db, FitOptions{Name: "mine", Seed: 2}) })})
	if !errors.Is(err, ErrExists) || Must(db.OpenFit("mine")).Info().Seed != 2 || leftovers(db) > 0 {
		t.Errorf("got %v, with %d leftovers", err, leftovers(db))
	}
}

func TestWritersTakeTurns(t *testing.T) {
	t.Parallel()
	const writers, each = 6, 3
	first := newDB(t)
	dbs := []*DB{first, openAt(t, first.Dir(), 1<<30, 1)}
	var group sync.WaitGroup
	for i := range writers {
		group.Go(func() {
			for j := range each {
				if err := addEdges(dbs[i%2], IngestOptions{Append: true}, Edge{From: "hub", To: fmt.Sprint(i, "/", j)}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	if edges := Must(first.Info()).Edges; edges != writers*each {
		t.Errorf("the graph has %d edges", edges)
	}
}

func TestAWaitForTheLockEnds(t *testing.T) {
	t.Parallel()
	db := ingested(t, "examples/sample.txt", IngestOptions{})
	other := openAt(t, db.Dir(), 1<<30, 1)
	w := Must(db.store.Write(ctx, "test", false))
	defer w.Close()
	for _, waiting := range []*DB{db, other} {
		short, cancel := context.WithTimeout(ctx, 5*time.Millisecond)
		defer cancel()
		if _, err := waiting.Fit(short, FitOptions{}); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("past its deadline, a fit gets %v", err)
		}
	}
	other.store.Patience = 0
	if err := other.Drop("any"); !errors.Is(err, ErrLocked) {
		t.Errorf("past its patience, a drop gets %v", err)
	}
}
