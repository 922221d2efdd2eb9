package engine

import (
	"bufio"
	"errors"

	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/parallel"
	"github.com/kithdb/kithdb/internal/spill"
	"github.com/kithdb/kithdb/internal/vec"
)

// A scatter brings rows that lie on disk to the spans that read them, by sequential reads and writes alone, as in the
// scatter and gather of X-Stream (Roy, Mihailovic and Zwaenepoel 2013).
//
// When a wave has been committed its rows are in memory, and it sends them out: one file of messages, which has a
// part for each span of the graph, with the row for each of that span's entries that names a node of the wave. A span
// therefore finds the latest rows of its neighbours in 16 parts. The plan, made once, says which rows each part takes.
// A pass moves each row twice for each link, however many nodes and waves there are. A row whose summary says all is
// not sent.
type scatter[R any] struct {
	rows     *Rows[R]
	graph    *Graph
	first    [Waves + 1]int // the number of each wave's first span
	batches  []scatterBatch // by batch, then by sending wave
	plans    [Waves]*spill.Buffer
	messages [Waves]*spill.Buffer
	stale    bool
	muted    bool    // the pass reads no neighbour's row, so none is sent
	wave     []R     // the rows of one wave
	used     []uint8 // the words of each that are sent, or unsent
}

// unsent is no length, since a row has fewer words.
const unsent = 0xff

// batchSpans is the number of spans whose parts are written together, which keeps the writes long and their table short.
const batchSpans = 16

// A scatterBatch places what one wave sends to a batch of spans. In the plan, each span's positions follow their number.
type scatterBatch struct {
	plan, planBytes, message int64
	ends                     [batchSpans]uint32 // of each span's part, from message
}

// ScatterBytes returns the memory that passes need when rows of the given size lie on disk.
func ScatterBytes(nodes uint32, entries int64, rowSize int) int64 {
	s := newSchedule(nodes)
	spans := 2*entries/int64(s.spanLimit()) + int64(s.chunkOf(nodes)) + 1 // two in a row exceed the limit, but for the ends of chunks
	return int64(s.waveSize())*int64(rowSize+1) + (spans/batchSpans+1)*Waves*int64(flat.Size[scatterBatch]())
}

func newScatter[R any](r *Rows[R], g *Graph) (x *scatter[R], err error) {
	s := r.engine.space
	x = &scatter[R]{rows: r, graph: g, stale: true}
	for w, spans := range g.spans {
		x.first[w+1] = x.first[w] + len(spans)
	}
	const what = "the rows of one wave"
	if x.batches, err = arena.Alloc[scatterBatch](s.Arena, Waves*(x.first[Waves]/batchSpans+1), what); err != nil {
		return nil, err
	}
	if x.wave, err = arena.Alloc[R](s.Arena, r.waveSize(), what); err != nil {
		return nil, err
	}
	x.used, err = arena.Alloc[uint8](s.Arena, r.waveSize(), what)
	return x, err
}

// plan lists, for each wave, the positions whose rows each span needs.
func (x *scatter[R]) plan() (err error) {
	g := x.graph
	var (
		writers   [Waves]*bufio.Writer
		positions [Waves][]uint32
		written   [Waves]int64
		span      Span
		buf       []byte
	)
	for w := range writers {
		if x.plans[w], err = spill.NewFileBuffer(x.rows.engine.space); err != nil {
			return err
		}
		writers[w] = bufio.NewWriterSize(x.plans[w], 64<<10)
	}
	for wave, spans := range g.spans {
		for i := range spans {
			if err := errors.Join(g.read(wave, i, &span, &buf), x.rows.engine.space.Err()); err != nil {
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

// mute stops the sending of rows, or starts it again.
func (x *scatter[R]) mute(muted bool) {
	x.stale = x.stale || x.muted
	x.muted = muted
}

// refresh sends every wave's rows, if they have changed outside a pass.
func (x *scatter[R]) refresh(threads int) (err error) {
	for wave := 0; x.stale && !x.muted && err == nil && wave < Waves; wave++ {
		if err = x.loadWave(wave); err == nil {
			err = x.send(wave, threads)
		}
	}
	x.stale = err != nil
	return err
}

func (x *scatter[R]) loadWave(wave int) error {
	_, err := x.rows.file.ReadAt(flat.Bytes(x.wave), x.rows.offset(wave, 0))
	return err
}

func (x *scatter[R]) storeWave(wave, threads int) error {
	if _, err := x.rows.file.WriteAt(flat.Bytes(x.wave), x.rows.offset(wave, 0)); err != nil {
		return err
	}
	return x.send(wave, threads)
}

func (x *scatter[R]) send(wave, threads int) (err error) {
	if old := x.messages[wave]; old != nil {
		old.Close() // writing over a file would first read back its partial pages
	}
	x.messages[wave] = nil
	if x.muted || !x.measure() {
		return nil
	}
	if x.plans[wave] == nil {
		if err := x.plan(); err != nil {
			return err
		}
	}
	if x.messages[wave], err = spill.NewFileBuffer(x.rows.engine.space); err != nil {
		return err
	}
	scratch := make([]struct{ plan, packed []byte }, threads)
	return parallel.For(threads, (x.first[Waves]+batchSpans-1)/batchSpans, func(t, batch int) error {
		b := &x.batches[batch*Waves+wave]
		plan, err := x.plans[wave].View(b.plan, int(b.planBytes), &scratch[t].plan)
		if err != nil {
			return err
		}
		packed := scratch[t].packed[:0]
		positions := flat.Cast[uint32](plan)
		for span := 0; len(positions) > 0; span++ {
			count := positions[0]
			packed = x.packPositions(packed, positions[1:][:count])
			b.ends[span] = uint32(len(packed))
			positions = positions[1+count:]
		}
		scratch[t].packed = packed
		b.message, err = x.messages[wave].Append(packed)
		return errors.Join(err, x.rows.engine.space.Err())
	})
}

// measure sets how much is sent of each row of the wave, and reports whether any row is.
func (x *scatter[R]) measure() (some bool) {
	for position := range x.wave {
		row := &x.wave[position]
		x.used[position] = unsent
		if x.rows.summaries == nil || x.rows.summary(row) >= Mixed {
			x.used[position] = usedWords(row)
			some = true
		}
	}
	return some
}

// packPositions appends the rows of the positions that are sent. It overwrites the positions.
func (x *scatter[R]) packPositions(packed []byte, positions []uint32) []byte {
	const ahead = 32 // rows that are prefetched at a time
	n := 0
	for _, position := range positions {
		positions[n] = position
		if x.used[position] != unsent {
			n++
		}
	}
	positions = positions[:n]
	for i, position := range positions {
		if i%ahead == 0 {
			vec.Prefetch(x.wave, positions[min(i+ahead, len(positions)):min(i+2*ahead, len(positions))])
		}
		packed = pack(packed, &x.wave[position], x.used[position])
	}
	return packed
}

// A gatherer unpacks the messages to one span, on one thread.
type gatherer[R any] struct {
	bufs  [Waves][]byte
	parts [Waves][]byte
	rows  []R
	index []uint32 // 0, 1, 2, …
}

func (r *gatherer[R]) begin(x *scatter[R], s *Span) (err error) {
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
		if r.parts[w], err = x.messages[w].View(b.message+int64(start), int(b.ends[at]-start), &r.bufs[w]); err != nil {
			return err
		}
	}
	return nil
}

// gather points the next node of the span at copies of its neighbours' rows.
func (r *gatherer[R]) gather(s *Schedule, n *Node[R]) {
	r.rows = flat.Resize(r.rows, len(n.To))
	for range n.Copies { // each duplicate was sent the same rows
		r.unpack(s, n)
	}
	for len(r.index) < len(n.To) {
		r.index = append(r.index, uint32(len(r.index)))
	}
	n.Rows = r.rows
	n.To = r.index[:len(n.To)]
}

func (r *gatherer[R]) unpack(s *Schedule, n *Node[R]) {
	for i, j := range n.To {
		if n.Summaries != nil && n.Summaries[i] < Mixed {
			continue
		}
		var zero R
		r.rows[i] = zero
		part := &r.parts[s.Wave(j)]
		size := 4 * int((*part)[0])
		copy(flat.Bytes(r.rows[i:i+1]), (*part)[1:1+size])
		*part = (*part)[1+size:]
	}
}

func (x *scatter[R]) close() {
	if x == nil {
		return
	}
	for _, t := range append(x.plans[:], x.messages[:]...) {
		if t != nil {
			t.Close()
		}
	}
	s := x.rows.engine.space
	arena.Release(s.Arena, x.batches)
	arena.Release(s.Arena, x.wave)
	arena.Release(s.Arena, x.used)
}
