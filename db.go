// Package kithdb is an embedded graph database that finds the communities and block structure of graphs larger
// than memory.
//
// [Open] a store, build its graph with [DB.IngestFile], fit a model with [DB.Fit], and ask for memberships with
// [Fit.Node]. Zero options are good defaults. Lists are iterators of a value and an error, which comes last if at all.
//
// Any number of goroutines and processes read a store while it changes. Changes take turns, and go on during a fit.
// The library prints nothing and changes no process-wide setting.
package kithdb

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"time"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/memory"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/internal/progress"
	"github.com/kithdb/kithdb/internal/work"
	"github.com/kithdb/kithdb/storage"
)

// MinMemory is the smallest Options.Memory, 64 MiB.
const MinMemory = memory.Minimum

// Options apply to everything that is done through one DB.
type Options struct {
	// Memory bounds the bytes that kithdb adds to the process, its code included. It changes where data lies and
	// never a result. The default is half of what the machine or its cgroup allows.
	Memory int64
	// Threads is the most threads that one call works on. It changes no result. The default is GOMAXPROCS.
	Threads int
}

// Progress says how far one stage of a long call has come. A callback gets it from one goroutine at a time.
// It must not write to the same DB, since the call may have the turn that it would wait for.
type Progress struct {
	Stage string
	// Unit is what Done and Total count: "bytes", "links", "nodes", "communities" or "passes".
	// It is empty for a single event, such as resuming from a checkpoint.
	Unit        string
	Done, Total int64 // Total is 0 while it is unknown
}

// A DB is a handle on a store. It is safe for concurrent use.
type DB struct {
	store   *storage.Store
	budget  *memory.Budget
	threads int
	newest  *tracker[*Graph] // for the nodes that came after a fit
	changes changeQueue

	folding    sync.Mutex // is held during a compaction that nobody asked for
	foldFailed time.Time  // when the last of those failed
}

// Open returns a handle on the store in dir. If there is none, the first ingest makes it.
// A folder that holds anything else is refused with ErrNotStore.
func Open(dir string, o Options) (*DB, error) {
	if o.Memory == 0 {
		o.Memory = memory.DefaultLimit()
	}
	switch {
	case dir == "":
		return nil, option.Refusef("the name of the store is empty")
	case o.Memory < MinMemory:
		return nil, &BudgetError{What: "kithdb", Need: MinMemory, Have: o.Memory}
	case o.Threads < 0:
		return nil, option.Refusef("%v: there must be at least 1", option.Threads.Is(o.Threads))
	case o.Threads == 0:
		o.Threads = runtime.GOMAXPROCS(0)
	}
	return open(dir, o.Memory-memory.Reserve, o.Threads)
}

func open(dir string, budget int64, threads int) (*DB, error) {
	const mostThreads = 1024 // a mistyped number must not size the buffers of each thread
	db := &DB{budget: memory.NewBudget(budget), threads: min(threads, mostThreads)}
	db.newest = db.trackGraph()
	var err error
	db.store, err = storage.Open(dir, db.budget)
	if err != nil {
		return nil, err
	}
	return db, nil
}

// Close releases the store, with every Fit and Graph that is still open.
func (db *DB) Close() error {
	db.newest.letGo()
	db.store.Close()
	return nil
}

// Dir returns the store's folder.
func (db *DB) Dir() string { return db.store.Dir() }

// space starts a job whose scratch files go to dir.
func (db *DB) space(ctx context.Context, dir string, report func(Progress)) *work.Space {
	s := work.NewSpace(ctx, db.budget, db.threads, dir)
	if report != nil {
		s.Progress = func(r progress.Report) { report(Progress(r)) }
	}
	return s
}

// read calls f with the manifest, and again with a newer one if a writer removes what f is opening.
func read[T any](db *DB, f func(m *storage.Manifest) (T, error)) (result T, err error) {
	const attempts = 100 // each further one needs a writer to have published meanwhile
	for range attempts {
		var m *storage.Manifest
		m, err = db.store.Manifest()
		if err != nil {
			return result, err
		}
		result, err = f(m)
		if !errors.Is(err, storage.ErrDropped) {
			break
		}
	}
	return result, err
}

// currentGraph returns the entry of the newest graph.
func (db *DB) currentGraph(m *storage.Manifest) (storage.Entry, error) {
	e, ok := index.Current(m)
	if !ok {
		return e, option.Errorf("%w at %s yet: its first ingest has not finished; run %v", ErrNoStore, db.Dir(), option.CallIngest)
	}
	return e, nil
}

func (db *DB) openGraph(m *storage.Manifest) (*index.Graph, error) {
	e, err := db.currentGraph(m)
	if err != nil {
		return nil, err
	}
	return index.Open(db.store, m.Lineage(e.Dir)...)
}
