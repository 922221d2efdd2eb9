package storage

// This file has a writer of a store, from taking the lock to publishing.

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"golang.org/x/sync/errgroup"

	"github.com/kithdb/kithdb/internal/disk"
)

// ours matches what writers and readers make inside the artefacts folder. Nothing else is ever removed from it.
var ours = regexp.MustCompile(`^(\d{6,}-[a-z]+|scratch-\d+)$`)

// A Writer is one job that changes a store. What it builds stays invisible until Publish.
//
// It starts with the store's one write lock. A long job that works from a snapshot gives that up with Unlock.
// Create and Publish then take it for a moment each.
type Writer struct {
	ctx      context.Context
	store    *Store
	job      string
	lock     *os.File // nil after Unlock
	manifest *Manifest
	next     int            // no artefact of this writer has this number or a higher one
	drafts   []string       // the folders that it made without the lock
	pins     lockSet        // which keep other writers from removing those
	claim    *os.File       // on its checkpoint
	syncs    errgroup.Group // of what it has finished under the lock
	fresh    bool           // no manifest was there before this writer
	madeDir  bool
}

// Write locks the store for the named job and removes what earlier writers left unfinished. It waits for its turn
// behind the writers of s, and for as long as s.Patience behind any other.
// With create it makes the store if there is none; Close then removes it again unless something was published.
func (s *Store) Write(ctx context.Context, job string, create bool) (*Writer, error) {
	w := &Writer{ctx: ctx, store: s, job: job}
	if err := w.takeLock(create, s.Patience); err != nil {
		return nil, err
	}
	if err := w.begin(create); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// makeFolder makes sure that there is a place for the lock.
func (w *Writer) makeFolder(create bool) error {
	_, err := w.store.readManifest()
	if !create || !errors.Is(err, ErrNoStore) {
		return err
	}
	_, err = os.Stat(w.store.dir)
	w.madeDir = w.madeDir || errors.Is(err, fs.ErrNotExist)
	return disk.Mkdir(w.store.dir)
}

// begin reads the manifest under the lock, or writes the first.
func (w *Writer) begin(create bool) error {
	var err error
	w.manifest, err = w.sweep()
	if create && errors.Is(err, ErrNoStore) {
		err = w.writeFirstManifest()
	}
	if err != nil {
		return err
	}
	return disk.Mkdir(w.ScratchDir())
}

func (w *Writer) writeFirstManifest() error {
	w.manifest = &Manifest{Format: formatVersion, Next: 1}
	w.fresh = true
	if err := w.writeManifest(w.manifest); err != nil {
		return err
	}
	return disk.Sync(filepath.Dir(filepath.Clean(w.store.dir)))
}

// Unlock lets other writers work. What the job reads stays on disk for as long as it is open.
func (w *Writer) Unlock() {
	if w.lock != nil {
		_ = w.lock.Close() // it holds only the note
		w.lock = nil
		<-w.store.turn
	}
}

// Locked calls f under the lock, with the manifest as it then stands. It waits however long another writer takes,
// since the job has work to lose.
func (w *Writer) Locked(f func() error) error {
	if w.lock != nil {
		return f()
	}
	if err := w.takeLock(false, forever); err != nil {
		return err
	}
	defer w.Unlock()
	m, err := w.store.Manifest()
	if err != nil {
		return err
	}
	w.manifest = m
	return f()
}

// Manifest returns the published state when the writer last held the lock.
func (w *Writer) Manifest() *Manifest { return w.manifest }

// ScratchDir returns the folder for the writer's scratch files.
func (w *Writer) ScratchDir() string { return w.store.path(artefactsDir) }

// Create begins an artefact.
func (w *Writer) Create(kind string) (b *Builder, err error) {
	unlocked := w.lock == nil
	err = w.Locked(func() error {
		b = w.newBuilder(kind)
		if err := disk.Mkdir(b.path); err != nil || !unlocked {
			return err
		}
		w.drafts = append(w.drafts, b.entry.Dir)
		return w.pins.pinDraft(b.path)
	})
	return b, err
}

// newBuilder passes over the folders that exist: the drafts of other writers, and what could not be removed.
func (w *Writer) newBuilder(kind string) *Builder {
	w.next = max(w.next, w.manifest.Next)
	for {
		entry := Entry{Dir: fmt.Sprintf("%06d-%s", w.next, kind), Kind: kind}
		w.next++
		path := w.store.artefactPath(entry)
		if _, err := os.Lstat(path); err != nil {
			return &Builder{writer: w, path: path, entry: entry}
		}
	}
}

// Publish changes the manifest in one atomic step, and then removes the artefacts that it no longer lists.
// The change may list again an artefact that the caller has open.
func (w *Writer) Publish(change func(m *Manifest)) error {
	return w.Locked(func() error {
		m := w.manifest.clone()
		m.Format = formatVersion
		m.Next = max(m.Next, w.next)
		change(m)
		m.recordNames()
		if err := w.checkNewcomers(m); err != nil {
			return err
		}
		if err := w.writeManifest(m); err != nil {
			return err
		}
		w.manifest = m
		_, _ = w.sweep() // what stays, the next writer removes
		return nil
	})
}

// Close removes whatever was not published and releases the lock.
func (w *Writer) Close() {
	_ = w.syncs.Wait() // a failure matters only to Publish
	w.releaseCheckpoint()
	w.pins.release()
	if w.lock == nil {
		for _, dir := range w.drafts {
			w.store.removeUnlisted(dir)
		}
		return
	}
	m, err := w.sweep()
	if w.fresh && (err != nil || len(m.Artefacts) == 0) {
		// Each step can only fail on what is not ours, which then stays.
		for _, name := range []string{artefactsDir, manifestFile, lockFile} {
			_ = os.Remove(w.store.path(name))
		}
		if w.madeDir {
			_ = os.Remove(w.store.dir)
		}
	}
	w.Unlock()
}
