package engine

import (
	"io"

	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/disk"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/memory"
)

// Rows holds one R for each node: in memory if the budget has room, and otherwise in a scratch file, wave by wave.
// R has no pointers and no padding, and its size is a multiple of four bytes. Zero words at its end cost no disk traffic.
type Rows[R any] struct {
	engine *Engine
	Schedule
	brief  func(*R) uint32
	briefs []uint32 // always in memory, if there is a brief
	memory []R
	file   *disk.File
	halo   *halo[R] // how passes over one graph reach the rows in file
	pinned bool     // a pass is reading memory
}

// A row's brief is one word that its neighbours read in its place. Most nodes lie within one community, which a word
// can name, so most links need neither a cache miss nor the disk. The brief of any other row has the bit Whole.
const Whole = 1 << 31

// BriefBytes is the memory of a node's brief.
const BriefBytes = 4

// NewRows returns zero rows, to be set by Update or Fill. Without a brief, every row is read whole.
func NewRows[R any](e *Engine, nodes uint32, brief func(*R) uint32) (r *Rows[R], err error) {
	r = &Rows[R]{engine: e, Schedule: newSchedule(nodes), brief: brief}
	if brief != nil {
		if r.briefs, err = arena.Alloc[uint32](e.Space.Arena, int(nodes), "the briefs of the rows"); err != nil {
			return nil, err
		}
	}
	if room := e.Space.Room(); int64(nodes)*int64(flat.Size[R]()) <= room-room/4 {
		r.memory, err = arena.Alloc[R](e.Space.Arena, int(nodes), "the rows")
		arena.Touch(r.memory, e.Space.Threads)
		e.Space.AddSpiller(r, memory.Last)
		return r, err
	}
	return r, r.openFile()
}

func (r *Rows[R]) openFile() (err error) {
	if r.file, err = r.engine.Space.OpenFile(); err == nil {
		_, err = r.file.WriteAt([]byte{0}, r.offset(Waves, 0)) // the hole before it reads as zeros
	}
	return err
}

func (r *Rows[R]) offset(wave int, seat uint32) int64 {
	return (int64(wave)*int64(r.waveSeats()) + int64(seat)) * int64(flat.Size[R]())
}

// Held implements memory.Spiller.
func (r *Rows[R]) Held() int64 {
	if r.pinned {
		return 0
	}
	return int64(len(r.memory) * flat.Size[R]())
}

// Spill implements memory.Spiller.
func (r *Rows[R]) Spill() (err error) {
	if r.Held() == 0 {
		return nil
	}
	err = r.openFile()
	for lo := uint32(0); err == nil && lo < r.Nodes; lo = r.blockEnd(lo) {
		_, err = r.file.WriteAt(flat.Bytes(r.memory[lo:r.blockEnd(lo)]), r.offset(r.Wave(lo), r.seat(lo)))
	}
	arena.Release(r.engine.Space.Arena, r.memory)
	r.memory = nil
	return err
}

// noteBriefs takes the briefs of the rows of consecutive nodes.
func (r *Rows[R]) noteBriefs(first uint32, rows []R) {
	if r.briefs != nil {
		for i := range rows {
			r.briefs[int(first)+i] = r.brief(&rows[i])
		}
	}
}

// blocks passes the rows in node order, a block at a time, and with write keeps what f makes of them.
func (r *Rows[R]) blocks(write bool, f func(first uint32, rows []R) error) (err error) {
	defer r.pin()()
	var buf []R
	for lo := uint32(0); err == nil && lo < r.Nodes; lo = r.blockEnd(lo) {
		if r.file == nil {
			err = f(lo, r.memory[lo:r.blockEnd(lo)])
			continue
		}
		buf = flat.Resize(buf, int(r.blockEnd(lo)-lo))
		off := r.offset(r.Wave(lo), r.seat(lo))
		if _, err = r.file.ReadAt(flat.Bytes(buf), off); err == nil {
			err = f(lo, buf)
		}
		if err == nil && write {
			_, err = r.file.WriteAt(flat.Bytes(buf), off)
		}
		if err == nil {
			err = r.engine.Space.Err()
		}
	}
	if write && r.halo != nil {
		r.halo.stale = true
	}
	return err
}

func (r *Rows[R]) pin() (unpin func()) {
	r.pinned = true
	return func() { r.pinned = false }
}

func (r *Rows[R]) each(write bool, f func(node uint32, row *R) error) error {
	return r.blocks(write, func(first uint32, rows []R) error {
		for i := range rows {
			if err := f(first+uint32(i), &rows[i]); err != nil {
				return err
			}
		}
		if write {
			r.noteBriefs(first, rows)
		}
		return nil
	})
}

// Each passes every row in node order, on every rank. It must not be changed.
func (r *Rows[R]) Each(f func(node uint32, row *R) error) error { return r.each(false, f) }

// Update passes every row in node order, on every rank, and keeps the changes.
func (r *Rows[R]) Update(f func(node uint32, row *R) error) error { return r.each(true, f) }

// Fill sets the rows from a source that passes every node once, in order. Set takes a node's row, which is zero.
func (r *Rows[R]) Fill(source func(set func(node uint32) (*R, error)) error) error {
	defer r.pin()()
	if r.file == nil {
		defer r.noteBriefs(0, r.memory)
		return source(func(node uint32) (*R, error) { return &r.memory[node], nil })
	}
	var block []R
	first := uint32(0)
	flush := func() error {
		r.noteBriefs(first, block)
		_, err := r.file.WriteAt(flat.Bytes(block), r.offset(r.Wave(first), r.seat(first)))
		return err
	}
	err := source(func(node uint32) (_ *R, err error) {
		if node == first+uint32(len(block)) {
			err = flush()
			first, block = node, flat.Resize(block, int(r.blockEnd(node)-node))
			clear(block)
		}
		return &block[node-first], err
	})
	if err != nil {
		return err
	}
	return flush()
}

func (r *Rows[R]) save(w io.Writer) error {
	var packed []byte
	return r.blocks(false, func(_ uint32, rows []R) error {
		packed = packed[:0]
		for i := range rows {
			packed = pack(packed, &rows[i], usedWords(&rows[i]))
		}
		_, err := w.Write(packed)
		return err
	})
}

func (r *Rows[R]) load(from io.Reader) error {
	var length [1]byte
	return r.Update(func(_ uint32, row *R) error {
		words := flat.Words(row)
		clear(words)
		_, err := io.ReadFull(from, length[:])
		if err == nil {
			_, err = io.ReadFull(from, flat.Bytes(words[:min(len(words), int(length[0]))]))
		}
		return err
	})
}

// usedWords returns the length of a row without the zero words at its end.
func usedWords[R any](row *R) uint8 {
	words := flat.Words(row)
	n := len(words)
	for n > 0 && words[n-1] == 0 {
		n--
	}
	return uint8(n)
}

// pack appends a row as its count of used words and those words.
func pack[R any](to []byte, row *R, used uint8) []byte {
	return append(append(to, used), flat.Bytes(flat.Words(row)[:used])...)
}

// EndPasses frees what only passes need.
func (r *Rows[R]) EndPasses() {
	r.halo.close()
	arena.Release(r.engine.Space.Arena, r.briefs)
	r.halo, r.briefs = nil, nil
}

// Close frees the rows.
func (r *Rows[R]) Close() {
	s := r.engine.Space
	s.RemoveSpiller(r)
	arena.Release(s.Arena, r.memory)
	s.CloseFile(r.file)
	r.EndPasses()
	r.memory, r.file = nil, nil
}
