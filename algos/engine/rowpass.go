package engine

// This file has the pass that updates rows: it shows each node to a kernel, and commits what the kernel returns.

import (
	"slices"

	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/vec"
)

// A RowPass runs one kernel over one graph, as often as asked.
type RowPass[R any] struct {
	rows      *Rows[R]
	graph     *Graph
	kernel    Kernel[R]
	totalled  Totalled[R] // or nil
	anonymous bool
	additive  bool
	stale     int // the kernel's Needs.StaleWaves
	workers   *workers
	threads   []*rowThread[R]
	key       uint64
}

type rowThread[R any] struct {
	update    Update[R]
	reader    *RowReader[R]
	writer    RowWriter[R]
	gatherer  gatherer
	summaries []uint32
	mixed     []uint32
	node      Node[R]
	next      R
	_         [64]byte // so that two threads share no cache line
}

// Packed returns the needs of a kernel whose rows are packed, for so many nodes and rows of the given size. A scatter may
// send it a row for each entry of a span, and it takes its turn at sending.
func (n Needs) Packed(nodes uint32, rowBytes int) Needs {
	s := newSchedule(nodes)
	n.BytesPerThread += rowBytes * s.spanLimit()
	n.BytesPerEntry += 2 * rowBytes
	return n.WithRows(rowBytes)
}

// NewRowPass takes the memory for a kernel. While the pass is open, the caller takes no more.
func NewRowPass[R any](rows *Rows[R], g *Graph, k Kernel[R]) (p *RowPass[R], err error) {
	e := rows.engine
	needs := k.Needs()
	p = &RowPass[R]{rows: rows, graph: g, kernel: k, stale: needs.StaleWaves}
	p.totalled, _ = k.(Totalled[R])
	_, p.anonymous = k.(Anonymous)
	_, p.additive = k.(Additive)
	if !p.additive {
		p.graph = g.Sampled()
	}
	if needs.PerThread(g.Longest) > e.space.Room()-rows.Held() {
		if err := rows.Spill(); err != nil {
			return nil, err
		}
	}
	err = rows.pin()
	if err == nil && rows.plain == nil {
		needs = needs.Packed(g.Nodes, flat.Size[R]())
		err = rows.board.open(p.graph)
	}
	if rows.board.scatter != nil {
		needs.later = ScatterBytes(g.Nodes, g.Entries, flat.Size[R]())
	}
	if err == nil {
		p.workers, err = e.newWorkers(needs, g.Longest)
	}
	if err != nil {
		rows.unpin()
		return nil, err
	}
	for range p.workers.threads {
		p.threads = append(p.threads, &rowThread[R]{reader: rows.Reader(), writer: rows.Writer()})
	}
	return p, nil
}

// Run makes one pass. The sums are valid until the next call or Close.
func (p *RowPass[R]) Run() (Sums, error) {
	e := p.rows.engine
	p.key = e.Key()
	clear(p.workers.sums[0])
	steps := &plan{threads: len(p.threads), work: p.work, together: true}
	if err := p.postStale(); err != nil {
		return nil, err
	}
	switch {
	case p.additive:
	case p.rows.plain != nil:
		steps.commit, steps.end = p.commitPlain, p.endWave
	default:
		p.post(steps, func(wave int) error {
			p.rows.packed.end(wave)
			return p.endWave(wave)
		})
	}
	if err := e.pass(p.graph, steps); err != nil {
		return nil, err
	}
	return p.workers.total()
}

// post makes a plan put its output on the board, and then end the wave.
func (p *RowPass[R]) post(steps *plan, end func(wave int) error) {
	b := &p.rows.board
	steps.prepare = func(wave int, notices []piece) error { return b.prepare(p.graph, wave, notices, len(p.threads)) }
	steps.commit = func(_ int, from *piece, notice []uint32) error {
		b.post(from, notice)
		return nil
	}
	steps.end = func(wave int) error {
		if err := b.end(wave, len(p.threads)); err != nil {
			return err
		}
		return end(wave)
	}
}

// postStale puts packed rows on the board, if they have changed outside a pass or some rank has dropped its board.
func (p *RowPass[R]) postStale() error {
	r := p.rows
	stale, err := r.engine.anyRank(r.plain == nil && r.board.stale)
	if err != nil || !stale {
		return err
	}
	r.board.stale = false
	steps := &plan{threads: len(p.threads), together: true, work: func(thread int, s *Span, out []uint32) ([]uint32, error) {
		out = appendNotice(out, p.threads[thread].reader.Of(s), r.summary)
		return out, s.err
	}}
	p.post(steps, func(int) error { return nil })
	return r.engine.pass(r.engine.Nodes(r.Nodes), steps)
}

// endWave adds the changes of all threads and ranks to the kernel's totals, unless those may stay stale for now.
func (p *RowPass[R]) endWave(wave int) error {
	if p.totalled == nil || (wave+1)%(p.stale+1) != 0 && wave < Waves-1 {
		return nil
	}
	e, changes := p.rows.engine, p.workers.changes
	e.drain(changes[0], p.workers.inUse(changes, 1))
	if err := e.addAcrossRanks(changes[0]); err != nil {
		return err
	}
	e.drain(p.totalled.Totals(), changes[:1])
	p.totalled.EndWave()
	return nil
}

// aim points a thread's node at the rows around a span, and returns the summary and the place of each entry's.
func (p *RowPass[R]) aim(t *rowThread[R], s *Span) (summaries, places []uint32) {
	b, n := &p.rows.board, &t.node
	n.Part, n.Hub = s.Part, s.Hub
	n.Rows, n.heaps = p.rows.plain, &b.heaps
	if b.summaries != nil {
		t.summaries = flat.Resize(t.summaries, len(s.To)+1)
		summaries = t.summaries[:len(s.To)]
		vec.Gather(summaries, b.summaries, s.To)
	}
	if b.scatter == nil {
		if !p.additive {
			t.mixed = b.touch(t.mixed, summaries)
		}
		return summaries, summaries
	}
	s.Fail(t.gatherer.gather(b.scatter, s, summaries))
	n.heaps = &t.gatherer.parts
	return summaries, t.gatherer.places
}

// prefetchAhead is the number of entries by which plain rows are asked for before they are read.
const prefetchAhead = 24

// work updates the nodes of a span. For plain rows it appends the index and the new row of each node that changes, and
// for packed ones the notice.
func (p *RowPass[R]) work(thread int, s *Span, out []uint32) ([]uint32, error) {
	t := p.threads[thread]
	if t.update == nil {
		t.update = p.kernel.Worker(p.graph.Longest)
		p.workers.used[thread] = true
	}
	summaries, places := p.aim(t, s)
	own := t.reader.Of(s)
	if s.err != nil {
		return nil, s.err
	}
	sameRow := func(i, next int) bool { return slices.Equal(flat.Words(&own[i]), flat.Words(&own[next])) }
	n := &t.node
	far := len(n.Rows)*flat.Size[R]() > cachedBytes
	fetched := 0
	for i, copies := 0, 1; i < s.Len(); i += copies {
		if p.anonymous {
			copies = s.Copies(i, sameRow)
		}
		lo, hi := s.Off[i], s.Off[i+1]
		n.Number = s.First + uint32(i)
		n.Key = keyed.With(p.key, uint64(n.Number))
		n.Copies = int64(copies)
		n.Row = &own[i]
		s.At(i, &n.List)
		if summaries != nil {
			n.Summaries = summaries[lo:hi]
		}
		if n.Rows == nil {
			n.places = places[lo:hi]
		} else if end := int(hi) + prefetchAhead; far && end > fetched {
			end = min(end+prefetchAhead/2, len(s.To))
			vec.Prefetch(n.Rows, s.To[max(fetched, int(lo)):end])
			fetched = end
		}
		t.next = own[i]
		if t.update(n, &t.next, p.workers.sums[thread]) {
			out = p.change(thread, own[i:i+copies], i, out)
		}
	}
	if n.Rows != nil || p.additive {
		return out, nil
	}
	t.writer.Put(s, own)
	return appendNotice(out, own, p.rows.summary), s.err
}

// change gives a thread's next row to some duplicate nodes, of which the first has an index in the span.
func (p *RowPass[R]) change(thread int, rows []R, index int, out []uint32) []uint32 {
	next := &p.threads[thread].next
	if p.totalled != nil {
		p.totalled.Count(p.workers.changes[thread], &rows[0], -int64(len(rows)))
		p.totalled.Count(p.workers.changes[thread], next, int64(len(rows)))
	}
	for i := range rows {
		if p.rows.plain == nil {
			rows[i] = *next
		} else {
			out = append(append(out, uint32(index+i)), flat.Words(next)...)
		}
	}
	return out
}

func (p *RowPass[R]) commitPlain(_ int, from *piece, out []uint32) error {
	own := p.rows.plain[from.first:]
	for len(out) > 0 {
		next, rest := flat.Next[R](out[1:])
		own[out[0]] = *next
		out = rest
	}
	return nil
}

// Close frees the memory of the pass.
func (p *RowPass[R]) Close() {
	p.workers.release()
	p.rows.unpin()
}
