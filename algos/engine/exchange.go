package engine

import (
	"iter"

	"github.com/kithdb/kithdb/internal/flat"
)

// An Outbox takes the messages of one span. A message is a head H and any number of items T.
// Neither holds pointers, and the size of each is a multiple of four bytes.
type Outbox[H, T any] struct{ words []uint32 }

// Send takes a copy of a message.
func (o *Outbox[H, T]) Send(head *H, items []T) {
	o.words = append(o.words, uint32(len(items)))
	o.words = append(o.words, flat.Words(head)...)
	o.words = append(o.words, flat.Cast[uint32](items)...)
}

// An Inbox holds the messages that one span sent. It is valid for one call.
type Inbox[H, T any] struct{ words []uint32 }

// All passes the messages in the order in which they were sent.
func (in Inbox[H, T]) All() iter.Seq2[*H, []T] {
	return func(yield func(*H, []T) bool) {
		for rest := in.words; len(rest) > 0; {
			words := int(rest[0]) * flat.Size[T]() / 4
			head, items := flat.Next[H](rest[1:])
			if !yield(head, flat.Cast[T](items[:words])) {
				return
			}
			rest = items[words:]
		}
	}
}

// A Protocol says what nodes send in a pass, and how the messages change the arrays that they are about.
type Protocol[H, T any] interface {
	Needs() Needs
	// Sender returns one thread's worker, with its own scratch.
	Sender() func(s *Span, out *Outbox[H, T])
	// Receive is called wherever those arrays lie when a wave has ended, for one span after another in node order.
	Receive(in Inbox[H, T])
}

// An Exchange runs one protocol over one graph, as often as asked.
type Exchange struct {
	graph   *Graph
	workers *workers
	plan    plan
}

// NewExchange takes the memory for a protocol.
func NewExchange[H, T any](e *Engine, g *Graph, p Protocol[H, T]) (*Exchange, error) {
	workers, err := e.newWorkers(p.Needs(), g.Longest)
	if err != nil {
		return nil, err
	}
	return &Exchange{graph: g.Sampled(), workers: workers, plan: plan{
		threads: workers.threads,
		work: workers.lazily(func(int) spanWork {
			send := p.Sender()
			box := new(Outbox[H, T])
			return func(s *Span, out []uint32) []uint32 {
				box.words = out
				send(s, box)
				return box.words
			}
		}),
		commit: func(_ int, _ *piece, out []uint32) error {
			p.Receive(Inbox[H, T]{out})
			return nil
		},
	}}, nil
}

// Run makes one pass.
func (x *Exchange) Run() error { return x.workers.engine.pass(x.graph, &x.plan) }

// Close frees the memory of the exchange.
func (x *Exchange) Close() { x.workers.release() }
