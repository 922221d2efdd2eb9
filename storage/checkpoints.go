package storage

// This file places the checkpoints of unfinished fits. They lie outside the manifest, and are safe to lose.
// A running fit locks a claim beside its checkpoint, so that no other writer removes that or writes it too.

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

const claimSuffix = ".claim"

// CheckpointFile claims the checkpoint with the given key and returns its path, which outlives the writer.
// It returns "" if the claim fails, as it does while the same fit runs elsewhere.
func (w *Writer) CheckpointFile(key string) string {
	path := w.store.path(checkpointsDir, key)
	_ = os.Mkdir(filepath.Dir(path), 0o777) // a failure shows in the next step
	f, err := os.OpenFile(path+claimSuffix, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return ""
	}
	if flock(f, unix.LOCK_EX|unix.LOCK_NB) != nil || !stillNamed(f) {
		_ = f.Close() // it is empty
		return ""
	}
	w.claim = f
	return path
}

func (w *Writer) releaseCheckpoint() {
	if w.claim == nil {
		return
	}
	// What stays only wastes space, so errors are passed over.
	_ = os.Remove(w.claim.Name())
	_ = w.claim.Close()
	_ = os.Remove(w.store.path(checkpointsDir))
	w.claim = nil
}

// DropCheckpoints removes the checkpoints whose keys start with prefix, but for those of other fits that are running.
func (w *Writer) DropCheckpoints(prefix string) {
	w.releaseCheckpoint()
	entries, err := os.ReadDir(w.store.path(checkpointsDir))
	if err != nil {
		return
	}
	for _, e := range entries {
		key, _, _ := strings.Cut(e.Name(), ".")
		if strings.HasPrefix(key, prefix) && !w.store.isClaimed(key) {
			_ = os.Remove(w.store.path(checkpointsDir, e.Name()))
		}
	}
	_ = os.Remove(w.store.path(checkpointsDir))
}

func (s *Store) isClaimed(key string) bool {
	var locks lockSet
	defer locks.release()
	return errors.Is(locks.lock(s.path(checkpointsDir, key+claimSuffix), os.O_RDONLY, unix.LOCK_SH|unix.LOCK_NB), unix.EWOULDBLOCK)
}

// Checkpoints returns the number of checkpoints, each of a fit that is running or was interrupted.
func (s *Store) Checkpoints() int {
	entries, _ := os.ReadDir(s.path(checkpointsDir)) // absent if there are none
	return len(slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return filepath.Ext(e.Name()) != "" }))
}
