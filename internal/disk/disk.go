// Package disk is the one door through which kithdb changes files, so that tests can fail each change in turn.
package disk

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/kithdb/kithdb/internal/option"
)

var fault atomic.Pointer[func() error]

// Inject makes every later change ask f first and fail with its error, until the returned function is called.
func Inject(f func() error) (restore func()) {
	fault.Store(&f)
	return func() { fault.Store(nil) }
}

func step(op, name string) error {
	if f := fault.Load(); f != nil {
		if err := (*f)(); err != nil {
			return &os.PathError{Op: op, Path: name, Err: err}
		}
	}
	return nil
}

// A File is an open file whose writes pass through the door.
type File struct{ f *os.File }

// Create makes or empties the named file.
func Create(name string) (*File, error) {
	if err := step("create", name); err != nil {
		return nil, err
	}
	f, err := os.Create(name)
	return &File{f}, err
}

// Scratch makes a file in dir that has no name, so that no crash can leave it behind.
func Scratch(dir string) (*File, error) {
	if err := step("create", dir); err != nil {
		return nil, err
	}
	f, err := os.CreateTemp(dir, "scratch-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(f.Name()); err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, errors.Join(err, f.Close())
	}
	return &File{f}, nil
}

func (f *File) Write(p []byte) (int, error) {
	if err := step("write", f.f.Name()); err != nil {
		return 0, err
	}
	return f.f.Write(p)
}

// WriteAt implements io.WriterAt.
func (f *File) WriteAt(p []byte, off int64) (int, error) {
	if err := step("write", f.f.Name()); err != nil {
		return 0, err
	}
	return f.f.WriteAt(p, off)
}

// ReadAt implements io.ReaderAt.
func (f *File) ReadAt(p []byte, off int64) (int, error) { return f.f.ReadAt(p, off) }

// Close closes the file without syncing it.
func (f *File) Close() error { return f.f.Close() }

// WriteFile writes a whole file without syncing it.
func WriteFile(name string, data []byte) error {
	f, err := Create(name)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}

// Sync makes a file, or the entries of a directory, durable.
func Sync(name string) error {
	if err := step("sync", name); err != nil {
		return err
	}
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// Mkdir makes a directory and its parents.
func Mkdir(name string) error {
	if err := step("mkdir", name); err != nil {
		return err
	}
	return os.MkdirAll(name, 0o777)
}

// Replace gives the named file new contents, whole or not at all, by way of the file draft.
func Replace(name, draft string, write func(io.Writer) error) error {
	f, err := Create(draft)
	if err != nil {
		return err
	}
	if err = errors.Join(write(f), f.Close()); err == nil {
		err = Sync(draft)
	}
	if err == nil {
		err = step("rename", name)
	}
	if err == nil {
		err = os.Rename(draft, name)
	}
	if err != nil {
		_ = os.Remove(draft) // the first error is the one to report
		return err
	}
	return Sync(filepath.Dir(name))
}

// Deliver writes a user's file whole or not at all, and leaves one that exists alone unless told to replace it.
// A device or a pipe is simply written to.
func Deliver(name string, replace bool, write func(io.Writer) error) error {
	if info, err := os.Stat(name); err == nil {
		switch {
		case info.IsDir():
			return fmt.Errorf("%s is a folder; name a file", name)
		case !info.Mode().IsRegular():
			f, err := os.OpenFile(name, os.O_WRONLY, 0)
			if err != nil {
				return err
			}
			return errors.Join(write(f), f.Close())
		case !replace:
			return option.Errorf("%s: %w; give %v to write over it", name, os.ErrExist, option.Replace)
		}
		if name, err = filepath.EvalSymlinks(name); err != nil {
			return err
		}
	}
	if _, err := os.Stat(filepath.Dir(name)); err != nil {
		return fmt.Errorf("cannot write %s: %w", name, err)
	}
	draft := filepath.Join(filepath.Dir(name), ".kithdb-"+rand.Text()[:10]+".part")
	return Replace(name, draft, func(w io.Writer) error {
		if old, err := os.Stat(name); err == nil { // a private file stays private
			if err := os.Chmod(draft, old.Mode().Perm()); err != nil {
				return err
			}
		}
		if err := write(w); err != nil {
			return err
		}
		if _, err := os.Stat(name); err == nil && !replace {
			return fmt.Errorf("%s: %w, made while this was being written", name, os.ErrExist)
		}
		return nil
	})
}
