package storage

// This file tells cheaply whether anything was published since some moment.

import (
	"io/fs"
	"os"
)

// A Mark stands for the manifest of one moment. It keeps that file open, so that no later one can get its inode.
// A nil Mark is always stale.
type Mark struct {
	file *os.File
	info fs.FileInfo
}

// Mark returns a mark, or nil if the manifest cannot be opened. Read the manifest after this, and not before.
func (s *Store) Mark() *Mark {
	f, err := os.Open(s.path(manifestFile))
	if err != nil {
		return nil
	}
	info, err := f.Stat()
	if err != nil {
		_ = f.Close() // it was not even read
		return nil
	}
	return &Mark{f, info}
}

// Stale reports whether another manifest has taken the place of the marked one. It costs one system call.
func (m *Mark) Stale() bool {
	if m == nil {
		return true
	}
	now, err := os.Stat(m.file.Name())
	return err != nil || !os.SameFile(m.info, now)
}

// Close frees the mark.
func (m *Mark) Close() {
	if m != nil {
		_ = m.file.Close() // it was not even read
	}
}
