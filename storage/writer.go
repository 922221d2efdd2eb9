package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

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
	if w.lock, err = s.lockWriter(job); err != nil {
		return nil, err
	}
	if w.manifest, err = s.Manifest(); create && errors.Is(err, ErrNoStore) {
		w.manifest, w.fresh = &Manifest{Next: 1}, true
		if err = s.writeManifest(w.manifest); err == nil {
			err = disk.Sync(filepath.Dir(filepath.Clean(s.dir)))
		}
	}
	if err == nil {
		w.sweep()
		err = disk.Mkdir(w.ScratchDir())
	}
	if err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// Manifest returns the published state, which nobody else can change while the writer is open.
func (w *Writer) Manifest() *Manifest { return w.manifest }

// ScratchDir returns the folder for the writer's scratch files.
func (w *Writer) ScratchDir() string { return w.store.path(artefactsDir) }

// CheckpointFile returns the path of the checkpoint with the given key. It outlives the writer.
func (w *Writer) CheckpointFile(key string) string { return w.store.path(checkpointsDir, key) }

// DropCheckpoints removes the checkpoints whose keys start with prefix.
func (w *Writer) DropCheckpoints(prefix string) {
	// A checkpoint that stays only wastes space, so errors are passed over.
	entries, _ := os.ReadDir(w.store.path(checkpointsDir))
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), prefix) {
			_ = os.Remove(w.CheckpointFile(e.Name()))
		}
	}
	_ = os.Remove(w.store.path(checkpointsDir))
}

// Checkpoints returns the number of checkpoints, each of a fit that is running or was interrupted.
func (s *Store) Checkpoints() int {
	entries, _ := os.ReadDir(s.path(checkpointsDir)) // absent if there are none
	return len(slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return filepath.Ext(e.Name()) != "" }))
}

// Create begins an artefact.
func (w *Writer) Create(kind string) (*Builder, error) {
	for ; ; w.manifest.Next++ {
		dir := fmt.Sprintf("%06d-%s", w.manifest.Next, kind)
		path := w.store.path(artefactsDir, dir)
		if _, err := os.Lstat(path); err == nil {
			continue
		}
		w.manifest.Next++
		return &Builder{path: path, entry: Entry{Dir: dir, Kind: kind}}, disk.Mkdir(path)
	}
}

// Publish changes the manifest in one atomic step, and then removes the artefacts that it no longer lists.
func (w *Writer) Publish(change func(m *Manifest)) error {
	m := &Manifest{Next: w.manifest.Next, Artefacts: slices.Clone(w.manifest.Artefacts)}
	change(m)
	if err := w.store.writeManifest(m); err != nil {
		return err
	}
	w.manifest = m
	w.sweep()
	return nil
}

// sweep removes unlisted artefacts. It goes by the manifest on disk, because a Publish that reported an error
// may have got as far as its rename.
func (w *Writer) sweep() *Manifest {
	m, err := w.store.Manifest()
	if err != nil {
		return nil
	}
	entries, _ := os.ReadDir(w.ScratchDir()) // absent in a new store
	for _, e := range entries {
		if ours.MatchString(e.Name()) && !m.lists(e.Name()) {
			removeUnread(filepath.Join(w.ScratchDir(), e.Name()))
		}
	}
	return m
}

// Close removes whatever was not published and releases the lock.
func (w *Writer) Close() {
	if m := w.sweep(); w.fresh && (m == nil || len(m.Artefacts) == 0) {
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
