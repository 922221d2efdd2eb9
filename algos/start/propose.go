package start

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/special"
	"github.com/kithdb/kithdb/internal/vec"
)

// Needs is the memory of a pass of the start.
var Needs = engine.Needs{BytesPerThread: tallyBytes, BytesPerEntry: BytesPerEntry + 4}

// A proposer is one thread's part of a mover. It first lists the rival groups of all nodes of a span, so that the
// totals of those groups are on their way from memory by the time that they are compared.
type proposer struct {
	*mover
	tally
	list     engine.List
	around   []uint32 // the label of each entry of the span
	awake    []uint32
	rivals   []vote
	wanted   []uint32
	doubters []doubter
	_        [64]byte
}

// A doubter is a node of the span that has rivals.
type doubter struct {
	index, end uint32 // its rivals end at end
	twins      uint32 // the nodes after it that have the same choice to make
	self       group
	own, stay  float64 // the link weight into its group, and the value of staying there
}

func (p *proposer) work(s *engine.Span, out []uint32) []uint32 {
	p.around, p.rivals, p.doubters, p.awake = flat.Resize(p.around, len(s.To)), p.rivals[:0], p.doubters[:0], p.awake[:0]
	far := len(p.groups) > 1<<15
	for i := range s.Len() {
		if s.At(i, &p.list); p.isAwake(s.First+uint32(i), &p.list) {
			p.awake = append(p.awake, uint32(i))
		}
	}
	for rest := p.awake; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n] == rest[0]+uint32(n) {
			n++
		}
		lo, hi := s.Off[rest[0]], s.Off[rest[n-1]+1]
		vec.Gather(p.around[lo:], p.labels, s.To[lo:hi])
		if far {
			vec.Prefetch(p.groups, p.labels[s.First+rest[0]:][:n])
		}
		rest = rest[n:]
	}
	for at, i := range p.awake {
		if last := len(p.doubters) - 1; at == 0 || p.awake[at-1] != i-1 || !p.isTwin(s, i) {
			p.findRivals(s, int(i))
		} else if last >= 0 && p.doubters[last].index+p.doubters[last].twins == i-1 {
			p.doubters[last].twins++
		}
	}
	if far {
		p.wanted = flat.Resize(p.wanted, len(p.rivals))
		for i, v := range p.rivals {
			p.wanted[i] = v.label
		}
	}
	const ahead = 32
	begin, fetched := uint32(0), 0
	for i := range p.doubters {
		d := &p.doubters[i]
		if end := int(d.end) + ahead; far && end > fetched {
			end = min(end+ahead, len(p.wanted))
			vec.Prefetch(p.groups, p.wanted[fetched:end])
			fetched = end
		}
		for last := d.index + d.twins; d.index <= last; d.index++ {
			best, ok := p.choose(p.rivals[begin:d.end], s.First+d.index, d.self.widen(), d.stay)
			if !ok {
				break
			}
			out = p.propose(out, s, d, best)
		}
		begin = d.end
	}
	return out
}

// Small is the volume below which a graph is fitted so quickly that no short cut is worth its risk.
const Small = 1 << 18

// isAwake reports whether a node takes part in the pass. After the first pass under a limit, it does so only if it
// has just asked to move, or over a quarter of its neighbours have.
func (m *mover) isAwake(node uint32, l *engine.List) bool {
	if m.waiting > 0 {
		return len(l.To) <= m.waiting
	} else if m.number == 0 || m.price > 0 || m.asked[node] >= m.number || m.world.volume < Small {
		return true
	}
	stirred := 0
	for _, j := range l.To {
		stirred += flat.Count(m.asked[j] >= m.number)
	}
	return 4*stirred > len(l.To)
}

// isTwin reports whether a node has the links of the one before it, and is in the same group or, like it, alone.
func (m *mover) isTwin(s *engine.Span, i uint32) bool {
	if !s.Repeats(int(i)) {
		return false
	}
	a, b := m.labels[s.First+i-1], m.labels[s.First+i]
	return a == b || m.groups[a].size == 1 && m.groups[a] == m.groups[b]
}

// findRivals lists the groups that have half as many of a node's links as its own, and enough to beat it.
func (p *proposer) findRivals(s *engine.Span, i int) {
	s.At(i, &p.list)
	node, around := s.First+uint32(i), p.around[s.Off[i]:s.Off[i+1]]
	own := p.labels[node]
	x, degree := weigh(around, p.list.Weight, own)
	if p.price == 0 && (degree-x < x/2 || degree == x) {
		return
	}
	self := totals{volume: degree, size: 1}
	if p.coarse {
		self = selfOf(&p.list).widen()
	}
	stay, before := p.stay(p.groups[own].widen().without(self, x), self, x), len(p.rivals)
	least := float32(max(x/2, stay/p.mostPerLink()))
	p.rivals = p.tally.count(p.rivals, around, p.list.Weight, own, least)
	if p.price > 0 && x == 0 {
		p.addStranger(before, node, own)
	}
	if len(p.rivals) > before {
		p.doubters = append(p.doubters, doubter{uint32(i), uint32(len(p.rivals)), 0, self.narrow(), x, stay})
	}
}

// mostPerLink is the most that a node of the graph itself gains for a link into a group: ln V, the whole cost of
// naming the link's other end. That needs a large graph whose links weigh 1, and a node of a coarse graph also shares
// the cost of naming its members.
func (m *mover) mostPerLink() float64 {
	if m.coarse || m.world.table == nil || m.world.volume < Small {
		return math.MaxFloat64
	}
	return m.world.lnVolume
}

// addStranger offers the group of a node chosen by hash, so that separate components can join when they must.
func (p *proposer) addStranger(before int, node, own uint32) {
	label := p.labels[keyed.Below(keyed.With(p.key, uint64(node)), uint64(p.graph.Nodes))]
	for _, v := range p.rivals[before:] {
		if v.label == label {
			return
		}
	}
	if label != own {
		p.rivals = append(p.rivals, vote{label: label})
	}
}

// choose returns the best rival, if one beats top. Ties go by hash.
func (m *mover) choose(rivals []vote, node uint32, self totals, top float64) (best vote, ok bool) {
	room, most := uint32(special.Above0(m.limit-self.size)), m.mostPerLink()
	for _, v := range rivals {
		g, weight := &m.groups[v.label], float64(v.weight)
		if g.size > room || weight > 0 && weight*most < top {
			continue
		}
		to := g.widen()
		gain := m.world.gain(to, self, weight)
		if (gain > top || gain == top && keyed.With(m.key+uint64(node)<<32, uint64(v.label))&1 == 0) && m.allowed(to, self, weight) {
			best, top, ok = v, gain, true
		}
	}
	return best, ok
}

func (p *proposer) propose(out []uint32, s *engine.Span, d *doubter, best vote) []uint32 {
	s.At(int(d.index), &p.list)
	node, around, at := s.First+d.index, p.around[s.Off[d.index]:], len(out)
	made, wave := proposal{node, p.labels[node], best.label, 0, d.self, float32(d.own), best.weight}, p.graph.Wave(node)
	out = append(out, flat.Words(&made)...)
	for i, j := range p.list.To {
		if j >= node {
			break
		} else if p.graph.Wave(j) == wave {
			out = append(out, j, around[i], math.Float32bits(index.WeightAt(p.list.Weight, i)))
			made.near++
		}
	}
	copy(out[at:], flat.Words(&made))
	return out
}
