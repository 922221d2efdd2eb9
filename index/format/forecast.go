package format

// This file foresees that an input will fill the disk. What a byte of input turns into depends on its kind, its
// compression, its ids and its other columns, so that rate is measured on the first part of the input.

import (
	"sync"

	"github.com/kithdb/kithdb/internal/disk"
	"github.com/kithdb/kithdb/internal/work"
	"github.com/kithdb/kithdb/storage"
)

const (
	looks = 256 // at the scratch files, in the course of one input
	// So many looks lie between the first spill and the first forecast, so that a dense beginning cannot decide it.
	leastLooks = 4
)

// A forecast watches the scratch files grow while an input of known size is read.
type forecast struct {
	mu            sync.Mutex
	next          int64 // bytes of input, at the next look
	read, scratch int64 // at the first look that found any scratch
}

// check refuses an input whose rest would spill more than the disk has free. It errs on the side of going on.
func (f *forecast) check(s *work.Space, read, total int64) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if read < f.next || read >= total {
		return nil
	}
	step := total/looks + 1
	f.next = read + step
	scratch := s.ScratchBytes()
	if f.scratch == 0 {
		f.read = read
		f.scratch = scratch
	}
	if read-f.read < leastLooks*step {
		return nil
	}
	growth := scratch - f.scratch - s.Budget.Size() // up to a budget of it may have been read earlier
	rest := int64(float64(growth) / float64(read-f.read) * float64(total-read))
	free, known := disk.Free(s.Dir)
	if !known || rest <= free {
		return nil
	}
	return &storage.SpaceError{What: "reading this input alone", Dir: s.Dir, Need: scratch + rest, Have: scratch + free}
}
