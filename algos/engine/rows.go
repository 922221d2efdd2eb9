package engine

import (
	"io"
	"slices"

	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/memory"
)

// Rows holds one R for each node. R has no pointers and no padding, and its size is a multiple of four bytes up to 256.
//
// Rows are packed (packed.go): they lie with the rank that owns them, in memory or on disk, and zero words at their end
// take no room. What neighbours read of them is on a board (board.go). Only rows without a summary, which are all read
// whole, lie in one plain array on every rank if the budget has room.
type Rows[R any] struct {
	engine *Engine
	Schedule
	summary func(*R) uint32
	plain   []R
	packed  packedRows[R]
	board   board
	pins    int // passes that read the array or the board
}

// A row's summary is one word that its neighbours read in its place. Most nodes lie within one community, which a word
// can name, so most links need neither a cache miss nor the disk. The summary of any other row has the bit Mixed, and of
// its other bits only Flag is kept.
const (
	Mixed = 1 << 31
	Flag  = 1 << 30
)

// RoomForRows returns the part of the free memory that plain rows may take. The rest is for the lists and the passes.
func RoomForRows(free int64) int64 { return free - free/4 }

// NewRows returns zero rows. Without a summary, every row is read whole.
func NewRows[R any](e *Engine, nodes uint32, summary func(*R) uint32) (r *Rows[R], err error) {
	r = NewPackedRows(e, nodes, summary)
	if summary == nil && int64(nodes)*int64(flat.Size[R]()) <= RoomForRows(e.space.Room()) {
		r.plain, err = arena.Alloc[R](e.space.Arena, int(nodes), "the rows")
		arena.Touch(r.plain, e.space.Threads)
	}
	return r, err
}

// NewPackedRows returns zero rows that are packed whatever the budget, and so can have a [RowWriter].
func NewPackedRows[R any](e *Engine, nodes uint32, summary func(*R) uint32) *Rows[R] {
	r := &Rows[R]{engine: e, Schedule: newSchedule(nodes), summary: summary}
	r.packed.engine = e
	r.board = board{engine: e, Schedule: r.Schedule, hasSummaries: summary != nil, stale: true}
	e.space.AddSpiller(r, memory.Last)
	return r
}

// Held implements memory.Spiller.
func (r *Rows[R]) Held() int64 {
	if r.pins > 0 {
		return 0
	}
	return int64(len(r.plain)*flat.Size[R]()) + r.board.held()
}

// Spill implements memory.Spiller.
func (r *Rows[R]) Spill() error {
	if r.pins > 0 {
		return nil
	}
	r.board.close()
	return r.pack()
}

// pack moves the rows out of the plain array.
func (r *Rows[R]) pack() (err error) {
	if r.plain == nil {
		return nil
	}
	w := r.packed.newWriter()
	for first := uint32(0); err == nil && first < r.Nodes; first = r.chunkEnd(first) {
		if r.engine.owns(&r.Schedule, first) {
			err = w.put(r.Wave(first), first, r.plain[first:r.chunkEnd(first)])
		}
	}
	r.packed.endAll()
	arena.Release(r.engine.space.Arena, r.plain)
	r.plain = nil
	return err
}

// pin keeps the rows where they are until unpin is called. If any rank has packed them, all do.
func (r *Rows[R]) pin() (err error) {
	packed, err := r.engine.anyRank(r.plain == nil)
	if err == nil && packed {
		err = r.pack()
	}
	r.pins++
	return err
}

func (r *Rows[R]) unpin() { r.pins-- }

// WithRows adds to a pass's needs the rows of a span, packed and unpacked, for rows of the given size.
func (n Needs) WithRows(rowBytes int) Needs {
	n.BytesPerThread += 3 * mostInChunk * rowBytes
	return n
}

// A RowReader gives one thread of any pass the rows of its spans.
type RowReader[R any] struct {
	rows *Rows[R]
	packedReader[R]
}

// Reader returns a new reader.
func (r *Rows[R]) Reader() *RowReader[R] { return &RowReader[R]{rows: r} }

// Of returns the rows of a span's nodes. They are valid until the next call, and are a copy only if they are packed.
func (r *RowReader[R]) Of(s *Span) []R {
	if plain := r.rows.plain; plain != nil {
		return plain[s.First:][:s.Len()]
	}
	rows, err := r.get(&r.rows.packed, r.rows.Wave(s.First), s.First, s.Len())
	s.Fail(err)
	return rows
}

// A RowWriter lets one thread of any pass set the packed rows of its spans.
type RowWriter[R any] struct {
	rows *Rows[R]
	*packedWriter[R]
}

// Writer returns a new writer.
func (r *Rows[R]) Writer() RowWriter[R] { return RowWriter[R]{r, r.packed.newWriter()} }

// Put takes a copy of the rows of a span's nodes.
func (w RowWriter[R]) Put(s *Span, rows []R) { s.Fail(w.put(w.rows.Wave(s.First), s.First, rows)) }

// EndWriting replaces all rows by those that were put.
func (r *Rows[R]) EndWriting() {
	r.board.stale = true
	r.packed.endAll()
}

// Rewrite makes one pass in which the workers may change the rows of their spans, and passes its sums to read unless
// that is nil. It calls worker once a thread.
func (r *Rows[R]) Rewrite(g *Graph, needs Needs, worker func(Sums) func(s *Span, rows []R), read func(Sums)) error {
	e := r.engine
	r.board.close()
	workers, err := e.newWorkers(needs.WithRows(flat.Size[R]()), g.Longest)
	if err != nil {
		return err
	}
	defer workers.release()
	defer r.unpin()
	if err := r.pin(); err != nil {
		return err
	}
	p := &plan{threads: workers.threads, together: true, work: workers.lazily(func(thread int) spanWork {
		change, reader, writer := worker(workers.sums[thread]), r.Reader(), r.Writer()
		return func(s *Span, out []uint32) []uint32 {
			rows := reader.Of(s)
			if r.plain != nil {
				out = append(out, flat.Cast[uint32](rows)...)
				change(s, flat.Cast[R](out))
				return out
			}
			change(s, rows)
			writer.Put(s, rows)
			return out
		}
	})}
	if r.plain == nil {
		p.end = func(wave int) error {
			r.packed.end(wave)
			return nil
		}
	} else {
		p.commit = func(_ int, from *piece, out []uint32) error {
			copy(r.plain[from.first:], flat.Cast[R](out))
			return nil
		}
	}
	if err := e.pass(g.Sampled(), p); err != nil {
		return err
	}
	return workers.report(read)
}

// eachChunk passes the packed rows of each chunk in node order, to the leader or to all ranks.
func (r *Rows[R]) eachChunk(toLeader bool, take func(from *piece, packed []uint32) error) error {
	return r.engine.inOrder(r.engine.Nodes(r.Nodes), toLeader, Needs{}.WithRows(flat.Size[R]()), func() func(*Span, []uint32) []uint32 {
		reader := r.Reader()
		return func(s *Span, out []uint32) []uint32 { return appendPacked(out, reader.Of(s)) }
	}, take)
}

// each is Each, or with write Update.
func (r *Rows[R]) each(write bool, f func(node uint32, row *R) error) error {
	defer r.unpin()
	if err := r.pin(); err != nil {
		return err
	}
	visit := func(first uint32, rows []R) error {
		for i := range rows {
			if err := f(first+uint32(i), &rows[i]); err != nil {
				return err
			}
		}
		return nil
	}
	if r.plain != nil {
		return visit(0, r.plain)
	}
	var rows []R
	w := r.packed.newWriter()
	err := r.eachChunk(false, func(from *piece, packed []uint32) error {
		rows = flat.Resize(rows, int(from.count))
		clear(rows)
		unpack(rows, packed, len(rows), 0)
		if err := visit(from.first, rows); err != nil || !write || !r.engine.owns(&r.Schedule, from.first) {
			return err
		}
		return w.put(r.Wave(from.first), from.first, rows)
	})
	if write {
		r.EndWriting()
	}
	return err
}

// Each passes every row in node order, on every rank. It must not be changed. Unlike a pass with a [RowReader], this
// is not divided among threads or ranks.
func (r *Rows[R]) Each(f func(node uint32, row *R) error) error { return r.each(false, f) }

// Update is like Each, and keeps the changes.
func (r *Rows[R]) Update(f func(node uint32, row *R) error) error { return r.each(true, f) }

func (r *Rows[R]) save(w io.Writer) error {
	return r.eachChunk(true, func(_ *piece, packed []uint32) error {
		return saveAll(w, []Part{Table([]uint32{uint32(len(packed))}), Table(packed)})
	})
}

func (r *Rows[R]) load(from io.Reader) (err error) {
	var rows []R
	packed := make([]uint32, 1)
	w := r.packed.newWriter()
	for first := uint32(0); err == nil && first < r.Nodes; first = r.chunkEnd(first) {
		if err := Table(packed[:1]).load(from); err != nil {
			return err
		}
		packed = flat.Resize(packed, int(packed[0]))
		if err := Table(packed).load(from); err != nil {
			return err
		}
		rows = slices.Grow(rows[:0], mostInChunk)[:r.chunkEnd(first)-first]
		clear(rows)
		unpack(rows, packed, len(rows), 0)
		if r.plain != nil {
			copy(r.plain[first:], rows)
		} else if r.engine.owns(&r.Schedule, first) {
			err = w.put(r.Wave(first), first, rows)
		}
	}
	r.packed.endAll()
	return err
}

// EndPasses frees what only a RowPass needs.
func (r *Rows[R]) EndPasses() { r.board.close() }

// Close frees the rows.
func (r *Rows[R]) Close() {
	r.engine.space.RemoveSpiller(r)
	r.board.close()
	r.packed.close()
	arena.Release(r.engine.space.Arena, r.plain)
	r.plain = nil
}
