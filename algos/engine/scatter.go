package engine

import (
	"bufio"
	"errors"
	"sync"

	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/parallel"
	"github.com/kithdb/kithdb/internal/spill"
	"github.com/kithdb/kithdb/internal/vec"
)

// A scatter brings the rows of a board that is too large for memory to the spans that read them, by sequential reads
// and writes alone, as in the scatter and gather of X-Stream (Roy, Mihailovic and Zwaenepoel 2013).
//
// When a wave has been posted its heap is in memory, and it sends it out: one file of messages, which has a
// part for each span of the graph, with the row for each of that span's entries that names a node of the wave. A span
// therefore finds the latest rows of its neighbours in 16 parts. The plan, made once, says which rows each part takes.
// A pass moves each mixed row twice for each link, however many nodes and waves there are.
type scatter struct {
	engine   *Engine
	graph    *Graph
	first    [Waves + 1]int // the number of each wave's first span
	batches  []scatterBatch // by batch, then by sending wave
	plans    [Waves]*spill.Buffer
	messages [Waves]*spill.Buffer
	offsets  []uint32 // in the heap of the wave that is sent, by position; 0 for a row that is not mixed
}

// batchSpans is the number of spans whose parts are written together, which keeps the writes long and their table short.
const batchSpans = 16

// A scatterBatch places what one wave sends to a batch of spans. In the plan, each span's positions follow their number.
type scatterBatch struct {
	plan, planBytes, message int64
	ends                     [batchSpans]uint32 // of each span's part, in words from message
}

// ScatterBytes returns the memory that passes need when all rows are mixed, have the given size and lie on disk.
func ScatterBytes(nodes uint32, entries int64, rowBytes int) int64 {
	s := newSchedule(nodes)
	spans := 2*entries/int64(s.spanLimit()) + int64(s.chunkOf(nodes)) + 1 // two in a row exceed the limit, but for the ends of chunks
	return int64(s.waveSize())*int64(rowBytes+8) + (spans/batchSpans+1)*Waves*int64(flat.Size[scatterBatch]())
}

func newScatter(e *Engine, g *Graph) (x *scatter, err error) {
	x = &scatter{engine: e, graph: g}
	for w, spans := range g.spans {
		x.first[w+1] = x.first[w] + len(spans)
	}
	x.batches, err = NewTable[scatterBatch](e, Waves*(x.first[Waves]/batchSpans+1), boardMemory)
	if err != nil {
		return nil, err
	}
	x.offsets, err = NewTable[uint32](e, g.waveSize(), boardMemory)
	return x, err
}

// plan lists, for each wave, the positions whose rows each span needs.
func (x *scatter) plan() (err error) {
	g := x.graph
	var (
		writers   [Waves]*bufio.Writer
		positions [Waves][]uint32
		written   [Waves]int64
		span      Span
		scratch   spanScratch
	)
	for w := range writers {
		x.plans[w], err = spill.NewFileBuffer(x.engine.space)
		if err != nil {
			return err
		}
		writers[w] = bufio.NewWriterSize(x.plans[w], 64<<10)
	}
	for wave, spans := range g.spans {
		for i := range spans {
			if err := errors.Join(g.read(wave, i, &span, &scratch), x.engine.Err()); err != nil {
				return err
			}
			for w := range positions {
				positions[w] = append(positions[w][:0], 0)
			}
			for _, j := range span.To {
				w := g.Wave(j)
				positions[w] = append(positions[w], g.position(j))
			}
			for w := range positions {
				positions[w][0] = uint32(len(positions[w]) - 1)
				list := flat.Bytes(positions[w])
				_, _ = writers[w].Write(list) // an error sticks until Flush
				b := &x.batches[(x.first[wave]+i)/batchSpans*Waves+w]
				written[w] += int64(len(list))
				b.planBytes += int64(len(list))
				b.plan = written[w] - b.planBytes
			}
		}
	}
	for _, w := range writers {
		if err := w.Flush(); err != nil {
			return err
		}
	}
	return nil
}

// send replaces the messages of a wave.
func (x *scatter) send(wave int, heap []uint32, threads int) (err error) {
	if old := x.messages[wave]; old != nil {
		old.Close() // writing over a file would first read back its partial pages
	}
	x.messages[wave] = nil
	if len(heap) == 1+heapSlack {
		return nil
	}
	if x.plans[wave] == nil {
		if err := x.plan(); err != nil {
			return err
		}
	}
	x.messages[wave], err = spill.NewFileBuffer(x.engine.space)
	if err != nil {
		return err
	}
	senders := make([]batchSender, threads)
	var turn sync.Mutex
	return parallel.For(threads, (x.first[Waves]+batchSpans-1)/batchSpans, func(t, batch int) error {
		return errors.Join(senders[t].send(x, wave, &x.batches[batch*Waves+wave], heap, &turn), x.engine.Err())
	})
}

// heldWords is about what a batch takes of one wave if links lead to all waves alike.
const heldWords = 16 * spanEntries

// A batchSender is one thread's scratch for sending.
type batchSender struct {
	plan []byte
	rows []uint32
}

// send writes a wave's rows for a batch in one stretch of the file. If they are many, it takes
// its turn at the file early, and writes them as they come.
func (s *batchSender) send(x *scatter, wave int, b *scatterBatch, heap []uint32, turn *sync.Mutex) error {
	plan, err := x.plans[wave].View(b.plan, int(b.planBytes), &s.plan)
	if err != nil {
		return err
	}
	takeTurn := sync.OnceFunc(func() {
		turn.Lock()
		b.message = x.messages[wave].Len()
	})
	defer turn.Unlock()
	defer takeTurn()
	s.rows = s.rows[:0]
	written, positions := 0, flat.Cast[uint32](plan)
	for span := 0; err == nil && len(positions) > 0; span++ {
		count := positions[0]
		s.rows = x.appendRows(s.rows, heap, positions[1:][:count])
		b.ends[span] = uint32(written + len(s.rows))
		positions = positions[1+count:]
		if len(positions) == 0 || len(s.rows) > heldWords {
			takeTurn()
			_, err = x.messages[wave].Append(flat.Bytes(s.rows))
			written += len(s.rows)
			s.rows = s.rows[:0]
		}
	}
	return err
}

// appendRows appends the mixed rows among some positions. It overwrites the positions.
func (x *scatter) appendRows(rows, heap, positions []uint32) []uint32 {
	const ahead = 32 // rows that are prefetched at a time
	n := 0
	for _, position := range positions {
		positions[n] = x.offsets[position]
		n += flat.Count(positions[n] != 0)
	}
	offsets := positions[:n]
	for i, offset := range offsets {
		if i%ahead == 0 {
			vec.Prefetch(heap, offsets[min(i+ahead, n):min(i+2*ahead, n)])
		}
		rows = append(rows, heap[offset:][:1+heap[offset]]...)
	}
	return rows
}

// A gatherer reads the messages to one span, on one thread.
type gatherer struct {
	parts  [Waves][]uint32
	places []uint32 // of each entry's row
}

// gather takes the summaries of the span's entries, or nil if all rows are mixed.
func (r *gatherer) gather(x *scatter, s *Span, summaries []uint32) error {
	span := x.first[x.graph.Wave(s.First)] + s.index
	for w := range Waves {
		if x.messages[w] == nil {
			continue
		}
		b := &x.batches[span/batchSpans*Waves+w]
		at := span % batchSpans
		start := uint32(0)
		if at > 0 {
			start = b.ends[at-1]
		}
		words := int(b.ends[at] - start)
		r.parts[w] = flat.Resize(r.parts[w], words+heapSlack)
		if _, err := x.messages[w].ReadAt(flat.Bytes(r.parts[w][:words]), b.message+4*int64(start)); err != nil {
			return err
		}
	}
	var next [Waves]uint32
	r.places = flat.Resize(r.places, len(s.To))
	for i, j := range s.To {
		if summaries == nil || summaries[i] >= Mixed {
			w := x.graph.Wave(j)
			r.places[i] = uint32(w)<<offsetBits | next[w]
			next[w] += 1 + r.parts[w][next[w]]
		}
	}
	return nil
}

func (x *scatter) held() int64 {
	if x == nil {
		return 0
	}
	return int64(len(flat.Bytes(x.batches)) + 4*len(x.offsets))
}

func (x *scatter) close() {
	if x == nil {
		return
	}
	for _, t := range append(x.plans[:], x.messages[:]...) {
		if t != nil {
			t.Close()
		}
	}
	arena.Release(x.engine.space.Arena, x.batches)
	arena.Release(x.engine.space.Arena, x.offsets)
}
