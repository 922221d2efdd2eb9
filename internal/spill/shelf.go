package spill

// This file has the shelf, which keeps blocks of words.

import (
	"sync"
	"unsafe"

	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/bitpack"
	"github.com/kithdb/kithdb/internal/disk"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/memory"
	"github.com/kithdb/kithdb/internal/work"
)

// A Codec gives a block its form on disk.
type Codec interface {
	// Encode appends that form. It may overwrite the words.
	Encode(to []byte, words []uint32) []byte
	Decode(words []uint32, from []byte)
}

// Packed is the Codec for words that are mostly small.
type Packed struct{}

// Encode implements Codec.
func (Packed) Encode(to []byte, words []uint32) []byte { return bitpack.Append(to, words) }

// Decode implements Codec.
func (Packed) Decode(words []uint32, from []byte) { bitpack.Unpack(words, from) }

// A Shelf holds blocks of words: ready to read while the budget has room, and otherwise encoded in a scratch file.
// Threads may put at once, or get at once.
type Shelf struct {
	space    *work.Space
	codec    Codec
	mu       sync.Mutex
	blocks   []block
	segments [][]byte
	free     []uint32 // the rest of the last segment
	held     int64
	file     *disk.File // once there is one, no block goes to memory
	size     int64
}

type block struct {
	memory       *uint32
	off          int64
	words, bytes uint32
}

// Scratch is what one thread needs to use shelves.
type Scratch struct {
	words []uint32
	bytes []byte
}

// NewShelf returns an empty shelf.
func NewShelf(s *work.Space, c Codec) *Shelf {
	shelf := &Shelf{space: s, codec: c}
	s.AddSpiller(shelf, memory.Usual)
	return shelf
}

// Len returns the number of blocks.
func (s *Shelf) Len() int { return len(s.blocks) }

// IsOnDisk reports whether the shelf has begun a scratch file.
func (s *Shelf) IsOnDisk() bool { return s.file != nil }

// Put adds the parts as one block, and returns its number.
func (s *Shelf) Put(scratch *Scratch, parts ...[]uint32) (int, error) {
	words := 0
	for _, part := range parts {
		words += len(part)
	}
	s.mu.Lock()
	room, err := s.reserve(words)
	number := len(s.blocks)
	s.blocks = append(s.blocks, block{memory: unsafe.SliceData(room), words: uint32(words)})
	s.mu.Unlock()
	if err != nil {
		return 0, err
	}
	if room == nil {
		return number, s.write(number, scratch, parts...)
	}
	for _, part := range parts {
		room = room[copy(room, part):]
	}
	return number, nil
}

// reserve returns n words of a segment, or nil if the block must go to the file.
func (s *Shelf) reserve(n int) ([]uint32, error) {
	if s.file == nil && len(s.free) <= n {
		segment, err := s.space.TryBytes(max(4*n+4, s.nextSegment()))
		if segment == nil {
			if err == nil {
				s.file, err = s.space.OpenFile()
			}
			return nil, err
		}
		s.segments = append(s.segments, segment)
		s.held += int64(len(segment))
		s.free = flat.Cast[uint32](segment)
	}
	if s.file != nil {
		return nil, nil
	}
	room := s.free[:n]
	s.free = s.free[n:]
	return room, nil
}

// nextSegment returns the size of the next segment. The first ones are sized for the arena's slabs, which recycle them.
func (s *Shelf) nextSegment() int {
	const (
		least    = 64 << 10  // a smaller array comes from the Go heap
		recycled = 512 << 10 // the largest of the first segments
		many     = 64        // segments, after which they grow as those of a Buffer do
	)
	size := nextSegment(s.space, s.held)
	if len(s.segments) > many {
		return size
	}
	if size >= least/4 && s.space.Budget.Size() >= 256*least {
		size = max(size, least)
	}
	return min(size, recycled)
}

// write puts a block in the file.
func (s *Shelf) write(number int, scratch *Scratch, parts ...[]uint32) error {
	scratch.words = scratch.words[:0]
	for _, part := range parts {
		scratch.words = append(scratch.words, part...)
	}
	scratch.bytes = s.codec.Encode(scratch.bytes[:0], scratch.words)
	s.mu.Lock()
	off := s.size
	s.size += int64(len(scratch.bytes))
	s.blocks[number] = block{off: off, words: uint32(len(scratch.words)), bytes: uint32(len(scratch.bytes))}
	s.mu.Unlock()
	_, err := s.file.WriteAt(scratch.bytes, off)
	return err
}

// Get returns a block, which must not be changed. It is valid until the scratch is used again or the shelf spills.
func (s *Shelf) Get(number int, scratch *Scratch) ([]uint32, error) {
	b := &s.blocks[number]
	if b.memory != nil {
		return unsafe.Slice(b.memory, b.words), nil
	}
	scratch.bytes = flat.Resize(scratch.bytes, int(b.bytes))
	if _, err := s.file.ReadAt(scratch.bytes, b.off); err != nil {
		return nil, err
	}
	scratch.words = flat.Resize(scratch.words, int(b.words))
	s.codec.Decode(scratch.words, scratch.bytes)
	return scratch.words, nil
}

// Held implements memory.Spiller.
func (s *Shelf) Held() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.held
}

// Spill implements memory.Spiller.
func (s *Shelf) Spill() (err error) {
	if s.held == 0 {
		return nil
	}
	if s.file == nil {
		s.file, err = s.space.OpenFile()
	}
	var scratch Scratch
	for number := 0; err == nil && number < len(s.blocks); number++ {
		if b := s.blocks[number]; b.memory != nil {
			err = s.write(number, &scratch, unsafe.Slice(b.memory, b.words))
		}
	}
	if err == nil {
		s.release()
	}
	return err
}

func (s *Shelf) release() {
	for _, segment := range s.segments {
		arena.Release(s.space.Arena, segment)
	}
	s.segments = nil
	s.free = nil
	s.held = 0
}

// Close frees the shelf, or does nothing with nil.
func (s *Shelf) Close() {
	if s == nil {
		return
	}
	s.space.RemoveSpiller(s)
	s.release()
	s.space.CloseFile(s.file)
	s.file = nil
	s.blocks = nil
}
