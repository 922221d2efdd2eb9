package extsort

import (
	"sort"

	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/work"
)

// leastWindow is the fewest records of one run that a merge holds, which bounds the runs merged at once.
const leastWindow = 128

// A Sorter orders records by key. Records with equal keys come back in an order that depends on the budget.
type Sorter[T Record] struct {
	space    *work.Space
	buf, tmp []T
	tape     *work.Tape
	runs     []work.Extent
}

// NewSorter returns a sorter for about expect records, which takes at most limit bytes.
func NewSorter[T Record](s *work.Space, expect, limit int64) (*Sorter[T], error) {
	n := int(max(8*leastWindow, min(expect, limit/2/int64(flat.Size[T]()), 1<<31)))
	both, err := work.Alloc[T](s, 2*n, "sorting")
	if err != nil {
		return nil, err
	}
	return &Sorter[T]{space: s, buf: both[:0], tmp: both[n:]}, nil
}

// Add takes a copy of the records.
func (s *Sorter[T]) Add(records []T) error {
	for len(records) > 0 {
		if len(s.buf) == len(s.tmp) {
			if err := s.spill(); err != nil {
				return err
			}
		}
		n := min(len(records), len(s.tmp)-len(s.buf))
		s.buf, records = append(s.buf, records[:n]...), records[n:]
	}
	return nil
}

func (s *Sorter[T]) spill() (err error) {
	if s.tape == nil {
		if s.tape, err = work.NewFileTape(s.space); err != nil {
			return err
		}
	}
	Radix(s.buf, s.tmp, s.space.Threads)
	run := flat.Bytes(s.buf)
	off, err := s.tape.Append(run)
	s.runs, s.buf = append(s.runs, work.Extent{Off: off, Len: int64(len(run))}), s.buf[:0]
	if err != nil {
		return err
	}
	return s.space.Err()
}

// Drain passes all records in order, a batch at a time, and frees the sorter. A batch is valid for one call.
func (s *Sorter[T]) Drain(each func(sorted []T) error) error {
	defer s.Close()
	if len(s.runs) == 0 {
		Radix(s.buf, s.tmp, s.space.Threads)
		if len(s.buf) == 0 {
			return nil
		}
		return each(s.buf)
	}
	if err := s.spill(); err != nil {
		return err
	}
	for ways := len(s.tmp) / 2 / leastWindow; len(s.runs) > ways; {
		off := s.tape.Len()
		err := s.merge(s.runs[:ways], func(sorted []T) error {
			_, err := s.tape.Append(flat.Bytes(sorted))
			return err
		})
		if err != nil {
			return err
		}
		s.runs = append(s.runs[ways:], work.Extent{Off: off, Len: s.tape.Len() - off})
	}
	return s.merge(s.runs, each)
}

// merge holds a window of each run. The least last key of the windows bounds what is safe to emit, and those
// records are sorted together, which costs far less than taking each from a heap.
func (s *Sorter[T]) merge(runs []work.Extent, each func([]T) error) error {
	size := int64(flat.Size[T]())
	width := min(len(s.tmp)/2/len(runs), 1<<15)
	all := s.buf[:len(s.tmp)]
	windows, batch := make([][]T, len(runs)), all[width*len(runs):]
	for {
		bound := ^uint64(0)
		for r := range runs {
			run, w := &runs[r], windows[r]
			if len(w) <= width/2 && run.Len > 0 {
				home := all[r*width:][:width]
				kept := copy(home, w)
				w = home[:kept+int(min(int64(width-kept), run.Len/size))]
				fresh := flat.Bytes(w[kept:])
				if _, err := s.tape.ReadAt(fresh, run.Off); err != nil {
					return err
				}
				windows[r], run.Off, run.Len = w, run.Off+int64(len(fresh)), run.Len-int64(len(fresh))
			}
			if run.Len > 0 {
				bound = min(bound, Key(&w[len(w)-1]))
			}
		}
		batch = batch[:0]
		for r, w := range windows {
			n := sort.Search(len(w), func(i int) bool { return Key(&w[i]) > bound })
			batch, windows[r] = append(batch, w[:n]...), w[n:]
		}
		if len(batch) == 0 {
			return nil
		}
		Radix(batch, s.tmp, s.space.Threads)
		if err := each(batch); err != nil {
			return err
		}
		if err := s.space.Err(); err != nil {
			return err
		}
	}
}

// Close frees the sorter.
func (s *Sorter[T]) Close() {
	work.Release(s.space, s.buf)
	if s.tape != nil {
		s.tape.Close()
	}
	*s = Sorter[T]{space: s.space}
}
