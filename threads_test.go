package kithdb

// These tests hold the sparse forms to the engine's promise that threads cannot change a result. CI also runs them
// under the race detector.

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/kithdb/kithdb/algos"
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/generate"
	"github.com/kithdb/kithdb/algos/model"
	. "github.com/kithdb/kithdb/internal/testkit"
)

// sharesAWave reports whether the engine gives part of a wave over a store's graph to a second thread. It leaves a
// small graph to one. The first thread waits for the second, so the answer does not depend on the machine's load.
func sharesAWave(t *testing.T, db *DB, patience time.Duration) bool {
	stored := Must(read(db, db.openGraph))
	defer stored.Close()
	e := engine.New(Space(t, 1<<30, db.threads), 1, nil)
	g := Must(model.NewLinks(e, stored, 0, false).Undirected())
	var workers atomic.Int32
	second := make(chan struct{})
	Check(t, e.Tally(g, engine.Needs{}, func(engine.Sums) func(*engine.Span) {
		switch workers.Add(1) {
		case 1:
			select {
			case <-second:
			case <-time.After(patience):
			}
		case 2:
			close(second)
		}
		return func(*engine.Span) {}
	}, func(engine.Sums) {}))
	return workers.Load() > 1
}

func TestASmallGraphWakesNoSecondThread(t *testing.T) {
	t.Parallel()
	db, _ := planted(t, generate.Blocks{Nodes: 240, K: 4, Within: 0.3, Between: 0.01}, IngestOptions{})
	if sharesAWave(t, db, 100*time.Millisecond) {
		t.Error("two threads shared a wave of a few hundred links")
	}
}

func TestThreadsChangeNoByte(t *testing.T) {
	t.Parallel()
	// The noise keeps many rows mixed and moving, so that a node's result depends on what it has read.
	edges, _ := files(t, generate.Overlap{Nodes: 4000, K: 6, Degree: 26, Noise: 0.5, Shared: 0.3, Memberships: 2}, generate.Scattered(1))
	one := openAt(t, t.TempDir(), 1<<30, 1)
	Must(one.IngestFile(ctx, edges, IngestOptions{}))
	several := openAt(t, copyStore(t, one.Dir()), 1<<30, 4)
	if !sharesAWave(t, several, time.Minute) {
		t.Fatal("the graph is too small to wake a second thread")
	}
	for _, o := range forms() {
		if o.Published {
			continue
		}
		o.K = 6
		o.Passes = 4
		switch m := Must(o.options().Resolve(false)); m.Family {
		case algos.Triangles:
			o.Delta = 4
		case algos.Blocks:
			o.RandomStart = testing.Short() // the search would take hundreds of passes
		}
		t.Run(o.name(), func(t *testing.T) {
			if digest(fitted(t, several, o)) != digest(fitted(t, one, o)) {
				t.Error("the bytes differ on four threads")
			}
		})
	}
}
