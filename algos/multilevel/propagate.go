package multilevel

// This file makes the first groups of a large graph, by label propagation under a rising limit on their size
// (Meyerhenke, Sanders and Schulz 2014). It needs a third of the totals that description length needs, and a third of the time.

import (
	"math"
	"math/bits"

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

// A wishList heads the labels that some nodes of a span want.
type wishList struct {
	first   uint32
	wishing [engine.MostInSpan / 32]uint32 // a bit for each node
}

// A propagation is the protocol in which nodes name the label that they want.
type propagation struct {
	*Level
	crowds  engine.Array[crowd]
	degrees engine.Array[uint16]
	floor   int
	sweep
	last         bool // a node that is still alone may join a full group
	key          uint64
	moved        int      // in this pass
	nodes, froms []uint32 // of a wishList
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

// If a pass moves under the share fewMoves of the nodes, only the last sweep follows. Where the groups are small, the
// second pass moves about an eighth, and the third would add nothing. Where they still grow, each moves over a quarter.
const fewMoves = 1.0 / 6

// run makes the passes of some sweeps, from the one with a number on, and finishes. After each pass it calls after with
// the number of the next.
func (p *propagation) run(sweeps []sweep, number int, after func(next int) error) error {
	for number < len(sweeps) {
		p.sweep = sweeps[number]
		p.last = number == len(sweeps)-1
		if err := p.pass(); err != nil {
			return err
		}
		number++
		if float64(p.moved) < fewMoves*float64(p.Linked) {
			number = max(number, len(sweeps)-1)
		}
		if err := after(number); err != nil {
			return err
		}
	}
	return p.finish()
}

func (p *propagation) pass() error {
	p.key = p.engine.Key()
	p.moved = 0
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
func (p *propagation) Sender() func(*engine.Span, *engine.Outbox[wishList, uint32]) {
	return (&voter{propagation: p}).send
}

// room returns 1 if a node may go from its own group to another, and otherwise 0.
func (p *propagation) room(to, own crowd) int {
	return flat.Count(to.size() < p.limit) | flat.Count(p.last)&flat.Count(own.size() == 1)
}

// Receive implements engine.Protocol.
func (p *propagation) Receive(in engine.Inbox[wishList, uint32]) {
	for list, wishes := range in.All() {
		nodes := p.nodes[:0]
		for word, set := range list.wishing {
			for ; set != 0; set &= set - 1 {
				nodes = append(nodes, list.first+uint32(32*word+bits.TrailingZeros32(set)))
			}
		}
		p.nodes = nodes
		p.froms = flat.Resize(p.froms, len(nodes))
		for i, node := range nodes {
			p.froms[i] = p.labels.At(node)
		}
		if p.crowds.Far() {
			p.crowds.Prefetch(wishes)
			p.crowds.Prefetch(p.froms)
		}
		p.move(nodes, p.froms, wishes)
	}
}

// move makes the moves for which there is still room. It keeps a group's founder with those who have joined it, until the
// last pass, or neighbours would chase each other. Moves fail at random, so it has no branch.
func (p *propagation) move(nodes, froms, wishes []uint32) {
	crowds, spare, early := p.crowds, p.count-p.floor, flat.Count(!p.last)
	moved := 0
	for i, node := range nodes {
		from, label := froms[i], wishes[i]
		own, to, self := crowds.At(from), crowds.At(label), crowdOf(p.degrees.At(node))
		alone := flat.Count(own.size() == 1)
		stays := early&flat.Count(from == node)&^alone | alone&flat.Count(spare <= 0)
		moves := flat.Count(to != 0) & p.room(to, own) &^ stays
		crowds.Set(from, own-self*crowd(moves&flat.Count(own.size() < mostInCrowd)))
		crowds.Set(label, to+self*crowd(moves&flat.Count(to.size() < mostInCrowd)))
		p.labels.Set(node, from+(label-from)*uint32(moves))
		spare -= moves & alone
		moved += moves
	}
	p.count = p.floor + spare
	p.moved += moved
}
