package storage

// This file removes artefacts, even from a full disk.
//
// A new manifest needs room, and an artefact cannot go while the manifest lists it. A tombstone breaks the circle. It
// is a file beside the artefact, made by a rename that needs no room, and every reader of the manifest leaves out an
// entry that has one. It goes when a manifest without that entry has been written.

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kithdb/kithdb/internal/disk"
)

const tombstoneSuffix = ".dropped"

// Drop is Publish for a change that only removes artefacts. It works on a full disk.
func (w *Writer) Drop(change func(m *Manifest)) error {
	if err := w.Publish(change); !disk.IsFull(err) {
		return err
	}
	m := w.manifest.clone()
	change(m)
	// The newest goes first, so that a crash leaves no fit without its graph.
	for _, e := range slices.Backward(w.manifest.Artefacts) {
		if m.lists(e.Dir) {
			continue
		}
		if err := w.store.placeTombstone(e); err != nil {
			return err
		}
	}
	if err := disk.Sync(w.store.path(artefactsDir)); err != nil {
		return err
	}
	w.manifest = m
	_, _ = w.sweep() // what stays, the next writer removes
	if err := w.Publish(func(*Manifest) {}); !disk.IsFull(err) {
		return err
	}
	return nil // the tombstones stand until there is room
}

// placeTombstone moves out Badger's list of tables, which is the one file of an artefact that no question reads.
func (s *Store) placeTombstone(e Entry) error {
	dir := s.artefactPath(e)
	err := disk.Rename(filepath.Join(dir, badgerManifest), dir+tombstoneSuffix)
	if errors.Is(err, fs.ErrNotExist) { // the artefact is damaged, and an empty file will do
		return disk.WriteFile(dir+tombstoneSuffix, nil)
	}
	return err
}

// checkNewcomers refuses to list again an artefact that has given up a file for its tombstone.
func (w *Writer) checkNewcomers(m *Manifest) error {
	for _, e := range m.Artefacts {
		if w.manifest.lists(e.Dir) {
			continue
		}
		if _, err := os.Stat(filepath.Join(w.store.artefactPath(e), badgerManifest)); err != nil {
			return fmt.Errorf("%s %s was %w: %w", e.Kind, e.Name, ErrDropped, err)
		}
	}
	return nil
}

// tombstones returns the directories of the artefacts that have one.
func (s *Store) tombstones() []string {
	entries, _ := os.ReadDir(s.path(artefactsDir)) // absent in a new store
	return tombstonesAmong(entries)
}

func tombstonesAmong(entries []fs.DirEntry) (dirs []string) {
	for _, e := range entries {
		if dir, ok := strings.CutSuffix(e.Name(), tombstoneSuffix); ok && ours.MatchString(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// sweep removes what the manifest does not list, and returns that manifest. It goes by the one on disk, because a
// Publish that reported an error may have got as far as its rename.
func (w *Writer) sweep() (*Manifest, error) {
	entries, _ := os.ReadDir(w.store.path(artefactsDir)) // absent in a new store
	tombstones := tombstonesAmong(entries)
	m, err := w.store.readManifest()
	if err != nil {
		return nil, err
	}
	for _, dir := range tombstones {
		if !m.lists(dir) {
			_ = os.Remove(w.store.path(artefactsDir, dir+tombstoneSuffix)) // one that stays does no harm
		}
	}
	m.leaveOut(tombstones)
	for _, e := range entries {
		if ours.MatchString(e.Name()) && !m.lists(e.Name()) {
			removeUnread(w.store.path(artefactsDir, e.Name()), func() bool { return true })
		}
	}
	return m, nil
}

func (m *Manifest) leaveOut(dirs []string) {
	m.Remove(func(e Entry) bool { return slices.Contains(dirs, e.Dir) })
}
