package storage

// This file has the locks: the writer's on the store, and the readers' on each artefact.
//
// All are flock(2) locks, which the kernel drops when their holder dies. They are taken on regular files, because NFS
// and Lustre keep the lock of a directory to one host. NFS also grants an exclusive lock only on a file that is open
// for writing.

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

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
	f, err := os.OpenFile(name, mode, 0)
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
func lockForReading(dir string, format int) lockSet {
	var locks lockSet
	_ = locks.lock(filepath.Join(dir, indexFile), os.O_RDONLY, unix.LOCK_SH)
	if format == 1 { // a writer of that format may still come, and looks only at the directory's lock
		_ = locks.lock(dir, os.O_RDONLY, unix.LOCK_SH)
	}
	return locks
}

// removeUnread removes an artefact's directory unless a reader may hold it. The last reader then tries again.
func removeUnread(dir string) {
	const exclusive = unix.LOCK_EX | unix.LOCK_NB
	var locks lockSet
	defer locks.release()
	// A reader of format 1 locks only the directory, and may have opened the artefact before the store became format 2.
	if err := locks.lock(dir, os.O_RDONLY, exclusive); errors.Is(err, unix.EWOULDBLOCK) {
		return
	}
	index := filepath.Join(dir, indexFile)
	err := locks.lock(index, os.O_RDWR, exclusive)
	if errors.Is(err, fs.ErrPermission) { // another user's file, in a folder that a group shares
		err = locks.lock(index, os.O_RDONLY, exclusive)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, unix.ENOTDIR) {
		return
	}
	// Without its index no reader can open the artefact. The locks must go before the directory does, since NFS keeps
	// an open file under a hidden name. What is left, the next writer removes.
	_ = os.Remove(index)
	locks.release()
	_ = os.RemoveAll(dir)
}

// lockWriter takes the writer's lock and records who holds it, for the message that a second writer gets.
func (s *Store) lockWriter(job string) (*os.File, error) {
	f, err := os.OpenFile(s.path(lockFile), os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, fmt.Errorf("cannot write to store %s: %w", s.dir, err)
	}
	err = flock(f, unix.LOCK_EX|unix.LOCK_NB)
	switch {
	case errors.Is(err, unix.EWOULDBLOCK), err == nil && !stillNamed(f): // or a failed first writer has just removed the store
		err = fmt.Errorf("%s: %w by %s; wait for it to finish", s.dir, ErrLocked, holderOf(f))
	case err != nil:
		err = fmt.Errorf("cannot lock store %s for writing: %w; its file system must support flock", s.dir, err)
	}
	if err != nil {
		_ = f.Close()
		return nil, err
	}
	// The note is a courtesy. A full disk must not stop the drop that would free it.
	host, _ := os.Hostname()
	_ = f.Truncate(0)
	_, _ = fmt.Fprintf(f, "process %d on %s (%s, since %s)\n", os.Getpid(), host, job, time.Now().Format(time.DateTime))
	return f, nil
}

func holderOf(lock *os.File) string {
	const longestNote = 512 // a host's name has at most 255 bytes
	note, _ := io.ReadAll(io.LimitReader(lock, longestNote))
	if who := strings.TrimSpace(string(note)); who != "" {
		return who
	}
	return "another process" // which has only just begun, or has a full disk
}

func stillNamed(f *os.File) bool {
	open, err := f.Stat()
	if err != nil {
		return false
	}
	named, err := os.Stat(f.Name())
	return err == nil && os.SameFile(open, named)
}

func writable(dir string) bool { return unix.Access(dir, unix.W_OK) == nil }
