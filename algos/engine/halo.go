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

// A halo brings rows that lie on disk to the spans that read them, by sequential reads and writes alone.
//
// When a wave has been committed its rows are in memory, and it sends them out: one file of messages, which has a
// part for each span of the graph, with the row for each of that span's entries that names a node of the wave. A span
// therefore finds the latest rows of its neighbours in 16 parts. The plan, made once, says which rows each part takes.
// A pass moves each row twice for each link, however many nodes and waves there are. A row whose brief says all is
// not sent.
type halo[R any] struct {
	rows     *Rows[R]
	graph    *Graph
	first    [Waves + 1]int // the number of each wave's first span
	batches  []haloBatch    // by batch, then by sending wave
	plans    [Waves]*spill.Buffer
	messages [Waves]*spill.Buffer
	stale    bool
	wave     []R     // the rows of one wave
	used     []uint8 // the words of each that are sent, or unsent
}

const unsent = 0xff

// batchSpans is the number of spans whose parts are read and written together.
const batchSpans = 16

// A haloBatch places what one wave sends to a batch of spans. In the plan, each span's seats follow their number.
type haloBatch struct {
	plan, planBytes, message int64
	ends                     [batchSpans]uint32 // of each span's part, from message
}

// HaloBytes returns the memory that passes need when rows of the given size lie on disk.
func HaloBytes(nodes uint32, entries int64, rowSize int) int64 {
	s := newSchedule(nodes)
	spans := 2*entries/int64(s.spanLimit()) + int64(s.blockOf(nodes)) + 1
	return int64(s.waveSeats())*int64(rowSize+1) + (spans/batchSpans+1)*Waves*int64(flat.Size[haloBatch]())
}

func newHalo[R any](r *Rows[R], g *Graph) (h *halo[R], err error) {
	s := r.engine.Space
	h = &halo[R]{rows: r, graph: g, stale: true}
	for w, spans := range g.spans {
		h.first[w+1] = h.first[w] + len(spans)
	}
	const what = "the rows of one wave"
	if h.batches, err = arena.Alloc[haloBatch](s.Arena, Waves*(h.first[Waves]/batchSpans+1), what); err != nil {
		return nil, err
	}
	if h.wave, err = arena.Alloc[R](s.Arena, r.waveSeats(), what); err != nil {
		return nil, err
	}
	h.used, err = arena.Alloc[uint8](s.Arena, r.waveSeats(), what)
	return h, err
}

// plan lists, for each wave, the seats whose rows each span needs.
func (h *halo[R]) plan() (err error) {
	g := h.graph
	var (
		writers [Waves]*bufio.Writer
		seats   [Waves][]uint32
		written [Waves]int64
		span    Span
		buf     []byte
	)
	for w := range writers {
		if h.plans[w], err = spill.NewFileBuffer(h.rows.engine.Space); err != nil {
			return err
		}
		writers[w] = bufio.NewWriterSize(h.plans[w], 64<<10)
	}
	for wave, spans := range g.spans {
		for i := range spans {
			if err := errors.Join(g.read(wave, i, &span, &buf), h.rows.engine.Space.Err()); err != nil {
				return err
			}
			for w := range seats {
				seats[w] = append(seats[w][:0], 0)
			}
			for _, j := range span.To {
				w := g.Wave(j)
				seats[w] = append(seats[w], g.seat(j))
			}
			for w := range seats {
				seats[w][0] = uint32(len(seats[w]) - 1)
				list := flat.Bytes(seats[w])
				_, _ = writers[w].Write(list) // an error sticks until Flush
				b := &h.batches[(h.first[wave]+i)/batchSpans*Waves+w]
				written[w], b.planBytes = written[w]+int64(len(list)), b.planBytes+int64(len(list))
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

// refresh sends every wave's rows, if they have changed outside a pass.
func (h *halo[R]) refresh(threads int) (err error) {
	for wave := 0; h.stale && err == nil && wave < Waves; wave++ {
		if err = h.loadWave(wave); err == nil {
			err = h.send(wave, threads)
		}
	}
	h.stale = err != nil
	return err
}

func (h *halo[R]) loadWave(wave int) error {
	_, err := h.rows.file.ReadAt(flat.Bytes(h.wave), h.rows.offset(wave, 0))
	return err
}

func (h *halo[R]) storeWave(wave, threads int) error {
	if _, err := h.rows.file.WriteAt(flat.Bytes(h.wave), h.rows.offset(wave, 0)); err != nil {
		return err
	}
	return h.send(wave, threads)
}

func (h *halo[R]) send(wave, threads int) (err error) {
	if old := h.messages[wave]; old != nil {
		old.Close() // writing over a file would first read back its partial pages
	}
	if h.messages[wave] = nil; !h.measure() {
		return nil
	}
	if h.plans[wave] == nil {
		if err := h.plan(); err != nil {
			return err
		}
	}
	if h.messages[wave], err = spill.NewFileBuffer(h.rows.engine.Space); err != nil {
		return err
	}
	scratch := make([]struct{ plan, packed []byte }, threads)
	return parallel.For(threads, (h.first[Waves]+batchSpans-1)/batchSpans, func(t, batch int) error {
		b := &h.batches[batch*Waves+wave]
		plan, err := h.plans[wave].View(b.plan, int(b.planBytes), &scratch[t].plan)
		if err != nil {
			return err
		}
		packed := scratch[t].packed[:0]
		for at, seats := 0, flat.Cast[uint32](plan); len(seats) > 0; at, seats = at+1, seats[1+seats[0]:] {
			packed = h.packSeats(packed, seats[1:][:seats[0]])
			b.ends[at] = uint32(len(packed))
		}
		scratch[t].packed = packed
		b.message, err = h.messages[wave].Append(packed)
		return errors.Join(err, h.rows.engine.Space.Err())
	})
}

// measure sets how much is sent of each row of the wave, and reports whether any row is.
func (h *halo[R]) measure() (some bool) {
	for seat := range h.wave {
		row := &h.wave[seat]
		if h.used[seat] = unsent; h.rows.briefs == nil || h.rows.brief(row) >= Whole {
			h.used[seat], some = usedWords(row), true
		}
	}
	return some
}

// packSeats appends the rows of the seats that are sent. It overwrites the seats.
func (h *halo[R]) packSeats(packed []byte, seats []uint32) []byte {
	const ahead = 32
	n := 0
	for _, seat := range seats {
		if seats[n] = seat; h.used[seat] != unsent {
			n++
		}
	}
	seats = seats[:n]
	for i, seat := range seats {
		if i%ahead == 0 {
			vec.Prefetch(h.wave, seats[min(i+ahead, len(seats)):min(i+2*ahead, len(seats))])
		}
		packed = pack(packed, &h.wave[seat], h.used[seat])
	}
	return packed
}

// A haloReader unpacks the messages to one span, on one thread.
type haloReader[R any] struct {
	bufs  [Waves][]byte
	parts [Waves][]byte
	rows  []R
	index []uint32 // 0, 1, 2, …
}

func (r *haloReader[R]) begin(h *halo[R], s *Span) (err error) {
	span := h.first[h.graph.Wave(s.First)] + s.index
	for w := range Waves {
		if h.messages[w] == nil {
			continue
		}
		b, at, start := &h.batches[span/batchSpans*Waves+w], span%batchSpans, uint32(0)
		if at > 0 {
			start = b.ends[at-1]
		}
		if r.parts[w], err = h.messages[w].View(b.message+int64(start), int(b.ends[at]-start), &r.bufs[w]); err != nil {
			return err
		}
	}
	return nil
}

// gather points the next node of the span at copies of its neighbours' rows.
func (r *haloReader[R]) gather(s *Schedule, n *Node[R]) {
	r.rows = flat.Resize(r.rows, len(n.To))
	for i, j := range n.To {
		if n.Briefs != nil && n.Briefs[i] < Whole {
			continue
		}
		var zero R
		r.rows[i] = zero
		part := &r.parts[s.Wave(j)]
		size := 4 * int((*part)[0])
		copy(flat.Bytes(r.rows[i:i+1]), (*part)[1:1+size])
		*part = (*part)[1+size:]
	}
	for len(r.index) < len(n.To) {
		r.index = append(r.index, uint32(len(r.index)))
	}
	n.Rows, n.To = r.rows, r.index[:len(n.To)]
}

func (h *halo[R]) close() {
	if h == nil {
		return
	}
	for _, t := range append(h.plans[:], h.messages[:]...) {
		if t != nil {
			t.Close()
		}
	}
	s := h.rows.engine.Space
	arena.Release(s.Arena, h.batches)
	arena.Release(s.Arena, h.wave)
	arena.Release(s.Arena, h.used)
}
