package engine

// This file has the loop that every pass runs: the spans of a wave go to the workers, and their output is committed.

import (
	"cmp"
	"slices"

	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/parallel"
	"github.com/kithdb/kithdb/internal/spill"
)

// threadWords is the fewest words of lists in a wave for which waking a thread pays.
const threadWords = 1 << 11

// A plan is what every kind of pass comes down to: work on each span, and a commit of its output after the wave.
type plan struct {
	threads  int
	work     func(thread int, s *Span, out []uint32) ([]uint32, error)
	prepare  func(wave int, pieces []piece) error              // before the commits
	commit   func(thread int, from *piece, out []uint32) error // on every rank, and in node order unless together is set
	together bool                                              // commits may run on all threads at once
	toLeader bool                                              // only the leader commits
	end      func(wave int) error
}

// buffers are one thread's, padded so that two threads share no cache line.
type buffers struct {
	span     Span
	scratch  spanScratch
	read     []byte
	out      []uint32
	overflow int64 // of its outbox, in the last wave
	_        [64]byte
}

// A piece is the output of one span, which waits in a buffer for the end of the wave.
type piece struct {
	blockLabel // the span's nodes
	buffer     *spill.Buffer
	spill.Extent
	offset int // in the heap of a board
}

func (p *piece) words(buf *[]byte) ([]uint32, error) {
	data, err := p.buffer.View(p.Off, int(p.Len), buf)
	return flat.Cast[uint32](data), err
}

// A task is a span of a graph.
type task struct{ wave, index int }

// pass runs the waves of a plan. Without commits their order does not matter, so no thread waits for a wave to end.
func (e *Engine) pass(g *Graph, p *plan) error {
	var tasks []task
	for wave := range Waves {
		before := len(tasks)
		for index := range g.spans[wave] {
			tasks = append(tasks, task{wave, index})
		}
		if g.shelves != nil && g.bodies[wave].IsOnDisk() { // they are read in the order in which they were written
			slices.SortFunc(tasks[before:], func(a, b task) int { return int(g.spans[wave][a.index].body - g.spans[wave][b.index].body) })
		}
		if p.commit == nil && p.end == nil && len(tasks) < batchTasks && wave < Waves-1 {
			continue
		}
		err := e.run(g, tasks, wave, p)
		if err == nil && p.end != nil {
			err = p.end(wave)
		}
		if err == nil {
			err = e.Report("links", g.Entries*int64(wave+1)/Waves, g.Entries)
		}
		if err != nil {
			return err
		}
		tasks = tasks[:0]
	}
	return nil
}

// batchTasks is a few milliseconds of work, after which a pass looks whether it should stop.
const batchTasks = 1 << 10

// run works on some spans, and commits their output.
func (e *Engine) run(g *Graph, tasks []task, wave int, p *plan) error {
	if err := e.emptyOutboxes(p.threads); err != nil {
		return err
	}
	words := 0
	for _, t := range tasks {
		words += int(g.spans[t.wave][t.index].words)
	}
	if p.commit == nil && p.end == nil {
		words /= Waves / 4 // such a pass is light work, so a thread needs four times as much of it
	}
	threads := min(p.threads, words/threadWords)
	e.pieces = flat.Resize(e.pieces, len(tasks))
	pieces := e.pieces
	err := parallel.For(threads, len(tasks), func(thread, i int) (err error) {
		b := e.buffers[thread]
		pieces[i] = piece{}
		err = g.read(tasks[i].wave, tasks[i].index, &b.span, &b.scratch)
		if err == nil {
			b.out, err = p.work(thread, &b.span, b.out[:0])
		}
		if err == nil && len(b.out) > 0 {
			pieces[i], err = e.post(thread, blockLabel{b.span.First, uint32(b.span.Len())}, b.out)
		}
		return err
	})
	if err != nil || p.commit == nil {
		return err
	}
	return e.commit(pieces, wave, threads, p)
}

// emptyOutboxes readies the buffers of so many threads. An outbox that has overflowed grows, since it is read back at once.
func (e *Engine) emptyOutboxes(threads int) error {
	for len(e.buffers) < threads {
		e.buffers = append(e.buffers, new(buffers))
		e.outboxes = append(e.outboxes, spill.NewBuffer(e.space))
	}
	for thread, outbox := range e.outboxes {
		e.buffers[thread].overflow = outbox.Reset()
	}
	for thread, outbox := range e.outboxes {
		if err := outbox.Grow(e.buffers[thread].overflow * 5 / 4); err != nil {
			return err
		}
	}
	return nil
}

// post puts the output of a span in a thread's outbox.
func (e *Engine) post(thread int, nodes blockLabel, out []uint32) (piece, error) {
	off, err := e.outboxes[thread].Append(flat.Bytes(out))
	return piece{blockLabel: nodes, buffer: e.outboxes[thread], Extent: spill.Extent{Off: off, Len: 4 * int64(len(out))}}, err
}

// commit passes on the pieces of all ranks.
func (e *Engine) commit(pieces []piece, wave, threads int, p *plan) (err error) {
	pieces, err = e.gatherPieces(pieces, !p.toLeader)
	if err == nil && p.prepare != nil {
		err = p.prepare(wave, pieces)
	}
	if err != nil {
		return err
	}
	if !p.together {
		threads = 1
		slices.SortStableFunc(pieces, func(a, b piece) int { return cmp.Compare(a.first, b.first) })
	}
	return parallel.For(threads, len(pieces), func(thread, i int) error {
		out, err := pieces[i].words(&e.buffers[thread].read)
		if err != nil {
			return err
		}
		return p.commit(thread, &pieces[i], out)
	})
}
