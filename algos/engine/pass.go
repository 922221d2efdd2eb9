package engine

import (
	"slices"
	"sync/atomic"

	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/vec"
)

// A Node is what an update reads. It is valid for one call.
type Node[R any] struct {
	Number uint32
	Key    uint64 // the only randomness: a hash of the seed, the pass and Number
	Row    *R
	Twin   bool     // its row and list equal those of the node that this thread has just updated, in this wave
	List            // its To are indexes into Rows, and need not be node numbers
	Briefs []uint32 // one for each To, if the rows have briefs
	Rows   []R      // as they stood when the wave began; valid only where the brief has the bit Whole, or there is none
}

// An Update sets next, which starts as a copy of the node's row, and reports whether it has changed it.
type Update[R any] func(n *Node[R], next *R, sums Sums) bool

// A Kernel is a model's part in a pass over rows.
type Kernel[R any] interface {
	Needs() Needs
	// Worker returns one thread's update, with its own scratch for lists of up to longest entries and tags.
	Worker(longest int) Update[R]
	// Commit sees each changed row after its wave, on every rank and in any order, and adds the change to the totals.
	Commit(old, next *R, totals Sums)
	// EndWave takes the wave's changes to the totals, one table a thread, and must leave them zero.
	EndWave(changes []Sums)
}

// A Pass runs one kernel over one graph, as often as asked.
type Pass[R any] struct {
	rows    *Rows[R]
	graph   *Graph
	kernel  Kernel[R]
	threads []*passThread[R]
	crew    *crew
	totals  []Sums
	key     uint64
}

type passThread[R any] struct {
	update Update[R]
	node   Node[R]
	sums   Sums
	halo   haloReader[R]
	briefs []uint32
	wanted []uint32
}

// readBriefs looks up the briefs of a span's entries. It returns the rows to fetch, with 0 for each that is not needed.
func (t *passThread[R]) readBriefs(all, to []uint32) (wanted []uint32) {
	if all == nil {
		return to
	}
	t.briefs, t.wanted = flat.Resize(t.briefs, len(to)), flat.Resize(t.wanted, len(to))
	briefs, wanted, anyWhole := t.briefs[:len(to)], t.wanted[:len(to)], uint32(0)
	vec.Gather(briefs, all, to)
	for i, j := range to {
		wanted[i], anyWhole = j&-(briefs[i]/Whole), anyWhole|briefs[i]
	}
	if anyWhole < Whole {
		return nil
	}
	return wanted
}

// NewPass takes the memory for a kernel. While the pass is open, the caller takes no more.
func NewPass[R any](rows *Rows[R], g *Graph, k Kernel[R]) (*Pass[R], error) {
	e, needs := rows.engine, k.Needs()
	if needs.PerThread(g.Longest) > e.Space.Room()-rows.Held() {
		if err := rows.Spill(); err != nil {
			return nil, err
		}
	}
	if rows.file != nil {
		needs.BytesPerEntry += 2*flat.Size[R]() + 8
		needs.BytesPerThread += 2 * spanEntries * flat.Size[R]()
		if rows.halo == nil || rows.halo.graph != g {
			rows.halo.close()
			var err error
			if rows.halo, err = newHalo(rows, g); err != nil {
				return nil, err
			}
		}
	}
	defer rows.pin()()
	c, err := e.hire(needs, g.Longest)
	if err != nil {
		return nil, err
	}
	p := &Pass[R]{rows: rows, graph: g, kernel: k, crew: c}
	for t := range c.threads {
		p.threads = append(p.threads, &passThread[R]{sums: c.sums(t)})
		p.totals = append(p.totals, c.totals(t))
	}
	return p, nil
}

// Run makes one pass. The sums are valid until the next call or Close.
func (p *Pass[R]) Run() (Sums, error) {
	r, e, h := p.rows, p.rows.engine, p.rows.halo
	defer r.pin()()
	p.key = e.Key()
	for _, t := range p.threads {
		clear(t.sums)
	}
	var changed atomic.Bool
	steps := &plan{threads: len(p.threads), work: p.work, together: true}
	steps.commit = func(thread int, out []uint32) error {
		changed.Store(true)
		p.commit(out, p.totals[thread])
		return nil
	}
	steps.end = func(wave int) (err error) {
		if h != nil && changed.Swap(false) {
			err = h.storeWave(wave, len(p.threads))
		}
		p.kernel.EndWave(p.totals)
		return err
	}
	if h != nil {
		if err := h.refresh(len(p.threads)); err != nil {
			return nil, err
		}
		steps.begin = h.loadWave
	}
	if err := e.sweep(p.graph, steps); err != nil {
		return nil, err
	}
	return p.crew.total()
}

// own returns the rows from node to the end of its block.
func (p *Pass[R]) own(node uint32) []R {
	if h := p.rows.halo; h != nil {
		return h.wave[p.rows.seat(node):]
	}
	return p.rows.memory[node:]
}

// work appends the span's first node, and then the position and new row of each node that changes.
func (p *Pass[R]) work(thread int, s *Span, out []uint32) ([]uint32, error) {
	t, h, own := p.threads[thread], p.rows.halo, p.own(s.First)
	if t.update == nil {
		t.update = p.kernel.Worker(p.graph.Longest)
	}
	if h != nil {
		if err := t.halo.begin(h, s); err != nil {
			return nil, err
		}
	}
	const ahead, cached = 24, 1 << 19
	n, stride := &t.node, 1+flat.Size[R]()/4
	wanted := t.readBriefs(p.rows.briefs, s.To)
	fetch, fetched := wanted != nil && len(p.rows.memory)*flat.Size[R]() > cached, 0
	out = append(slices.Grow(out, 1+s.Len()*stride), s.First)
	for i := range s.Len() {
		n.Number, n.Row, n.Rows = s.First+uint32(i), &own[i], p.rows.memory
		n.Key = keyed.With(p.key, uint64(n.Number))
		if p.rows.briefs != nil {
			n.Briefs = t.briefs[s.Off[i]:s.Off[i+1]]
		}
		n.Twin = i > 0 && s.Repeats(i) && slices.Equal(flat.Words(&own[i]), flat.Words(&own[i-1]))
		if s.At(i, &n.List); h != nil {
			t.halo.gather(&p.rows.Schedule, n)
		} else if end := int(s.Off[i+1]) + ahead; fetch && end > fetched {
			end = min(end+ahead/2, len(s.To))
			vec.Prefetch(n.Rows, wanted[fetched:end])
			fetched = end
		}
		record := out[len(out):][:stride]
		next, _ := flat.Next[R](record[1:])
		if record[0], *next = uint32(i), *n.Row; t.update(n, next, t.sums) {
			out = out[:len(out)+stride]
		}
	}
	if len(out) == 1 {
		return out[:0], nil
	}
	return out, nil
}

func (p *Pass[R]) commit(out []uint32, totals Sums) {
	first := out[0]
	own := p.own(first)
	for out = out[1:]; len(out) > 0; {
		at := out[0]
		old := &own[at]
		var next *R
		next, out = flat.Next[R](out[1:])
		p.kernel.Commit(old, next, totals)
		if *old = *next; p.rows.briefs != nil {
			p.rows.briefs[first+at] = p.rows.brief(next)
		}
	}
}

// Close frees the memory of the pass.
func (p *Pass[R]) Close() { p.crew.release() }
