// Package disk creates, writes, syncs and renames kithdb's data files, so that tests can fail each such change in turn.
package disk

import (
	"errors"
	"os"
	"sync/atomic"
	"syscall"
)

var fault atomic.Pointer[func(op string) error]

// Inject makes every later change ask f first and fail with its error, until the returned function is called.
// Op is create, write, sync, mkdir or rename.
func Inject(f func(op string) error) (restore func()) {
	fault.Store(&f)
	return func() { fault.Store(nil) }
}

func step(op, name string) error {
	if f := fault.Load(); f != nil {
		if err := (*f)(op); err != nil {
			return &os.PathError{Op: op, Path: name, Err: err}
		}
	}
	return nil
}

// A File is an open file whose writes tests can fail.
type File struct{ f *os.File }

// create makes or empties the named file.
func create(name string) (*File, error) {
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
	f, err := create(name)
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
	err = f.Sync()
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		// Some network and user-space file systems cannot sync a directory, and have nothing more to offer.
		if info, _ := f.Stat(); info != nil && info.IsDir() {
			err = nil
		}
	}
	return errors.Join(err, f.Close())
}

// Mkdir makes a directory and its parents.
func Mkdir(name string) error {
	if err := step("mkdir", name); err != nil {
		return err
	}
	return os.MkdirAll(name, 0o777)
}

// Rename moves a file, over another if need be.
func Rename(from, to string) error {
	if err := step("rename", to); err != nil {
		return err
	}
	return os.Rename(from, to)
}

// IsFull reports whether err means that there is no room, on the disk or under a quota or a limit on file size.
func IsFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG)
}

// Link gives a file a further name.
func Link(from, to string) error {
	if err := step("create", to); err != nil {
		return err
	}
	return os.Link(from, to)
}
