package engine

import (
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/parallel"
	"github.com/kithdb/kithdb/internal/spill"
)

// threadWork is the fewest words of lists in a wave for which waking a thread pays.
const threadWork = 1 << 11

// A Worker appends to out what it has to say about the nodes of a span. It only reads what other workers can see.
type Worker func(s *Span, out []uint32) []uint32

// A Step is a pass whose state lies in arrays of the caller's, the same on every rank.
type Step struct {
	Needs  Needs
	Worker func(thread int) Worker // called once a thread
	// Commit takes the output of each span when its wave has ended, in node order, on every rank.
	Commit func(out []uint32)
}

// Sweep makes one pass of a step.
func (e *Engine) Sweep(g *Graph, step Step) error {
	c, err := e.hire(step.Needs, g.Longest)
	if err != nil {
		return err
	}
	defer c.release()
	return e.sweep(g, &plan{threads: c.threads, work: c.lazily(step.Worker), commit: func(_ int, out []uint32) error {
		step.Commit(out)
		return nil
	}})
}

// Tally makes one pass that changes nothing, and passes its sums to read. It calls worker once a thread.
func (e *Engine) Tally(g *Graph, needs Needs, worker func(Sums) func(*Span), read func(Sums)) error {
	c, err := e.hire(needs, g.Longest)
	if err != nil {
		return err
	}
	defer c.release()
	err = e.sweep(g, &plan{threads: c.threads, work: c.lazily(func(thread int) Worker {
		add := worker(c.sums(thread))
		return func(s *Span, out []uint32) []uint32 {
			add(s)
			return out
		}
	})})
	if err != nil {
		return err
	}
	sums, err := c.total()
	if err == nil {
		read(sums)
	}
	return err
}

// lazily makes each thread's worker when the thread first has work.
func (c *crew) lazily(newWorker func(thread int) Worker) func(int, *Span, []uint32) ([]uint32, error) {
	workers := make([]Worker, c.threads)
	return func(thread int, s *Span, out []uint32) ([]uint32, error) {
		if workers[thread] == nil {
			workers[thread] = newWorker(thread)
		}
		return workers[thread](s, out), nil
	}
}

// A plan is what every kind of pass comes down to.
type plan struct {
	threads    int
	work       func(thread int, s *Span, out []uint32) ([]uint32, error)
	commit     func(thread int, out []uint32) error
	together   bool // commits may run on all threads at once
	anyOrder   bool // a span may be committed at once, because workers do not see its effect
	begin, end func(wave int) error
}

// buffers are one thread's, padded so that two threads share no cache line.
type buffers struct {
	span Span
	read []byte
	out  []uint32
	_    [64]byte
}

// A piece is the output of one span, which waits on a tape for the end of the wave.
type piece struct {
	first uint32
	tape  *spill.Buffer
	spill.Extent
}

func (e *Engine) sweep(g *Graph, p *plan) error {
	for len(e.buffers) < p.threads {
		e.buffers, e.outboxes = append(e.buffers, new(buffers)), append(e.outboxes, spill.NewBuffer(e.Space))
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
			err = e.report(g.Entries*int64(wave+1)/Waves, g.Entries)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *Engine) wave(g *Graph, wave int, p *plan) error {
	pieces := make([]piece, len(g.spans[wave]))
	for _, t := range e.outboxes {
		t.Reset()
	}
	threads := min(p.threads, int(g.work[wave]/threadWork))
	err := parallel.For(threads, len(pieces), func(t, i int) (err error) {
		b := e.buffers[t]
		if err = g.read(wave, i, &b.span, &b.read); err == nil {
			b.out, err = p.work(t, &b.span, b.out[:0])
		}
		switch {
		case err != nil || len(b.out) == 0:
		case p.anyOrder && e.size == 1:
			err = p.commit(t, b.out)
		default:
			pieces[i], err = e.post(t, b.span.First, b.out)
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
	return parallel.For(threads, len(pieces), func(t, i int) error {
		if pieces[i].Len == 0 {
			return nil
		}
		out, err := pieces[i].tape.View(pieces[i].Off, int(pieces[i].Len), &e.buffers[t].read)
		if err != nil {
			return err
		}
		return p.commit(t, flat.Cast[uint32](out))
	})
}

// shrinkBuffers lets go of what a hub has made large, since the pass that paid for it is over.
func (e *Engine) shrinkBuffers() {
	for _, b := range e.buffers {
		if b.span = (Span{}); cap(b.read)+4*cap(b.out) > threadBytes {
			*b = buffers{}
		}
	}
}

// Measure makes one pass that sets values[i] to f of the list of node i, on every rank.
// T holds no pointers, and its size is a multiple of four bytes.
func Measure[T any](e *Engine, g *Graph, values []T, f func(node uint32, l *List) T) error {
	return e.Sweep(g, Step{
		Worker: func(int) Worker {
			var l List
			var v T
			return func(s *Span, out []uint32) []uint32 {
				out = append(out, s.First)
				for i := range s.Len() {
					s.At(i, &l)
					v = f(s.First+uint32(i), &l)
					out = append(out, flat.Words(&v)...)
				}
				return out
			}
		},
		Commit: func(out []uint32) { copy(values[out[0]:], flat.Cast[T](out[1:])) },
	})
}
