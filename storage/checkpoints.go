package storage

// This file places the checkpoints of unfinished fits. They lie outside the manifest, and are safe to lose.

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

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
