package storage

// This file has the locks by which readers and unfinished jobs keep an artefact on disk.
//
// All are flock(2) locks, which the kernel drops when their holder dies. They are taken on regular files, because NFS
// and Lustre keep the lock of a directory to one host. NFS also grants an exclusive lock only on a file that is open
// for writing.

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// sysFlock is a variable so that tests can play other file systems.
var sysFlock = unix.Flock

func flock(f *os.File, how int) error {
	for {
		if err := sysFlock(int(f.Fd()), how); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// A lockSet is open files whose locks last until it is released.
type lockSet []*os.File

func (l *lockSet) lock(name string, mode, how int) error {
	f, err := os.OpenFile(name, mode, 0o666)
	if err != nil {
		return err
	}
	*l = append(*l, f)
	return flock(f, how)
}

func (l *lockSet) release() {
	for _, f := range *l {
		_ = f.Close() // nothing was written
	}
	*l = nil
}

// lockForReading keeps an artefact from being removed, which matters because its tables are opened late.
//
// It reports no failure. A missing file shows when it is read. Where the file system has no locks, reading without one
// is still safe: an artefact never changes, and one that goes away gives ErrDropped.
func lockForReading(dir string) lockSet {
	var locks lockSet
	_ = locks.lock(filepath.Join(dir, indexFile), os.O_RDONLY, unix.LOCK_SH)
	return locks
}

// pinDraft holds an unfinished artefact as a reader would. The builder later fills the same index file.
func (l *lockSet) pinDraft(dir string) error {
	return l.lock(filepath.Join(dir, indexFile), os.O_RDONLY|os.O_CREATE, unix.LOCK_SH)
}

// removeUnlisted is removeUnread for a caller without the writer's lock. A job that has an artefact open may list it
// again, so the manifest is read once nobody can have it open.
func (s *Store) removeUnlisted(dir string) {
	removeUnread(s.path(artefactsDir, dir), func() bool {
		m, err := s.Manifest()
		return err == nil && !m.lists(dir)
	})
}

// removeUnread removes an artefact's directory if it is still unwanted, unless a reader may hold it.
// The last reader then tries again.
func removeUnread(dir string, unwanted func() bool) {
	const exclusive = unix.LOCK_EX | unix.LOCK_NB
	var locks lockSet
	defer locks.release()
	index := filepath.Join(dir, indexFile)
	err := locks.lock(index, os.O_RDWR, exclusive)
	if errors.Is(err, fs.ErrPermission) { // another user's file, in a folder that a group shares
		err = locks.lock(index, os.O_RDONLY, exclusive)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, unix.ENOTDIR) || !unwanted() {
		return
	}
	// Without its index no reader can open the artefact. The locks must go before the directory does, since NFS keeps
	// an open file under a hidden name. What is left, the next writer removes.
	_ = os.Remove(index)
	locks.release()
	_ = os.RemoveAll(dir)
}

// stillNamed reports whether an open file is still the one at its path. The lock of any other keeps nobody out.
func stillNamed(f *os.File) bool {
	open, err := f.Stat()
	if err != nil {
		return false
	}
	named, err := os.Stat(f.Name())
	return err == nil && os.SameFile(open, named)
}
