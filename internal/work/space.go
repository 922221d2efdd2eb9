// Package work hands a job its share of the machine as one value.
package work

import (
	"context"
	"sync"

	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/disk"
	"github.com/kithdb/kithdb/internal/memory"
	"github.com/kithdb/kithdb/internal/progress"
)

// A Space is what one job holds: memory, threads, scratch files and the line to its owner.
// Close releases all of it, so a job that fails need not undo its steps one by one.
type Space struct {
	*arena.Arena
	progress.Reporter
	Threads int
	Dir     string // for scratch files

	mu    sync.Mutex
	files map[*disk.File]bool
}

// NewSpace starts a job that ends early when ctx does.
func NewSpace(ctx context.Context, b *memory.Budget, threads int, dir string) *Space {
	return &Space{
		Arena:    arena.New(b),
		Reporter: progress.Reporter{Context: ctx},
		Threads:  max(1, threads),
		Dir:      dir,
		files:    map[*disk.File]bool{},
	}
}

// OpenFile returns a scratch file, which lasts until CloseFile or Close.
func (s *Space) OpenFile() (*disk.File, error) {
	f, err := disk.Scratch(s.Dir)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[f] = true
	return f, nil
}

// CloseFile discards a scratch file, or does nothing with nil.
func (s *Space) CloseFile(f *disk.File) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.files[f] {
		delete(s.files, f)
		_ = f.Close() // nothing will read the contents
	}
}

// ScratchBytes returns what the scratch files take on their disk.
func (s *Space) ScratchBytes() (bytes int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for f := range s.files {
		bytes += f.Size()
	}
	return bytes
}

// Close releases every byte and file. No thread may still use them.
func (s *Space) Close() {
	for f := range s.files {
		s.CloseFile(f)
	}
	s.Arena.Close()
}
