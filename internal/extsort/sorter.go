package extsort

// This file sorts fixed records that need not fit in memory.

import (
	"errors"
	"math/bits"
	"sync"

	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/parallel"
	"github.com/kithdb/kithdb/internal/spill"
	"github.com/kithdb/kithdb/internal/work"
)

const (
	buckets        = 1 << digitBits
	mostLanes      = 16      // more would only make the runs shorter
	leastRun       = 1 << 10 // records; a shorter run is smaller than its table of buckets
	mostRun        = 1 << 30 // the places in a run have 32 bits
	buffersPerLane = 3       // buf, tmp and sorted
	// A read of a run should get at least so much: records from memory, or bytes from disk.
	leastMemoryRead = 64
	leastDiskRead   = 256 << 10
)

// A Sorter orders records by key. Records with equal keys come back in an order that depends on budget and threads.
//
// It sorts by distribution. Each run of records is split into buckets by the top digit of the key, and packed.
// In the end a few buckets at a time are collected from all runs and sorted, so there is no merge.
type Sorter[T Record] struct {
	space  *work.Space
	memory []T
	lanes  []lane[T]
	onDisk bool
	least  uint64 // a key lies in bucket (key − least) >> shift
	shift  uint

	mu      sync.Mutex
	records *spill.Buffer
	starts  *spill.Buffer // of the buckets within each run
	runs    []run
	sizes   [buckets]int64
}

// A run is an offset into each of the two spill buffers.
type run struct {
	records, starts int64
	packing
}

// A lane is the memory of one thread.
type lane[T Record] struct {
	sync.Mutex
	buf, tmp []T
	sorted   []T // waits to be passed on while the lane sorts its next records
	starts   [buckets + 1]uint32
}

// NewSorter returns a sorter for about expect records with keys up to maxKey. It takes at most limit bytes for good,
// and more only while nothing else needs them.
func NewSorter[T Record](s *work.Space, maxKey uint64, expect, limit int64) (*Sorter[T], error) {
	room := limit / int64(flat.Size[T]())
	// A second lane must have work, and must not make the runs short.
	lanes := max(1, min(int64(s.Threads), mostLanes, expect/inCache, room/(64*inCache)))
	n := min(room/buffersPerLane/lanes, mostRun)
	packed := flat.Size[T]() - 8 + bytesFor(max(0, bits.Len64(maxKey)-digitBits))
	onDisk := expect*int64(packed) > limit/4*3
	if !onDisk { // short runs stay in the processor's cache
		n = min(n, expect, max(4*inCache, expect/256))
	}
	n = max(n, leastRun)
	memory, err := arena.Alloc[T](s.Arena, int(buffersPerLane*n*lanes), "sorting")
	if err != nil {
		return nil, err
	}
	sorter := &Sorter[T]{space: s, memory: memory, lanes: make([]lane[T], lanes), onDisk: onDisk}
	for i := range lanes {
		l := &sorter.lanes[i]
		l.buf = memory[i*n:][:0:n]
		l.tmp = memory[(lanes+i)*n:][:n]
		l.sorted = memory[(2*lanes+i)*n:][:0:n]
	}
	return sorter, sorter.open(bits.Len64(maxKey))
}

// open makes the spill buffers for keys that lie within 2^width of the least.
func (s *Sorter[T]) open(width int) (err error) {
	s.shift = uint(max(0, width-digitBits))
	s.starts = spill.NewBuffer(s.space)
	if s.onDisk {
		s.records, err = spill.NewFileBuffer(s.space)
	} else {
		s.records = spill.NewBuffer(s.space)
	}
	return err
}

// Add takes a copy of the records. Threads with different numbers may call it at once.
func (s *Sorter[T]) Add(thread int, records []T) error {
	l := &s.lanes[thread%len(s.lanes)]
	l.Lock()
	defer l.Unlock()
	for len(records) > 0 {
		n := min(len(records), cap(l.buf)-len(l.buf))
		l.buf = append(l.buf, records[:n]...)
		records = records[n:]
		if len(l.buf) == cap(l.buf) {
			if err := s.distribute(l); err != nil {
				return err
			}
		}
	}
	return nil
}

// distribute makes a run of what a lane holds.
func (s *Sorter[T]) distribute(l *lane[T]) error {
	from := l.buf
	to := l.tmp[:len(l.buf)]
	least := s.least
	shift := s.shift % 64 // spares the loops a check for an oversized shift
	l.buf = l.buf[:0]
	if len(from) == 0 {
		return nil
	}
	var next [buckets]uint32
	for i := range from {
		next[(keyOf(&from[i])-least)>>shift%buckets]++
	}
	s.mu.Lock()
	for b, n := range next {
		s.sizes[b] += int64(n)
		next[b] = l.starts[b]
		l.starts[b+1] = l.starts[b] + n
	}
	s.mu.Unlock()
	for i := range from {
		b := (keyOf(&from[i]) - least) >> shift % buckets
		to[next[b]] = from[i]
		next[b]++
	}
	packed, form := pack(flat.Bytes(from[:cap(from)]), to, least, shift)
	records, err := s.records.Append(packed)
	starts, failed := s.starts.Append(flat.Bytes(l.starts[:]))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.runs = append(s.runs, run{records, starts, form})
	return errors.Join(err, failed, s.space.Err())
}

// Drain passes all records in order, a batch at a time, and frees the sorter. A batch is each's to change for one call.
// The calls do not overlap, but they may come from any goroutine.
func (s *Sorter[T]) Drain(each func(sorted []T) error) error {
	defer s.Close()
	err := parallel.For(len(s.lanes), len(s.lanes), func(_, i int) error { return s.distribute(&s.lanes[i]) })
	bounds := make([]int, 1, len(s.lanes)+1) // of the buckets that each lane takes next
	for err == nil {
		bounds = s.divide(bounds)
		// One job passes on what the lanes sorted in the round before, while the others sort the next buckets.
		err = parallel.For(len(s.lanes), len(bounds), func(_, job int) error {
			if job == 0 {
				return s.passOn(each)
			}
			return s.sortBuckets(&s.lanes[job-1], bounds[job-1], bounds[job])
		})
		for i := range s.lanes {
			l := &s.lanes[i]
			l.buf, l.sorted = l.sorted[:0], l.buf
		}
		next := bounds[len(bounds)-1]
		if len(bounds) == 1 && err == nil { // no lane took anything: this is the end, or a bucket that is too large
			if next == buckets {
				break
			}
			err = s.drainLarge(next, each)
			next++
		}
		bounds = append(bounds[:0], next)
	}
	return err
}

func (s *Sorter[T]) passOn(each func([]T) error) (err error) {
	for i := 0; err == nil && i < len(s.lanes); i++ {
		if sorted := s.lanes[i].sorted; len(sorted) > 0 {
			err = each(sorted)
		}
	}
	return err
}

// divide gives the lanes the buckets from bounds[0] on, up to one that is too large for a lane. A lane takes few enough
// records to sort them in the processor's cache, unless that would make the reads of the runs too short.
func (s *Sorter[T]) divide(bounds []int) []int {
	perRead := int64(leastMemoryRead)
	if s.onDisk {
		perRead = int64(leastDiskRead / flat.Size[T]())
	}
	room := int64(len(s.lanes[0].tmp))
	enough := min(room, max(2*inCache, perRead*int64(len(s.runs))))
	b := bounds[0]
	for len(bounds) <= len(s.lanes) && b < buckets && s.sizes[b] <= room {
		size := s.sizes[b]
		b++
		for b < buckets && size+s.sizes[b] <= enough {
			size += s.sizes[b]
			b++
		}
		bounds = append(bounds, b)
	}
	return bounds
}

// eachPiece reads the buckets from lo up to hi of every run into a lane's tmp, and passes them with their starts.
// The first start is 0.
func (s *Sorter[T]) eachPiece(l *lane[T], lo, hi int, each func(packed []byte, form packing, starts []uint32) error) error {
	starts := make([]uint32, hi-lo+1)
	packed := flat.Bytes(l.tmp)
	for _, r := range s.runs {
		if _, err := s.starts.ReadAt(flat.Bytes(starts), r.starts+4*int64(lo)); err != nil {
			return err
		}
		first := starts[0]
		for i := range starts {
			starts[i] -= first
		}
		if _, err := s.records.ReadAt(packed[:int(starts[hi-lo])*r.size()], r.records+int64(first)*int64(r.size())); err != nil {
			return err
		}
		if err := each(packed, r.packing, starts); err != nil {
			return err
		}
	}
	return s.space.Err()
}

func (s *Sorter[T]) leastOf(bucket int) uint64 { return s.least + uint64(bucket)<<s.shift }

// sortBuckets fills a lane with the buckets from lo up to hi. It gathers each in a place of its own, and sorts it there.
func (s *Sorter[T]) sortBuckets(l *lane[T], lo, hi int) error {
	ends := make([]int, hi-lo) // of what each bucket has so far
	total := 0
	for i := range ends {
		ends[i] = total
		total += int(s.sizes[lo+i])
	}
	l.buf = l.buf[:total]
	err := s.eachPiece(l, lo, hi, func(packed []byte, form packing, starts []uint32) error {
		for i, end := range ends {
			if n := int(starts[i+1] - starts[i]); n > 0 {
				unpack(l.buf[end:end+n], packed[int(starts[i])*form.size():], form, s.leastOf(lo+i), s.shift)
				ends[i] += n
			}
		}
		return nil
	})
	for i := 0; err == nil && i < len(ends); i++ {
		Radix(l.buf[ends[i]-int(s.sizes[lo+i]):ends[i]], l.tmp, 1)
	}
	return err
}

// drainLarge passes a bucket that no lane can hold through a sorter on the next digit, if its keys differ at all.
func (s *Sorter[T]) drainLarge(bucket int, each func([]T) error) error {
	l := &s.lanes[0]
	feed := func(take func() error) error {
		return s.eachPiece(l, bucket, bucket+1, func(packed []byte, form packing, starts []uint32) error {
			l.buf = l.buf[:starts[1]]
			defer func() { l.buf = l.buf[:0] }()
			unpack(l.buf, packed, form, s.leastOf(bucket), s.shift)
			if len(l.buf) == 0 {
				return nil
			}
			return take()
		})
	}
	if s.shift == 0 {
		return feed(func() error { return each(l.buf) })
	}
	inner := &Sorter[T]{space: s.space, lanes: s.lanes, onDisk: s.onDisk, least: s.leastOf(bucket)}
	defer inner.Close()
	if err := inner.open(int(s.shift)); err != nil {
		return err
	}
	if err := feed(func() error { return inner.distribute(l) }); err != nil {
		return err
	}
	return inner.Drain(each)
}

// Close frees the sorter.
func (s *Sorter[T]) Close() {
	arena.Release(s.space.Arena, s.memory)
	s.memory = nil
	s.lanes = nil
	s.records.Close()
	s.starts.Close()
}
