package work

import (
	"context"
	"slices"
	"sync"

	"github.com/kithdb/kithdb/internal/disk"
)

// Progress says how far one stage of a job has come. Total is 0 while it is unknown.
type Progress struct {
	Stage       string
	Unit        string // what Done and Total count: "bytes", "links", "nodes" or "passes"
	Done, Total int64
}

// A Spiller holds budgeted memory that it can move to disk.
type Spiller interface {
	Held() int64
	Spill() error
}

// A Space is what one job holds. Close releases all of it, so a job that fails need not undo its steps one by one.
//
// Take, Alloc and MakeRoom may spill, which invalidates views of tapes. Call them only while no thread holds a view.
type Space struct {
	Budget   *Budget
	Threads  int
	Dir      string // for scratch files
	Progress func(Progress)

	ctx      context.Context
	mu       sync.Mutex
	held     int64
	mapped   map[*byte][]byte
	files    map[*disk.File]bool
	slab     slab
	spillers []Spiller // cheapest to spill first
}

// NewSpace starts a job that ends early when ctx does.
func NewSpace(ctx context.Context, b *Budget, threads int, dir string) *Space {
	s := &Space{
		Budget: b, Threads: max(1, threads), Dir: dir, ctx: ctx,
		mapped: map[*byte][]byte{}, files: map[*disk.File]bool{},
	}
	s.slab.space = s
	s.AddSpiller(&s.slab, false)
	return s
}

// Err returns the reason why the job should stop, if there is one.
func (s *Space) Err() error { return s.ctx.Err() }

// Report passes progress to the job's owner, and returns Err.
func (s *Space) Report(stage, unit string, done, total int64) error {
	if s.Progress != nil {
		s.Progress(Progress{stage, unit, done, total})
	}
	return s.Err()
}

// TryTake takes n bytes for something that could as well lie on disk, if a quarter of the budget stays free.
func (s *Space) TryTake(n int64) bool { return s.take(n, s.Budget.size/4) }

func (s *Space) take(n, spare int64) bool {
	if !s.Budget.TryTake(n, spare) {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.held += n
	return true
}

// Take takes n bytes, spilling what it must. What names the need in a refusal.
func (s *Space) Take(n int64, what string) error {
	for !s.take(n, 0) {
		if err := s.MakeRoom(n); err != nil {
			return err
		}
		if short := n - s.Budget.Free(); short > 0 {
			have := s.Budget.size + Reserve
			return &BudgetError{What: what, Need: have + short + (s.Budget.size+short)/4, Have: have}
		}
	}
	return nil
}

// Give returns n bytes.
func (s *Space) Give(n int64) {
	s.Budget.Give(n)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.held -= n
}

// Room returns the most that Take could give now.
func (s *Space) Room() int64 {
	room := s.Budget.Free()
	if c := s.Budget.cache; c != nil {
		room += c.Held()
	}
	for _, sp := range s.listSpillers() {
		room += sp.Held()
	}
	return room
}

// MakeRoom spills until n bytes are free or nothing is left to spill.
func (s *Space) MakeRoom(n int64) error {
	if c := s.Budget.cache; c != nil && s.Budget.Free() < n {
		c.Shed()
	}
	for _, sp := range s.listSpillers() {
		if s.Budget.Free() >= n {
			break
		}
		if err := sp.Spill(); err != nil {
			return err
		}
	}
	return nil
}

func (s *Space) listSpillers() []Spiller {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.spillers)
}

// AddSpiller offers sp for spilling: as a last resort, or else before the others.
func (s *Space) AddSpiller(sp Spiller, lastResort bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := min(1, len(s.spillers)) // after the slab
	if lastResort {
		at = len(s.spillers)
	}
	s.spillers = slices.Insert(s.spillers, at, sp)
}

// RemoveSpiller undoes AddSpiller.
func (s *Space) RemoveSpiller(sp Spiller) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.spillers = slices.DeleteFunc(s.spillers, func(o Spiller) bool { return o == sp })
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

// Close releases every byte and file. No thread may still use them.
func (s *Space) Close() {
	for f := range s.files {
		s.CloseFile(f)
	}
	for _, m := range s.mapped {
		unmap(m)
	}
	noteMapped(s.slab.discarded) // which was taken off twice
	clear(s.mapped)
	s.slab = slab{space: s, closed: true}
	s.spillers = nil
	s.Give(s.held)
}
