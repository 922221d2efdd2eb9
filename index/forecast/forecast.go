// Package forecast foresees that a stage of an ingest will fill the disk. What an input turns into depends on its kind,
// its compression, its ids and its repeats, so that rate is measured on the first part of the stage.
package forecast

import (
	"sync"

	"github.com/kithdb/kithdb/internal/disk"
	"github.com/kithdb/kithdb/internal/work"
	"github.com/kithdb/kithdb/storage"
)

const (
	looks = 256 // at the disk, in the course of one stage
	// So many looks lie between the first bytes on disk and the first forecast, so that a dense beginning cannot decide it.
	leastLooks = 4
)

// A Forecast watches the files of a stage grow. It is safe for concurrent use.
type Forecast struct {
	// Later is what the stages after this one may take beyond its end. It only adds to the figure in a refusal.
	Later int64

	space *work.Space
	what  string
	total int64
	used  func() int64 // the bytes that the job has on disk
	start int64        // those at the start of the stage
	held  int64        // in memory at the start; they may be spilled during the stage, and tell nothing of its rate

	mu    sync.Mutex
	next  int64 // of the total, at the next look
	looks int   // that found any growth
}

// OfScratch begins a stage that fills scratch files while it goes through a total of bytes or rows, which is 0 if unknown.
// What names it in a refusal.
func OfScratch(s *work.Space, what string, total int64) *Forecast {
	return &Forecast{space: s, what: what, total: total, used: s.ScratchBytes, start: s.ScratchBytes(), held: s.Budget.Size() - s.Budget.Free()}
}

// OfOutput is like OfScratch for a stage that writes a result, and counts its bytes.
func OfOutput(s *work.Space, what string, total int64, written func() int64) *Forecast {
	scratch := s.ScratchBytes()
	return &Forecast{space: s, what: what, total: total, used: func() int64 { return scratch + written() }, start: scratch}
}

// Check refuses a stage whose rest would take more than the disk has free. It errs on the side of going on.
func (f *Forecast) Check(done int64) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if done <= f.next || done >= f.total {
		return nil
	}
	f.next = done + f.total/looks
	used := f.used()
	grown := used - f.start
	if grown > f.held {
		f.looks++
	}
	if f.looks <= leastLooks {
		return nil
	}
	rest := func(grown int64) int64 { return int64(float64(grown) / float64(done) * float64(f.total-done)) }
	free, known := disk.Free(f.space.Dir)
	if !known || rest(grown-f.held) <= free {
		return nil
	}
	return &storage.SpaceError{What: f.what, Dir: f.space.Dir, Need: used + rest(grown) + f.Later, Have: used + free}
}
