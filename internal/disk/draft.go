package disk

// This file replaces a file atomically: a draft is written and synced, and then renamed over it.

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// A draft is the future contents of a file.
type draft struct {
	*File
	path    string
	unnamed bool         // it gets its path only when it is whole
	await   func() error // or nil
}

// Replace gives the named file new contents, whole or not at all, by way of a file at draftPath.
func Replace(name, draftPath string, write func(io.Writer) error) error {
	return ReplaceAfter(name, draftPath, write, nil)
}

// ReplaceAfter is Replace for contents that rest on other work, which may go on while the draft is synced.
// The file is replaced once await has returned nil.
func ReplaceAfter(name, draftPath string, write func(io.Writer) error, await func() error) error {
	f, err := create(draftPath)
	if err != nil {
		return err
	}
	return (&draft{File: f, path: draftPath, await: await}).publish(name, write)
}

// newHiddenDraft is for a folder that nobody tidies. Where the system allows it the draft has no name, so that not
// even a kill leaves it behind.
func newHiddenDraft(path string) (*draft, error) {
	if f := createUnnamed(path); f != nil {
		return &draft{File: &File{f}, path: path, unnamed: true}, nil
	}
	f, err := create(path)
	return &draft{File: f, path: path}, err
}

func (d *draft) publish(name string, write func(io.Writer) error) error {
	err := errors.Join(d.fill(write), d.Close())
	if err == nil && d.await != nil {
		err = d.await()
	}
	if err == nil {
		err = Rename(d.path, name)
	}
	if err != nil {
		_ = os.Remove(d.path) // the first error is the one to report
		return err
	}
	return Sync(filepath.Dir(name))
}

func (d *draft) fill(write func(io.Writer) error) error {
	if err := write(d.File); err != nil {
		return err
	}
	if err := step("sync", d.path); err != nil {
		return err
	}
	if err := d.f.Sync(); err != nil || !d.unnamed {
		return err
	}
	return giveName(d.f, d.path)
}
