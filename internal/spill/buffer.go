// Package spill has the buffer and the shelf, which lie in memory while the budget has room, and otherwise in a scratch file.
package spill

import (
	"bufio"
	"errors"
	"io"
	"sort"
	"sync"

	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/disk"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/memory"
	"github.com/kithdb/kithdb/internal/work"
)

// A Buffer is an append-only sequence of bytes. Its start lies in memory for as long as the budget has room,
// and the rest in a scratch file. It is safe for concurrent use.
type Buffer struct {
	space    *work.Space
	mu       sync.RWMutex
	copying  sync.WaitGroup
	segments []segment // those in use, then empty ones that Reset kept
	used     int
	size     int64
	inMemory int64 // the length of the start that lies in segments, or −1 if nothing ever will
	held     int64
	file     *disk.File
}

type segment struct {
	start int64
	data  []byte
}

// NewBuffer returns an empty buffer.
func NewBuffer(s *work.Space) *Buffer {
	b := &Buffer{space: s}
	s.AddSpiller(b, memory.Usual)
	return b
}

// NewFileBuffer returns an empty buffer that never takes memory, for data that is known not to fit.
func NewFileBuffer(s *work.Space) (*Buffer, error) {
	f, err := s.OpenFile()
	return &Buffer{space: s, file: f, inMemory: -1}, err
}

// Append adds p and returns its offset. A later View of just these bytes needs no copy while they are in memory.
func (b *Buffer) Append(p []byte) (int64, error) {
	b.mu.Lock()
	at := b.size
	if at == b.inMemory {
		room, err := b.reserve(len(p))
		if err != nil || room != nil {
			b.size += int64(len(room))
			b.inMemory = b.size
			b.copying.Add(1) // fresh memory is slow to touch, so threads do that side by side
			b.mu.Unlock()
			copy(room, p)
			b.copying.Done()
			return at, err
		}
	}
	b.size += int64(len(p))
	err := b.openFile()
	b.mu.Unlock()
	if err == nil {
		_, err = b.file.WriteAt(p, at)
	}
	return at, err
}

// reserve returns n more bytes of one segment, or nil if the budget has no room.
func (b *Buffer) reserve(n int) ([]byte, error) {
	for b.used == 0 || cap(b.segments[b.used-1].data)-len(b.segments[b.used-1].data) < n {
		if b.used == len(b.segments) {
			data, err := b.space.TryBytes(max(n, nextSegment(b.space, b.held)))
			if data == nil {
				return nil, err
			}
			b.segments = append(b.segments, segment{data: data})
			b.held += int64(len(data))
		}
		b.segments[b.used] = segment{b.size, b.segments[b.used].data[:0]}
		b.used++
	}
	last := &b.segments[b.used-1]
	last.data = last.data[:len(last.data)+n]
	return last.data[len(last.data)-n:], nil
}

// nextSegment returns the size of the next segment. Segments double up to 4 MiB, and then grow by an eighth up to 32 MiB.
// None exceeds 1/256 of the budget, since a fit has dozens of buffers, each with a segment that is partly empty.
func nextSegment(s *work.Space, held int64) int {
	return int(max(1<<10, min(held, s.Budget.Size()/256, max(4<<20, held/8), 32<<20))) &^ 7
}

func (b *Buffer) openFile() (err error) {
	if b.file == nil {
		b.file, err = b.space.OpenFile()
	}
	return err
}

// Write implements io.Writer.
func (b *Buffer) Write(p []byte) (int, error) {
	if _, err := b.Append(p); err != nil {
		return 0, err
	}
	return len(p), nil
}

// Len returns the bytes in the buffer.
func (b *Buffer) Len() int64 {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return b.size
}

// from returns the bytes in memory from off to the end of their segment.
func (b *Buffer) from(off int64) []byte {
	s := &b.segments[sort.Search(b.used, func(i int) bool { return b.segments[i].start > off })-1]
	return s.data[off-s.start:]
}

// ReadAt implements io.ReaderAt.
func (b *Buffer) ReadAt(p []byte, off int64) (n int, err error) {
	b.mu.RLock()
	for n < len(p) && off+int64(n) < b.inMemory {
		n += copy(p[n:], b.from(off+int64(n)))
	}
	file := b.file
	past := off+int64(len(p)) > b.size
	b.mu.RUnlock()
	if past {
		return n, io.ErrUnexpectedEOF
	}
	if n < len(p) {
		more, err := file.ReadAt(p[n:], off+int64(n))
		return n + more, err
	}
	return n, nil
}

// View returns the n bytes at off, in place or else read into *buf. They are valid until the buffer next spills.
func (b *Buffer) View(off int64, n int, buf *[]byte) ([]byte, error) {
	b.mu.RLock()
	if off < b.inMemory {
		if rest := b.from(off); len(rest) >= n {
			b.mu.RUnlock()
			return rest[:n], nil
		}
	}
	b.mu.RUnlock()
	*buf = flat.Resize(*buf, n)
	_, err := b.ReadAt(*buf, off)
	return *buf, err
}

// An Extent is a stretch of a buffer.
type Extent struct{ Off, Len int64 }

// Reader streams an extent through a buffer of the given size.
func (b *Buffer) Reader(e Extent, size int) *bufio.Reader {
	return bufio.NewReaderSize(io.NewSectionReader(b, e.Off, e.Len), int(min(int64(size), e.Len)))
}

// Held implements memory.Spiller.
func (b *Buffer) Held() int64 {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return b.held
}

// Spill implements memory.Spiller.
func (b *Buffer) Spill() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.copying.Wait()
	for _, s := range b.segments[:b.used] {
		if err := b.openFile(); err != nil {
			return err
		}
		if _, err := b.file.WriteAt(s.data, s.start); err != nil {
			return err
		}
	}
	b.release()
	return nil
}

func (b *Buffer) release() {
	for _, s := range b.segments {
		arena.Release(b.space.Arena, s.data)
	}
	b.segments = nil
	b.used = 0
	b.held = 0
	b.inMemory = min(0, b.inMemory)
}

// Forget frees the memory of the bytes before off, which nobody will read again.
func (b *Buffer) Forget(off int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for ; b.used > 1 && b.segments[1].start <= off; b.used-- {
		b.held -= int64(cap(b.segments[0].data))
		arena.Release(b.space.Arena, b.segments[0].data)
		b.segments = b.segments[1:]
	}
}

// Reset empties the buffer, and keeps its memory and file for what comes next. It returns the bytes that had overflowed
// to the file.
func (b *Buffer) Reset() (overflow int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	overflow = b.size - b.inMemory
	b.used = 0
	b.size = 0
	b.inMemory = min(0, b.inMemory)
	return overflow
}

// Grow gives a small buffer so many more bytes of memory, at the cost of what else can spill. No thread may use the buffer
// or hold any view.
func (b *Buffer) Grow(bytes int64) error {
	if bytes == 0 || b.held+bytes > b.space.Room()/4/int64(b.space.Threads) {
		return nil
	}
	data, err := arena.Alloc[byte](b.space.Arena, int(bytes+7)&^7, "a buffer")
	if err == nil {
		b.segments = append(b.segments, segment{data: data})
		b.held += int64(len(data))
	}
	if errors.Is(err, memory.ErrBudget) { // another job has taken the room
		return nil
	}
	return err
}

// Close frees the buffer.
func (b *Buffer) Close() {
	b.space.RemoveSpiller(b)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.release()
	b.space.CloseFile(b.file)
	b.file = nil
	b.size = 0
}
