package kithdb

// These tests hold batches that are committed as a group to the same batches applied one by one.

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/kithdb/kithdb/internal/disk"
	. "github.com/kithdb/kithdb/internal/testkit"
)

func (q *changeQueue) len() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.waiting)
}

// applyQueued lets the batches queue in order behind another writer, which calls meanwhile before it makes way.
func applyQueued(db *DB, batches []Batch, ctxOf func(i int) context.Context, meanwhile func()) ([]ApplyReport, []error) {
	reports := make([]ApplyReport, len(batches))
	errs := make([]error, len(batches))
	w := Must(db.store.Write(ctx, "test", false))
	var senders sync.WaitGroup
	for i, b := range batches {
		senders.Go(func() { reports[i], errs[i] = db.Apply(ctxOf(i), b) })
		for db.changes.len() <= i {
			time.Sleep(100 * time.Microsecond)
		}
	}
	meanwhile()
	w.Close()
	senders.Wait()
	return reports, errs
}

func uncancelled(int) context.Context { return ctx }

// edgeBatches returns batches that meet on the same few edges and new nodes. Some have the id of an earlier one.
func (h *history) edgeBatches(n int) (batches []Batch) {
	ahead := h.now.clone()
	for range n {
		b := ahead.batch(h.r, 12, h.ids)
		b.RemoveNodes = nil
		b.ID = fmt.Sprint(h.r.IntN(4 * n))
		ahead.apply(b)
		batches = append(batches, b)
	}
	return batches
}

func TestEachBatchOfAGroupMeetsTheGraphAfterThoseBefore(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		h := newHistory(t, seed, 30)
		for _, n := range []int{1, 7, groupChanges + 3} {
			batches := h.edgeBatches(n)
			before := Must(h.db.store.Manifest()).Next
			reports, errs := applyQueued(h.db, batches, uncancelled, func() {})
			Check(t, errors.Join(errs...))
			for i, got := range reports {
				want := h.now.apply(batches[i])
				if got.Added != want.Added || got.Removed != want.Removed || got.Repeated != want.Repeated ||
					got.Edges != int64(len(h.now.edges)) || got.Nodes != int64(len(h.now.nodes)) {
					t.Fatalf("seed %d, batch %d of %d: got %+v, want %+v", seed, i, n, got, want)
				}
			}
			if problem := h.now.differsFrom(h.db); problem != "" || leftovers(h.db) > 0 {
				t.Fatalf("seed %d, %d batches: %d leftovers; %s", seed, n, leftovers(h.db), problem)
			}
			if written := Must(h.db.store.Manifest()).Next - before; written > 1+n/groupChanges {
				t.Errorf("%d batches took %d artefacts", n, written)
			}
			h.apply(batches[n-1]) // its id was stored
		}
	}
}

func TestACancelledBatchLeavesItsGroup(t *testing.T) {
	t.Parallel()
	h := newHistory(t, 1, 30)
	batches := h.edgeBatches(6)
	doomed, cancel := context.WithCancel(ctx)
	defer cancel()
	_, errs := applyQueued(h.db, batches, func(i int) context.Context { return []context.Context{doomed, ctx}[i%2] }, cancel)
	for i, err := range errs {
		switch {
		case i%2 == 1 && err == nil:
			h.now.apply(batches[i])
		case i%2 == 1 || !errors.Is(err, context.Canceled):
			t.Errorf("batch %d: got %v", i, err)
		}
	}
	if problem := h.now.differsFrom(h.db); problem != "" {
		t.Error(problem)
	}
}

func TestAFailedGroupFailsEachBatchAndCanBeSentAgain(t *testing.T) {
	h := newHistory(t, 2, 30)
	batches := h.edgeBatches(5)
	var restore func()
	_, errs := applyQueued(h.db, batches, uncancelled, func() {
		restore = disk.Inject(func(op string) error { return map[string]error{"rename": syscall.ENOSPC}[op] })
	})
	restore()
	for i, err := range errs {
		if !errors.Is(err, syscall.ENOSPC) {
			t.Errorf("batch %d: got %v", i, err)
		}
	}
	for _, b := range batches {
		h.apply(b)
	}
	if problem := h.now.differsFrom(h.db); problem != "" {
		t.Error(problem)
	}
}
