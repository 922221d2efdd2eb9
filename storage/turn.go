package storage

// This file gives writers their turns: by a queue within a Store, and by the lock file between stores and processes.

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// usualPatience outlasts any change but an ingest of many millions of edges.
	usualPatience = 30 * time.Second
	forever       = time.Duration(math.MaxInt64)
	// pollEvery is short enough to find the gap between two changes of a busy process.
	// A flock that waits could not be cancelled.
	pollEvery = time.Millisecond
)

// takeLock waits for the writers of the same Store, and then within its patience for any other.
func (w *Writer) takeLock(create bool, patience time.Duration) error {
	select {
	case w.store.turn <- struct{}{}:
	case <-w.ctx.Done():
		return w.ctx.Err()
	}
	err := w.awaitLockFile(create, patience)
	if err != nil {
		<-w.store.turn
	}
	return err
}

func (w *Writer) awaitLockFile(create bool, patience time.Duration) error {
	began := time.Now()
	for {
		if err := w.makeFolder(create); err != nil {
			return err
		}
		f, err := os.OpenFile(w.store.path(lockFile), os.O_RDWR|os.O_CREATE, 0o666)
		if errors.Is(err, fs.ErrNotExist) && create && time.Since(began) < patience {
			continue // a failed first writer has just removed the store
		}
		if err != nil {
			return fmt.Errorf("cannot write to store %s: %w", w.store.dir, err)
		}
		err = w.poll(f, began, patience)
		if err == nil && stillNamed(f) {
			w.lock = f
			w.signLock()
			return nil
		}
		_ = f.Close() // nothing was written
		if err != nil {
			return err
		}
	}
}

func (w *Writer) poll(lock *os.File, began time.Time, patience time.Duration) error {
	for {
		switch err := flock(lock, unix.LOCK_EX|unix.LOCK_NB); {
		case err == nil:
			return nil
		case !errors.Is(err, unix.EWOULDBLOCK):
			return fmt.Errorf("cannot lock store %s for writing: %w; its file system must support flock", w.store.dir, err)
		case w.ctx.Err() != nil:
			return w.ctx.Err()
		case time.Since(began) >= patience:
			return fmt.Errorf("%s: %w by %s; wait for it to finish", w.store.dir, ErrLocked, holderOf(lock))
		}
		time.Sleep(pollEvery)
	}
}

// signLock records who holds the lock, for the message that another writer gets. The note is a courtesy, and a full disk
// must not stop the drop that would free it. It ends at its first line, which saves cutting the file short.
func (w *Writer) signLock() {
	host, _ := os.Hostname()
	_, _ = fmt.Fprintf(w.lock, "process %d on %s (%s, since %s)\n", os.Getpid(), host, w.job, time.Now().Format(time.DateTime))
}

func holderOf(lock *os.File) string {
	const longestNote = 512 // a host's name has at most 255 bytes
	note, _ := io.ReadAll(io.LimitReader(lock, longestNote))
	if who, _, _ := strings.Cut(string(note), "\n"); who != "" {
		return who
	}
	return "another process" // which has only just begun, or has a full disk
}
