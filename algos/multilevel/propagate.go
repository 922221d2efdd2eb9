package multilevel

// This file makes the first groups of a large graph, by label propagation under a rising limit on their size
// (Meyerhenke, Sanders and Schulz 2014). It needs a third of the totals that description length needs, and a third of the time.

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/keyed"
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
	crowds    engine.Array[crowd]
	degrees   engine.Array[uint16]
	floor     int
	limit     uint32
	mostLinks int
	last      bool // a node that is still alone may join a full group
	key       uint64
	wanted    []uint32
}

// newPropagation starts with each node in a group of its own.
func (l *Level) newPropagation(floor int) (p *propagation, err error) {
	p = &propagation{Level: l, floor: floor}
	e, nodes := l.engine, int(l.graph.Nodes)
	if p.degrees, err = engine.NewArray[uint16](e, nodes, labelMemory); err != nil {
		return nil, err
	}
	if l.labels, err = engine.NewArray[uint32](e, nodes, labelMemory); err != nil {
		return nil, err
	}
	if p.crowds, err = engine.NewArray[crowd](e, nodes, labelMemory); err != nil {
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
	g := p.graph
	if !p.Weighted {
		g = g.Outline()
	}
	return engine.Map(p.engine, g, p.degrees, engine.Needs{}, func() func(*engine.Span, []uint16) {
		var l engine.List
		return func(s *engine.Span, degrees []uint16) {
			for i := range degrees {
				degree := s.Links(i)
				if p.Weighted && degree > 0 {
					s.At(i, &l)
					degree = 1 + int(l.Degree()*p.Arcs/p.Volume)
				}
				degrees[i] = uint16(min(degree, math.MaxUint16))
			}
		}
	})
}

// pass makes one of some passes, in each of which a group may have so many nodes.
func (p *propagation) pass(limits []uint32, number int) error {
	p.key = p.engine.Key()
	p.limit = limits[number]
	p.last = number == len(limits)-1
	p.mostLinks = p.hubDegree(float64(p.limit))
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

// A voter is one thread's part of a propagation. Like a proposer, it first lists the candidates of a whole span.
type voter struct {
	*propagation
	sums       tally
	list       engine.List
	around     []uint32
	votes      []vote
	candidates []uint32 // each node's own label comes first
	weights    []float32
	ends       []uint32 // of each node's candidates
	sizes      []crowd
	wishes     []uint32
	_          [64]byte // so that two threads share no cache line
}

const (
	// mostCandidates bounds the groups that a node compares. In the first pass all its neighbours tie.
	mostCandidates = 6
	// ofBest is the share of the best group's votes that another needs to be compared with it.
	ofBest = 0.6
)

func (v *voter) send(s *engine.Span, out *engine.Outbox[uint32, uint32]) {
	v.candidates, v.weights, v.ends = v.candidates[:0], v.weights[:0], v.ends[:0]
	v.around = v.labels.Gather(v.around, s.To)
	for i := range s.Len() {
		if links := s.Links(i); 0 < links && links <= v.mostLinks {
			v.nominate(s, i)
		}
		v.ends = append(v.ends, uint32(len(v.candidates)))
	}
	if len(v.candidates) == 0 {
		return
	}
	v.sizes = v.crowds.Gather(v.sizes, v.candidates)
	v.wishes = flat.Resize(v.wishes, s.Len())
	begin := uint32(0)
	for i, end := range v.ends {
		v.wishes[i] = 0
		if end > begin {
			v.wishes[i] = v.choose(s.First+uint32(i), begin, end)
		}
		begin = end
	}
	out.Send(&s.First, v.wishes)
}

// nominate lists the groups with the most of a node's links, unless its own has half.
func (v *voter) nominate(s *engine.Span, i int) {
	s.At(i, &v.list)
	node := s.First + uint32(i)
	around := v.around[s.Off[i]:s.Off[i+1]]
	own := v.labels.At(node)
	x, degree := weigh(around, v.list.Weight, own)
	if 2*x > degree {
		return
	}
	v.votes = v.sums.count(v.votes[:0], around, v.list.Weight, own, float32(ofBest*x))
	most := uint32(0)
	for _, vote := range v.votes {
		most = max(most, math.Float32bits(vote.weight)) // positive floats order as their bits do
	}
	least, n := math.Float32bits(ofBest*math.Float32frombits(most)), 0
	for _, vote := range v.votes {
		v.votes[n] = vote
		n += flat.Count(math.Float32bits(vote.weight) >= least)
	}
	if n == 0 {
		return
	}
	from := 0
	if n > mostCandidates {
		from = int(keyed.Below(keyed.With(v.key, uint64(node)), uint64(n-mostCandidates+1)))
	}
	v.candidates = append(v.candidates, own)
	v.weights = append(v.weights, float32(x))
	for _, vote := range v.votes[from:min(n, from+mostCandidates)] {
		v.candidates = append(v.candidates, vote.label)
		v.weights = append(v.weights, vote.weight)
	}
}

// choose returns a node's wish: the group whose links to it are the most surprising. For x links from a node of degree d
// to a group of volume v, that is the log-likelihood ratio of a Poisson count, x ln(xV/(e d v)), less its small last term.
func (v *voter) choose(node, begin, end uint32) (wish uint32) {
	degree := uint32(v.degrees.At(node))
	own := v.sizes[begin]
	base := roughLog(float32(v.Arcs*v.Arcs/v.Volume/math.E)) - roughLog(float32(degree))
	surprise := func(x float32, volume uint32) float32 {
		return x * (base + roughLog(x) - roughLog(float32(int32(volume))))
	}
	best := float32(math.Inf(-1))
	if own.size() > 1 && v.weights[begin] > 0 {
		best = surprise(v.weights[begin], own.volume()-degree)
	}
	for at := begin + 1; at < end; at++ {
		to := v.sizes[at]
		if value := surprise(v.weights[at], to.volume()); value > best && v.hasRoom(to, own) {
			best, wish = value, v.candidates[at]+1
		}
	}
	return wish
}

// roughLog returns log₂ x within 0.09, by reading the bits of a float as an integer (Mitchell 1962).
func roughLog(x float32) float32 { return float32(int32(math.Float32bits(x)-0x3f800000)) / (1 << 23) }
