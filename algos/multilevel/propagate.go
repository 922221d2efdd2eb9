package multilevel

// This file makes the first groups of a large graph, by label propagation under a rising limit on their size
// (Meyerhenke, Sanders and Schulz 2014). It needs a third of the totals that description length needs, and a third of the time.

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/flat"
)

// A crowd is what propagation knows of a group: its volume, counted in mean links, above a byte with its size.
// One whose size has reached the most that a byte holds stays as it is.
type crowd uint32

const mostInCrowd = 1<<8 - 1

func (c crowd) size() uint32   { return uint32(c) & mostInCrowd }
func (c crowd) volume() uint32 { return uint32(c) >> 8 }

func crowdOf(degree uint16) crowd { return crowd(degree)<<8 | 1 }

// A propagation is the protocol in which each node of a span names the label that it wants, plus 1, or else 0.
type propagation struct {
	*Level
	crowds  engine.Array[crowd]
	degrees engine.Array[uint16]
	floor   int
	sweep
	last   bool // a node that is still alone may join a full group
	key    uint64
	wanted []uint32
}

// newPropagation starts with each node in a group of its own.
func (l *Level) newPropagation(floor int) (p *propagation, err error) {
	p = &propagation{Level: l, floor: floor}
	e, nodes := l.engine, int(l.graph.Nodes)
	p.degrees, err = engine.NewArray[uint16](e, nodes, labelMemory)
	if err != nil {
		return nil, err
	}
	l.labels, err = engine.NewArray[uint32](e, nodes, labelMemory)
	if err != nil {
		return nil, err
	}
	p.crowds, err = engine.NewArray[crowd](e, nodes, labelMemory)
	if err != nil {
		return nil, err
	}
	if err := p.measureDegrees(); err != nil {
		return nil, err
	}
	l.count = l.Linked
	l.labels.Update(func(node, _ uint32) uint32 { return node | None*uint32(flat.Count(p.degrees.At(node) == 0)) })
	p.crowds.Update(func(node uint32, _ crowd) crowd {
		return crowdOf(p.degrees.At(node)) * crowd(min(1, p.degrees.At(node)))
	})
	return p, nil
}

func (p *propagation) measureDegrees() error {
	return engine.Map(p.engine, p.graph.Degrees(), p.degrees, engine.Needs{}, func() func(*engine.Span, []uint16) {
		return func(s *engine.Span, degrees []uint16) {
			for i := range degrees {
				degrees[i] = uint16(min(math.Ceil(s.DegreeOf(i)*p.Arcs/p.Volume), math.MaxUint16))
			}
		}
	})
}

// A sweep is the plan of one pass.
type sweep struct {
	limit  uint32 // the size that a group may reach
	window uint32 // the most links that a node looks at
}

// run makes the passes of some sweeps from one on, calls after each, and finishes.
func (p *propagation) run(sweeps []sweep, first int, after func() error) error {
	for number := first; number < len(sweeps); number++ {
		p.sweep = sweeps[number]
		p.last = number == len(sweeps)-1
		if err := p.pass(); err != nil {
			return err
		}
		if err := after(); err != nil {
			return err
		}
	}
	return p.finish()
}

func (p *propagation) pass() error {
	p.key = p.engine.Key()
	x, err := engine.NewExchange(p.engine, p.graph, p)
	if err != nil {
		return err
	}
	defer x.Close()
	return x.Run()
}

// finish numbers the groups from 0. The level has no totals until it is contracted.
func (p *propagation) finish() error {
	p.degrees.Close()
	defer p.crowds.Close()
	return compact(p.engine, p.labels, p.crowds.Len(), func(label uint32) bool { return p.crowds.At(label) != 0 })
}

// Needs implements engine.Protocol.
func (*propagation) Needs() engine.Needs { return Needs }

// Sender implements engine.Protocol.
func (p *propagation) Sender() func(*engine.Span, *engine.Outbox[uint32, uint32]) {
	return (&voter{propagation: p}).send
}

// hasRoom reports whether a node may go from its own group to another.
func (p *propagation) hasRoom(to, own crowd) bool {
	return to.size() < p.limit || p.last && own.size() == 1
}

// Receive implements engine.Protocol. It makes the moves for which there is still room.
func (p *propagation) Receive(in engine.Inbox[uint32, uint32]) {
	for first, wishes := range in.All() {
		p.prefetch(*first, wishes)
		for i, wish := range wishes {
			if wish > 0 {
				p.move(*first+uint32(i), wish-1)
			}
		}
	}
}

func (p *propagation) prefetch(first uint32, wishes []uint32) {
	if !p.crowds.Far() {
		return
	}
	wanted, n := flat.Resize(p.wanted, 2*len(wishes)+2), 0
	for i, wish := range wishes {
		wanted[n], wanted[n+1] = wish-1, p.labels.At(first+uint32(i))
		n += 2 * flat.Count(wish > 0)
	}
	p.crowds.Prefetch(wanted[:n])
	p.wanted = wanted
}

// move keeps a group's founder with those who have joined it, until the last pass, or neighbours would chase each other.
func (p *propagation) move(node, label uint32) {
	from := p.labels.At(node)
	own, to, self := p.crowds.At(from), p.crowds.At(label), crowdOf(p.degrees.At(node))
	alone := own.size() == 1
	if to == 0 || !p.hasRoom(to, own) || from == node && !alone && !p.last || alone && p.count <= p.floor {
		return
	}
	if own.size() < mostInCrowd {
		p.crowds.Set(from, own-self)
	}
	if to.size() < mostInCrowd {
		p.crowds.Set(label, to+self)
	}
	p.labels.Set(node, label)
	p.count -= flat.Count(alone)
}
