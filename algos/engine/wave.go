package engine

// This file has the loop that every pass runs: the spans of a wave go to the workers, and their output is committed.

import (
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/parallel"
	"github.com/kithdb/kithdb/internal/spill"
)

// threadWords is the fewest words of lists in a wave for which waking a thread pays.
const threadWords = 1 << 11

// A plan is what every kind of pass comes down to: work on each span, and a commit of its output after the wave.
type plan struct {
	threads    int
	work       func(thread int, s *Span, out []uint32) ([]uint32, error)
	commit     func(thread int, out []uint32) error // on every rank, and in node order unless together is set
	together   bool                                 // commits may run on all threads at once
	atOnce     bool                                 // a commit need not wait, because workers do not see its effect
	begin, end func(wave int) error
}

// buffers are one thread's, padded so that two threads share no cache line.
type buffers struct {
	span Span
	read []byte
	out  []uint32
	_    [64]byte
}

// A piece is the output of one span, which waits in a buffer for the end of the wave.
type piece struct {
	first  uint32
	buffer *spill.Buffer
	spill.Extent
}

// pass runs the waves of a plan.
func (e *Engine) pass(g *Graph, p *plan) error {
	for len(e.buffers) < p.threads {
		e.buffers = append(e.buffers, new(buffers))
		e.outboxes = append(e.outboxes, spill.NewBuffer(e.space))
	}
	defer e.shrinkBuffers()
	for wave := range Waves {
		var err error
		if p.begin != nil {
			err = p.begin(wave)
		}
		if err == nil {
			err = e.wave(g, wave, p)
		}
		if err == nil && p.end != nil {
			err = p.end(wave)
		}
		if err == nil {
			err = e.Report("links", g.Entries*int64(wave+1)/Waves, g.Entries)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *Engine) wave(g *Graph, wave int, p *plan) error {
	pieces := make([]piece, len(g.spans[wave]))
	for _, outbox := range e.outboxes {
		outbox.Reset()
	}
	threads := min(p.threads, int(g.words[wave]/threadWords))
	err := parallel.For(threads, len(pieces), func(thread, i int) (err error) {
		b := e.buffers[thread]
		if err = g.read(wave, i, &b.span, &b.read); err == nil {
			b.out, err = p.work(thread, &b.span, b.out[:0])
		}
		switch {
		case err != nil || len(b.out) == 0:
		case p.atOnce && e.size == 1:
			err = p.commit(thread, b.out)
		default:
			pieces[i], err = e.post(thread, b.span.First, b.out)
		}
		return err
	})
	if err != nil || p.commit == nil {
		return err
	}
	return e.commit(pieces, threads, p)
}

// post puts the output of the span that starts at first in a thread's outbox.
func (e *Engine) post(thread int, first uint32, out []uint32) (piece, error) {
	off, err := e.outboxes[thread].Append(flat.Bytes(out))
	return piece{first, e.outboxes[thread], spill.Extent{Off: off, Len: 4 * int64(len(out))}}, err
}

// commit passes on the pieces of all ranks.
func (e *Engine) commit(pieces []piece, threads int, p *plan) (err error) {
	if e.size > 1 {
		if pieces, err = e.gatherPieces(pieces); err != nil {
			return err
		}
	}
	if !p.together {
		threads = 1
	}
	return parallel.For(threads, len(pieces), func(thread, i int) error {
		if pieces[i].Len == 0 {
			return nil
		}
		out, err := pieces[i].buffer.View(pieces[i].Off, int(pieces[i].Len), &e.buffers[thread].read)
		if err != nil {
			return err
		}
		return p.commit(thread, flat.Cast[uint32](out))
	})
}

// shrinkBuffers lets go of what a hub has made large, since the pass that paid for it is over.
func (e *Engine) shrinkBuffers() {
	for _, b := range e.buffers {
		b.span = Span{}
		if cap(b.read)+4*cap(b.out) > threadBytes {
			*b = buffers{}
		}
	}
}
