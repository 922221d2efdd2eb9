package multilevel

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/special"
)

// Needs is the memory of a pass of local moving: a tally, and the candidate that each entry may name.
var Needs = engine.Needs{BytesPerThread: tallyBytes, BytesPerEntry: tallyBytesPerEntry + 4}

// Needs implements engine.Protocol.
func (m *mover) Needs() engine.Needs { return Needs }

// Sender implements engine.Protocol.
func (m *mover) Sender() func(*engine.Span, *engine.Outbox[proposal, neighbour]) {
	return (&proposer{mover: m}).send
}

// A proposer is one thread's part of a mover. It first lists the candidate groups of all nodes of a span, so that the
// totals of those groups are on their way from memory by the time that they are compared.
type proposer struct {
	*mover
	tally
	list       engine.List
	around     []uint32 // the label of each entry of the span
	active     []uint32 // indexes into the span
	candidates []vote
	wanted     []uint32
	choices    []choice
	proposal   proposal
	neighbours []neighbour
	_          [64]byte // so that two threads share no cache line
}

// A choice is that of a node of the span which has candidates, and of its duplicates.
type choice struct {
	index, copies uint32
	end           uint32 // of its candidates
	self          group
	own, stay     float64 // the link weight into its group, and the value of staying there
}

func (p *proposer) send(s *engine.Span, out *engine.Outbox[proposal, neighbour]) {
	p.findActive(s)
	p.readLabels(s)
	p.candidates = p.candidates[:0]
	p.choices = p.choices[:0]
	for at := 0; at < len(p.active); {
		i := int(p.active[at])
		copies := s.Copies(i, func(_, next int) bool {
			later := at + next - i
			return later < len(p.active) && int(p.active[later]) == next && p.alike(s.First+uint32(i), s.First+uint32(next))
		})
		p.findCandidates(s, i, copies)
		at += copies
	}
	p.decide(s, out)
}

func (p *proposer) findActive(s *engine.Span) {
	p.active = p.active[:0]
	for i := range s.Len() {
		s.At(i, &p.list)
		if p.isActive(s.First+uint32(i), &p.list) {
			p.active = append(p.active, uint32(i))
		}
	}
}

// readLabels looks up the labels around the active nodes, for each run of consecutive ones at once.
func (p *proposer) readLabels(s *engine.Span) {
	p.around = flat.Resize(p.around, len(s.To))
	p.wanted = p.wanted[:0]
	for rest := p.active; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n] == rest[0]+uint32(n) {
			n++
		}
		lo, hi := s.Off[rest[0]], s.Off[rest[n-1]+1]
		p.labels.Gather(p.around[lo:hi], s.To[lo:hi])
		if p.groups.Far() {
			p.wanted = p.wanted[:0]
			for _, i := range rest[:n] {
				p.wanted = append(p.wanted, p.labels.At(s.First+i))
			}
			p.groups.Prefetch(p.wanted)
		}
		rest = rest[n:]
	}
}

// isActive reports whether a node takes part in the pass. After the first pass, it does so only if it has just asked
// to move, or over a quarter of its neighbours have. That is the pruning of Ozaki, Tezuka and Inaba (2016), made stricter.
func (m *mover) isActive(node uint32, l *engine.List) bool {
	if m.only != nil && !m.only(node) {
		return false
	}
	if m.mostLinks > 0 {
		return len(l.To) <= m.mostLinks
	}
	if m.number == 0 || m.asked.At(node) >= m.number || m.Volume < Small {
		return true
	}
	asking := 0
	for _, j := range l.To {
		asking += flat.Count(m.asked.At(j) >= m.number)
	}
	return 4*asking > len(l.To)
}

// alike reports whether two nodes are in the same group, or each alone and with the same totals.
func (m *mover) alike(a, b uint32) bool {
	a, b = m.labels.At(a), m.labels.At(b)
	return a == b || m.groups.At(a).size == 1 && m.groups.At(a) == m.groups.At(b)
}

// leastSampled is how many entries of a hub's sample must name a group for their weight to be right within a quarter.
const leastSampled = 16

// findCandidates lists the groups that have enough of a node's links to beat its own.
func (p *proposer) findCandidates(s *engine.Span, i, copies int) {
	s.At(i, &p.list)
	node := s.First + uint32(i)
	around := p.around[s.Off[i]:s.Off[i+1]]
	own := p.labels.At(node)
	x, degree := Links(around, p.list.Weight, own)
	if degree-x < p.ofOwn*x || degree == x {
		return
	}
	stored := p.selfOf(&p.list, degree)
	self := p.widen(stored)
	stay := p.stay(p.widen(p.groups.At(own)).without(self, x), self, x)
	least := max(p.ofOwn*x, stay/p.perLink)
	if s.Hub > 0 {
		least = max(least, leastSampled*degree/float64(len(around)))
	}
	if degree-x < least {
		return
	}
	before := len(p.candidates)
	p.candidates = p.count(p.candidates, around, p.list.Weight, own, float32(special.Above0(least)))
	if p.ofOwn > 0 && p.Volume >= Small {
		p.candidates = p.candidates[:before+keepHeaviest(p.candidates[before:])]
	}
	if len(p.candidates) > before {
		p.choices = append(p.choices, choice{uint32(i), uint32(copies), uint32(len(p.candidates)), stored, x, stay})
	}
}

// mostCompared bounds the candidates of a node on a large graph, where the objective is dear and prefers heavy links.
const mostCompared = 6

// keepHeaviest moves the heaviest votes to the front, and returns their number.
func keepHeaviest(votes []vote) int {
	if len(votes) <= mostCompared {
		return len(votes)
	}
	for i := 1; i < len(votes); i++ {
		v, at := votes[i], min(i, mostCompared)
		if v.weight <= votes[at-1].weight {
			continue
		}
		for at = min(at, mostCompared-1); at > 0 && v.weight > votes[at-1].weight; at-- {
			votes[at] = votes[at-1]
		}
		votes[at] = v
	}
	return mostCompared
}

// prefetchAhead is the number of candidates by which their totals are asked for before they are read.
const prefetchAhead = 32

// decide proposes the best move of each choice, if it beats staying.
func (p *proposer) decide(s *engine.Span, out *engine.Outbox[proposal, neighbour]) {
	p.wanted = p.wanted[:0]
	if p.groups.Far() {
		for _, v := range p.candidates {
			p.wanted = append(p.wanted, v.label)
		}
	}
	begin, fetched := uint32(0), 0
	for i := range p.choices {
		c := &p.choices[i]
		if end := min(int(c.end)+prefetchAhead, len(p.wanted)); end > fetched {
			end = min(end+prefetchAhead, len(p.wanted))
			p.groups.Prefetch(p.wanted[fetched:end])
			fetched = end
		}
		for index := c.index; index < c.index+c.copies; index++ {
			best, ok := p.best(p.candidates[begin:c.end], s.First+index, p.widen(c.self), c.stay)
			if !ok {
				break
			}
			p.propose(out, s, index, c, best)
		}
		begin = c.end
	}
}

// best returns the best candidate, if one beats top. Ties go by hash.
func (m *mover) best(candidates []vote, node uint32, self totals, top float64) (best vote, ok bool) {
	room := uint32(special.Above0(m.limit - self.size))
	for _, v := range candidates {
		g := m.groups.At(v.label)
		x := float64(v.weight)
		if g.size > room || x*m.perLink < top {
			continue
		}
		to := m.widen(g)
		gain := m.gain(to, self, x)
		better := gain > top || gain == top && keyed.With(m.key+uint64(node)<<32, uint64(v.label))&1 == 0
		if better && m.allowed(to, self, x) {
			best, top, ok = v, gain, true
		}
	}
	return best, ok
}

func (p *proposer) propose(out *engine.Outbox[proposal, neighbour], s *engine.Span, index uint32, c *choice, to vote) {
	s.At(int(index), &p.list)
	node := s.First + index
	around := p.around[s.Off[index]:]
	wave := p.graph.Wave(node)
	p.neighbours = p.neighbours[:0]
	for i, j := range p.list.To {
		if j >= node {
			break
		}
		if p.graph.Wave(j) == wave {
			p.neighbours = append(p.neighbours, neighbour{j, around[i], p.list.WeightAt(i)})
		}
	}
	from := p.labels.At(node)
	p.proposal = proposal{node, from, to.label, c.self, float32(c.own), to.weight, p.mark(from, to.label)}
	out.Send(&p.proposal, p.neighbours)
}
