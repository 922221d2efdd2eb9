package work

import (
	"bufio"
	"io"
	"sort"
	"sync"

	"github.com/kithdb/kithdb/internal/disk"
	"github.com/kithdb/kithdb/internal/flat"
)

// A Tape is an append-only sequence of bytes. Its start lies in memory for as long as the budget has room,
// and the rest in a scratch file. It is safe for concurrent use.
type Tape struct {
	space    *Space
	mu       sync.RWMutex
	copying  sync.WaitGroup
	segments []segment // those in use, then empty ones that Reset kept
	used     int
	size     int64
	inMemory int64 // the length of the start that lies in segments
	held     int64
	file     *disk.File
}

type segment struct {
	start int64
	data  []byte
}

// NewTape returns an empty tape.
func NewTape(s *Space) *Tape {
	t := &Tape{space: s}
	s.AddSpiller(t, false)
	return t
}

// NewFileTape returns an empty tape that never takes memory, for data that is known not to fit.
func NewFileTape(s *Space) (*Tape, error) {
	f, err := s.OpenFile()
	return &Tape{space: s, file: f, inMemory: -1}, err
}

// Append adds p and returns its offset. A later View of just these bytes needs no copy while they are in memory.
func (t *Tape) Append(p []byte) (int64, error) {
	t.mu.Lock()
	at := t.size
	if at == t.inMemory {
		room, err := t.reserve(len(p))
		if err != nil || room != nil {
			t.size += int64(len(room))
			t.inMemory = t.size
			t.copying.Add(1) // fresh memory is slow to touch, so threads do that side by side
			t.mu.Unlock()
			copy(room, p)
			t.copying.Done()
			return at, err
		}
	}
	t.size += int64(len(p))
	err := t.openFile()
	t.mu.Unlock()
	if err == nil {
		_, err = t.file.WriteAt(p, at)
	}
	return at, err
}

// reserve returns n more bytes of one segment, or nil if the budget has no room.
func (t *Tape) reserve(n int) ([]byte, error) {
	for t.used == 0 || cap(t.segments[t.used-1].data)-len(t.segments[t.used-1].data) < n {
		if t.used == len(t.segments) {
			size := max(int64(n), 1<<10, min(t.held, t.space.Budget.size/256, max(4<<20, t.held/8), 32<<20))
			if size > slabPiece && t.space.Budget.size >= slabBudget {
				size = (size + 2<<20 - 1) &^ (2<<20 - 1) // whole huge pages
			}
			if !t.space.TryTake(size) {
				return nil, nil
			}
			data, err := allocTaken[byte](t.space, int(size), false)
			if err != nil {
				return nil, err
			}
			t.segments, t.held = append(t.segments, segment{data: data}), t.held+size
		}
		t.segments[t.used] = segment{t.size, t.segments[t.used].data[:0]}
		t.used++
	}
	last := &t.segments[t.used-1]
	last.data = last.data[:len(last.data)+n]
	return last.data[len(last.data)-n:], nil
}

func (t *Tape) openFile() (err error) {
	if t.file == nil {
		t.file, err = t.space.OpenFile()
	}
	return err
}

// Write implements io.Writer.
func (t *Tape) Write(p []byte) (int, error) {
	if _, err := t.Append(p); err != nil {
		return 0, err
	}
	return len(p), nil
}

// Len returns the bytes on the tape.
func (t *Tape) Len() int64 {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.size
}

// from returns the bytes in memory from off to the end of their segment.
func (t *Tape) from(off int64) []byte {
	s := &t.segments[sort.Search(t.used, func(i int) bool { return t.segments[i].start > off })-1]
	return s.data[off-s.start:]
}

// ReadAt implements io.ReaderAt.
func (t *Tape) ReadAt(p []byte, off int64) (n int, err error) {
	t.mu.RLock()
	for n < len(p) && off+int64(n) < t.inMemory {
		n += copy(p[n:], t.from(off+int64(n)))
	}
	file, past := t.file, off+int64(len(p)) > t.size
	t.mu.RUnlock()
	if past {
		return n, io.ErrUnexpectedEOF
	} else if n < len(p) {
		more, err := file.ReadAt(p[n:], off+int64(n))
		return n + more, err
	}
	return n, nil
}

// View returns the n bytes at off, in place or else read into *buf. They are valid until the tape next spills.
func (t *Tape) View(off int64, n int, buf *[]byte) ([]byte, error) {
	t.mu.RLock()
	if off < t.inMemory {
		if b := t.from(off); len(b) >= n {
			t.mu.RUnlock()
			return b[:n], nil
		}
	}
	t.mu.RUnlock()
	*buf = flat.Resize(*buf, n)
	_, err := t.ReadAt(*buf, off)
	return *buf, err
}

// An Extent is a stretch of a tape.
type Extent struct{ Off, Len int64 }

// Reader streams an extent through a buffer of the given size.
func (t *Tape) Reader(e Extent, buffer int) *bufio.Reader {
	return bufio.NewReaderSize(io.NewSectionReader(t, e.Off, e.Len), int(min(int64(buffer), e.Len)))
}

// Held implements Spiller.
func (t *Tape) Held() int64 {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.held
}

// Spill implements Spiller.
func (t *Tape) Spill() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.copying.Wait()
	for _, s := range t.segments[:t.used] {
		if err := t.openFile(); err != nil {
			return err
		}
		if _, err := t.file.WriteAt(s.data, s.start); err != nil {
			return err
		}
	}
	t.release()
	return nil
}

func (t *Tape) release() {
	for _, s := range t.segments {
		Release(t.space, s.data)
	}
	t.segments, t.used, t.held, t.inMemory = nil, 0, 0, min(0, t.inMemory)
}

// Forget frees the memory of the bytes before off, which nobody will read again.
func (t *Tape) Forget(off int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for ; t.used > 1 && t.segments[1].start <= off; t.used-- {
		t.held -= int64(cap(t.segments[0].data))
		Release(t.space, t.segments[0].data)
		t.segments = t.segments[1:]
	}
}

// Reset empties the tape and keeps its memory and file for what comes next.
func (t *Tape) Reset() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.used, t.size, t.inMemory = 0, 0, min(0, t.inMemory)
}

// Close frees the tape.
func (t *Tape) Close() {
	t.space.RemoveSpiller(t)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.release()
	t.space.CloseFile(t.file)
	t.file, t.size = nil, 0
}
