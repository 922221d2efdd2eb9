package kithdb

// This file folds the changes into the graph, on request and when they have grown large.

import (
	"context"
	"errors"
	"time"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/storage"
)

// Changes are folded in when they take more than one part in so many of the base.
//
// The best moment is the end of a fit. Its snapshot is then folded and the fit moves to the new base, so the old one
// goes at once. A change that compacts by itself leaves the old base to the fits that were made on it.
const (
	foldAfterFit    = 16
	foldAfterChange = 2
)

// pauseAfterFailure keeps a full disk from costing every change a compaction.
const pauseAfterFailure = time.Minute

// errOvertaken means that the graph got another base while its old one was being folded.
var errOvertaken = errors.New("another compaction or ingest came first")

// A CompactReport describes the graph, and gives the bytes of its base and changes together.
type CompactReport struct {
	GraphInfo
	BytesBefore int64 `json:"bytes_before"`
	Bytes       int64 `json:"bytes"`
	Compacted   bool  `json:"compacted"` // there were changes to fold in
}

// Compact folds all changes so far into the graph, which then has the bytes of a fresh ingest and no trace of what was
// removed. It changes no answer, and other changes go on meanwhile. The store also does this by itself.
// Compact then removes the names of the nodes that no fit has either. Progress may be nil.
func (db *DB) Compact(ctx context.Context, progress func(Progress)) (CompactReport, error) {
	before, err := db.Info()
	if err != nil {
		return CompactReport{}, err
	}
	folded := false
	for err = errOvertaken; errors.Is(err, errOvertaken); {
		folded, err = db.fold(ctx, progress, currentLineage)
	}
	if err == nil && before.Names != nil {
		err = db.compactNames(ctx, progress)
	}
	if err != nil {
		return CompactReport{}, err
	}
	after, err := db.Info()
	return CompactReport{after.GraphInfo, before.GraphBytes, after.GraphBytes, folded}, err
}

func (db *DB) compactNames(ctx context.Context, progress func(Progress)) error {
	w, err := db.store.Write(ctx, "compact", false)
	if err != nil {
		return err
	}
	defer w.Close()
	g, err := db.openGraph(w.Manifest())
	if err != nil {
		return err
	}
	defer g.Close()
	s := db.space(ctx, w.ScratchDir(), progress)
	defer s.Close()
	return db.eraseNames(w, s, g)
}

func currentLineage(m *storage.Manifest) []storage.Entry {
	current, _ := index.Current(m)
	return m.Lineage(current.Dir)
}

// foldUnder folds the snapshot of a new fit if that is due. It then closes the fit and returns it on the new base.
func (db *DB) foldUnder(ctx context.Context, fit *Fit, progress func(Progress)) *Fit {
	entry := fit.stored.Entry
	if !index.Outgrown(fit.graph.Lineage, foldAfterFit) {
		return fit
	}
	db.foldIfOutgrown(ctx, progress, foldAfterFit, func(m *storage.Manifest) []storage.Entry { return m.Lineage(entry.Parent) })
	moved, err := db.OpenFit(entry.Name)
	if err != nil {
		return fit
	}
	if moved.stored.Entry.Dir != entry.Dir { // another has taken its name
		moved.release()
		return fit
	}
	fit.release()
	return moved
}

// foldIfOutgrown folds the lineage that choose gives if it has outgrown a share of its base, unless a goroutine is at
// that already. What was published stands whatever happens here, so a failure is only a note.
func (db *DB) foldIfOutgrown(ctx context.Context, progress func(Progress), share int64, choose func(*storage.Manifest) []storage.Entry) (notes []string) {
	if !db.folding.TryLock() {
		return nil
	}
	defer db.folding.Unlock()
	outgrown := func(m *storage.Manifest) []storage.Entry {
		if lineage := choose(m); index.Outgrown(lineage, share) {
			return lineage
		}
		return nil
	}
	if m, err := db.store.Manifest(); err != nil || outgrown(m) == nil || time.Since(db.foldFailed) < pauseAfterFailure {
		return nil
	}
	_, err := db.fold(ctx, progress, outgrown)
	if err == nil || errors.Is(err, errOvertaken) || ctx.Err() != nil {
		return nil
	}
	db.foldFailed = time.Now()
	return []string{option.Notef("the change is stored, but the compaction after it failed: %w; run %v later", err, option.CallCompact)}
}

// fold makes a base of the lineage that choose gives, if that has layers and the current graph's base.
func (db *DB) fold(ctx context.Context, progress func(Progress), choose func(*storage.Manifest) []storage.Entry) (bool, error) {
	w, err := db.store.Write(ctx, "compact", false)
	if err != nil {
		return false, err
	}
	defer w.Close()
	lineage := choose(w.Manifest())
	if len(lineage) < 2 || lineage[0].Dir != currentLineage(w.Manifest())[0].Dir {
		return false, nil
	}
	snapshot, err := index.Open(db.store, lineage...)
	if err != nil {
		return false, err
	}
	defer snapshot.Close()
	w.Unlock()
	s := db.space(ctx, w.ScratchDir(), progress)
	defer s.Close()
	base, err := index.Fold(s, w, snapshot)
	if err != nil {
		return false, err
	}
	defer db.newest.letGo() // of the old base
	return true, w.Locked(func() error {
		entries, err := db.rebase(ctx, w, snapshot, base)
		if err != nil {
			return err
		}
		return w.Publish(func(m *storage.Manifest) {
			m.Artefacts = append(m.Artefacts, entries...)
			settleGraphs(m)
		})
	})
}

// rebase returns the lineage of the current graph over the base that was made of a snapshot.
func (db *DB) rebase(ctx context.Context, w *storage.Writer, snapshot *index.Graph, base storage.Entry) ([]storage.Entry, error) {
	lineage := currentLineage(w.Manifest())
	switch {
	case lineage[0].Dir != snapshot.Lineage[0].Dir:
		return nil, errOvertaken
	case lineage[len(lineage)-1].Dir == snapshot.Entry.Dir:
		return []storage.Entry{base}, nil
	}
	current, err := index.Open(db.store, lineage...)
	if err != nil {
		return nil, err
	}
	defer current.Close()
	folded, err := index.Open(db.store, base)
	if err != nil {
		return nil, err
	}
	defer folded.Close()
	s := smallSpace(ctx, w) // a fit may hold the whole budget
	defer s.Close()
	layer, err := index.Rebase(s, w, current, snapshot, folded)
	return []storage.Entry{base, layer}, err
}
