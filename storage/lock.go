package storage

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Locks are flock(2) locks, which the kernel drops when their holder dies.

func flock(f *os.File, how int) error {
	for {
		if err := unix.Flock(int(f.Fd()), how); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// lockDir locks an artefact's directory: shared for a reader, exclusive for removal.
func lockDir(dir string, how int) (*os.File, error) {
	f, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := flock(f, how); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// removeUnread removes an artefact's directory unless a reader holds it. The last reader then tries again.
func removeUnread(dir string) {
	if f, err := lockDir(dir, unix.LOCK_EX|unix.LOCK_NB); err == nil {
		_ = os.RemoveAll(dir) // what is left, the next writer removes
		_ = f.Close()
	}
}

// lockWriter takes the writer's lock and records who holds it, for the message that a second writer gets.
func (s *Store) lockWriter(job string) (*os.File, error) {
	f, err := os.OpenFile(s.path(lockFile), os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, fmt.Errorf("cannot write to store %s: %w", s.dir, err)
	}
	if err = flock(f, unix.LOCK_EX|unix.LOCK_NB); err == nil && !stillNamed(f) {
		err = unix.EWOULDBLOCK // a failed first writer has just removed the store
	}
	if errors.Is(err, unix.EWOULDBLOCK) {
		holder, _ := io.ReadAll(io.LimitReader(f, 512)) // empty if the holder has only just begun
		who := strings.TrimSpace(string(holder))
		if who == "" {
			who = "another process"
		}
		err = fmt.Errorf("%s: %w by %s; wait for it to finish", s.dir, ErrLocked, who)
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

func stillNamed(f *os.File) bool {
	open, err1 := f.Stat()
	named, err2 := os.Stat(f.Name())
	return err1 == nil && err2 == nil && os.SameFile(open, named)
}

func writable(dir string) bool { return unix.Access(dir, unix.W_OK) == nil }
