package storage

// This file has the one writer of a store, from taking the lock to publishing.

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/kithdb/kithdb/internal/disk"
)

// ours matches what writers and readers make inside the artefacts folder. Nothing else is ever removed from it.
var ours = regexp.MustCompile(`^(\d{6,}-[a-z]+|scratch-\d+)$`)

// A Writer holds the store's one write lock. What it builds stays invisible until Publish.
type Writer struct {
	store    *Store
	lock     *os.File
	manifest *Manifest
	fresh    bool // no manifest was there before this writer
	madeDir  bool
}

// Write locks the store for the named job and removes what earlier writers left unfinished.
// With create it makes the store if there is none; Close then removes it again unless something was published.
func (s *Store) Write(job string, create bool) (*Writer, error) {
	w := &Writer{store: s}
	_, err := s.Manifest()
	if create && errors.Is(err, ErrNoStore) {
		_, err = os.Stat(s.dir)
		w.madeDir = errors.Is(err, fs.ErrNotExist)
		err = disk.Mkdir(s.dir)
	}
	if err != nil {
		return nil, err
	}
	w.lock, err = s.lockWriter(job)
	if err != nil {
		return nil, err
	}
	if err := w.begin(create); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// begin reads the manifest under the lock, or writes the first.
func (w *Writer) begin(create bool) error {
	var err error
	w.manifest, err = w.store.Manifest()
	if create && errors.Is(err, ErrNoStore) {
		err = w.writeFirstManifest()
	}
	if err != nil {
		return err
	}
	w.sweep()
	return disk.Mkdir(w.ScratchDir())
}

func (w *Writer) writeFirstManifest() error {
	w.manifest = &Manifest{Format: FormatVersion, Next: 1}
	w.fresh = true
	if err := w.store.writeManifest(w.manifest); err != nil {
		return err
	}
	return disk.Sync(filepath.Dir(filepath.Clean(w.store.dir)))
}

// Manifest returns the published state, which nobody else can change while the writer is open.
func (w *Writer) Manifest() *Manifest { return w.manifest }

// ScratchDir returns the folder for the writer's scratch files.
func (w *Writer) ScratchDir() string { return w.store.path(artefactsDir) }

// Create begins an artefact.
func (w *Writer) Create(kind string) (*Builder, error) {
	for {
		entry := Entry{Dir: fmt.Sprintf("%06d-%s", w.manifest.Next, kind), Kind: kind}
		w.manifest.Next++
		path := w.store.artefactPath(entry)
		if _, err := os.Lstat(path); err != nil { // otherwise an earlier writer left something that cannot be removed
			return &Builder{path: path, entry: entry}, disk.Mkdir(path)
		}
	}
}

// Publish changes the manifest in one atomic step, and then removes the artefacts that it no longer lists.
func (w *Writer) Publish(change func(m *Manifest)) error {
	m := w.manifest.clone()
	m.Format = FormatVersion
	change(m)
	m.recordNames()
	if err := w.store.writeManifest(m); err != nil {
		return err
	}
	w.manifest = m
	w.sweep()
	return nil
}

// Close removes whatever was not published and releases the lock.
func (w *Writer) Close() {
	m := w.sweep()
	if w.fresh && (m == nil || len(m.Artefacts) == 0) {
		// Each step can only fail on what is not ours, which then stays.
		for _, name := range []string{artefactsDir, manifestFile, lockFile} {
			_ = os.Remove(w.store.path(name))
		}
		if w.madeDir {
			_ = os.Remove(w.store.dir)
		}
	}
	_ = w.lock.Close() // it holds only the note
}
