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
	summary   func(*R) uint32
	summaries []uint32 // always in memory, if there is a summary
	memory    []R
	file      *disk.File
	scatter   *scatter[R] // how passes over one graph reach the rows in file
	pinned    bool        // a pass is reading memory
}

// A row's summary is one word that its neighbours read in its place. Most nodes lie within one community, which a word
// can name, so most links need neither a cache miss nor the disk. The summary of any other row has the bit Mixed.
const Mixed = 1 << 31

// SummaryBytes is the memory of a node's summary.
const SummaryBytes = 4

// RoomForRows returns the part of the free memory that rows may take. The rest is for the lists and the passes.
func RoomForRows(free int64) int64 { return free - free/4 }

// NewRows returns zero rows, to be set by Update or Fill. Without a summary, every row is read whole.
func NewRows[R any](e *Engine, nodes uint32, summary func(*R) uint32) (r *Rows[R], err error) {
	r = &Rows[R]{engine: e, Schedule: newSchedule(nodes), summary: summary}
	if summary != nil {
		if r.summaries, err = arena.Alloc[uint32](e.space.Arena, int(nodes), "the summaries of the rows"); err != nil {
			return nil, err
		}
	}
	if int64(nodes)*int64(flat.Size[R]()) <= RoomForRows(e.space.Room()) {
		r.memory, err = arena.Alloc[R](e.space.Arena, int(nodes), "the rows")
		arena.Touch(r.memory, e.space.Threads)
		e.space.AddSpiller(r, memory.Last)
		return r, err
	}
	return r, r.openFile()
}

// scatterOver prepares passes over g for rows that lie on disk.
func (r *Rows[R]) scatterOver(g *Graph) (err error) {
	if r.scatter == nil || r.scatter.graph != g {
		r.scatter.close()
		r.scatter, err = newScatter(r, g)
	}
	return err
}

func (r *Rows[R]) openFile() (err error) {
	if r.file, err = r.engine.space.OpenFile(); err == nil {
		_, err = r.file.WriteAt([]byte{0}, r.offset(Waves, 0)) // the hole before it reads as zeros
	}
	return err
}

func (r *Rows[R]) offset(wave int, position uint32) int64 {
	return (int64(wave)*int64(r.waveSize()) + int64(position)) * int64(flat.Size[R]())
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
	for lo := uint32(0); err == nil && lo < r.Nodes; lo = r.chunkEnd(lo) {
		_, err = r.file.WriteAt(flat.Bytes(r.memory[lo:r.chunkEnd(lo)]), r.offset(r.Wave(lo), r.position(lo)))
	}
	arena.Release(r.engine.space.Arena, r.memory)
	r.memory = nil
	return err
}

// noteSummaries takes the summaries of the rows of consecutive nodes.
func (r *Rows[R]) noteSummaries(first uint32, rows []R) {
	if r.summaries != nil {
		for i := range rows {
			r.summaries[int(first)+i] = r.summary(&rows[i])
		}
	}
}

// chunks passes the rows in node order, a chunk at a time, and with write keeps what f makes of them.
func (r *Rows[R]) chunks(write bool, f func(first uint32, rows []R) error) (err error) {
	defer r.pin()()
	var buf []R
	for lo := uint32(0); err == nil && lo < r.Nodes; lo = r.chunkEnd(lo) {
		if r.file == nil {
			err = f(lo, r.memory[lo:r.chunkEnd(lo)])
			continue
		}
		buf = flat.Resize(buf, int(r.chunkEnd(lo)-lo))
		off := r.offset(r.Wave(lo), r.position(lo))
		if _, err = r.file.ReadAt(flat.Bytes(buf), off); err == nil {
			err = f(lo, buf)
		}
		if err == nil && write {
			_, err = r.file.WriteAt(flat.Bytes(buf), off)
		}
		if err == nil {
			err = r.engine.space.Err()
		}
	}
	if write && r.scatter != nil {
		r.scatter.stale = true
	}
	return err
}

// pin keeps the rows from being spilled until unpin is called.
func (r *Rows[R]) pin() (unpin func()) {
	r.pinned = true
	return func() { r.pinned = false }
}

func (r *Rows[R]) each(write bool, f func(node uint32, row *R) error) error {
	return r.chunks(write, func(first uint32, rows []R) error {
		for i := range rows {
			if err := f(first+uint32(i), &rows[i]); err != nil {
				return err
			}
		}
		if write {
			r.noteSummaries(first, rows)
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
		defer r.noteSummaries(0, r.memory)
		return source(func(node uint32) (*R, error) { return &r.memory[node], nil })
	}
	var chunk []R
	first := uint32(0)
	flush := func() error {
		r.noteSummaries(first, chunk)
		_, err := r.file.WriteAt(flat.Bytes(chunk), r.offset(r.Wave(first), r.position(first)))
		return err
	}
	err := source(func(node uint32) (_ *R, err error) {
		if node == first+uint32(len(chunk)) {
			err = flush()
			first = node
			chunk = flat.Resize(chunk, int(r.chunkEnd(node)-node))
			clear(chunk)
		}
		return &chunk[node-first], err
	})
	if err != nil {
		return err
	}
	return flush()
}

func (r *Rows[R]) save(w io.Writer) error {
	var packed []byte
	return r.chunks(false, func(_ uint32, rows []R) error {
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
	r.scatter.close()
	arena.Release(r.engine.space.Arena, r.summaries)
	r.scatter, r.summaries = nil, nil
}

// Close frees the rows.
func (r *Rows[R]) Close() {
	s := r.engine.space
	s.RemoveSpiller(r)
	arena.Release(s.Arena, r.memory)
	s.CloseFile(r.file)
	r.EndPasses()
	r.memory, r.file = nil, nil
}
