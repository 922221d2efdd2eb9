package start

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/special"
)

const (
	movePasses = 6
	loyalty    = 1e-6 // what a node's own group gets on top, so that ties move nobody
)

// A mover improves the labels of one graph, fine or coarse. Nodes propose moves in parallel, and the end of the wave
// verifies them in node order. The totals thus stay exact, and no two nodes swap for ever.
type mover struct {
	graph  *engine.Graph
	coarse bool
	world  world
	spread float64
	labels []uint32
	groups []group

	limit   float64 // the most nodes in a group
	waiting int     // if positive, nodes with more links than this sit the pass out
	floor   int     // no move leaves fewer groups
	price   float64 // earned by emptying a group

	count   int // of groups
	lnCount float64
	moved   int
	key     uint64
}

// A proposal asks to move a node. It is followed by its neighbours that may move before it in the same wave.
type proposal struct {
	node, to, near uint32
	self           group
	own, other     float32 // link weight into its group, and into the other
}

type neighbour struct {
	node, label uint32
	weight      float32
}

// pass runs one pass, and reports whether it was quiet: 1% of the nodes moved, or fewer.
func (m *mover) pass(e *engine.Engine) (quiet bool, err error) {
	m.key, m.moved, m.lnCount = e.Key(), 0, special.Ln(float64(m.count))
	needs, sums := tallyNeeds(e.Space, len(m.groups))
	err = e.Sweep(m.graph, engine.Step{Needs: needs, Worker: func() engine.Worker { return m.worker(sums) }, Commit: m.verify})
	return m.moved <= int(m.graph.Nodes/100), err
}

func (m *mover) allowed(to, self totals, x float64) bool {
	return to.size > 0 && to.size+self.size <= m.limit && (!m.coarse || apart(self, to, x, m.lnCount, m.spread) < m.price)
}

// stay values a node's own group, of which rest is the other members.
func (m *mover) stay(rest, self totals, x float64) float64 {
	if rest.size > 0 {
		return m.world.gain(rest, self, x) + loyalty
	} else if m.count > m.floor {
		return m.world.worth(self) + self.credit(m.lnCount) + loyalty - m.price
	}
	return math.Inf(1)
}

func (m *mover) worker(sums int) engine.Worker {
	var (
		t      = tally{sums: make([]float32, sums)}
		l      engine.List
		labels []uint32
	)
	return func(s *engine.Span, out []uint32) []uint32 {
		labels = gather(labels, m.labels, s.To)
		for i := range s.Len() {
			s.At(i, &l)
			node, around := s.First+uint32(i), labels[s.Off[i]:s.Off[i+1]]
			if m.waiting > 0 && len(around) > m.waiting {
				continue
			}
			own := m.labels[node]
			x, degree := weigh(around, l.Weight, own)
			if m.price == 0 && (degree-x < x/2 || degree == x) { // no other group could be a rival
				continue
			}
			self := totals{volume: degree, size: 1}
			if m.coarse {
				self = selfOf(&l).widen()
			}
			votes := t.count(around, l.Weight, own)
			if m.price > 0 {
				votes = m.addStranger(votes, node, own)
			}
			if best, ok := m.choose(rivals(votes, x), node, self, x); ok {
				out = m.propose(out, proposal{node: node, to: best.label, self: self.narrow(), own: float32(x), other: best.weight}, &l, around)
			}
		}
		return out
	}
}

// addStranger offers the group of a node chosen by hash, so that separate components can join when they must.
func (m *mover) addStranger(votes []vote, node, own uint32) []vote {
	label := m.labels[keyed.Below(keyed.With(m.key, uint64(node)), uint64(m.graph.Nodes))]
	for _, v := range votes {
		if v.label == label {
			return votes
		}
	}
	if label == own {
		return votes
	}
	return append(votes, vote{label: label})
}

// rivals keeps the groups that have half as many of the node's links as its own.
func rivals(votes []vote, own float64) []vote {
	n, half := 0, float32(own/2)
	for _, v := range votes {
		if votes[n] = v; v.weight >= half {
			n++
		}
	}
	return votes[:n]
}

// choose returns the best rival, if one beats the node's own group. Ties go by hash.
func (m *mover) choose(rivals []vote, node uint32, self totals, x float64) (best vote, ok bool) {
	if len(rivals) == 0 {
		return best, false
	}
	top := m.stay(m.groups[m.labels[node]].widen().without(self, x), self, x)
	room := uint32(special.Above0(m.limit - self.size))
	for _, v := range rivals {
		g := &m.groups[v.label]
		if g.size > room {
			continue
		}
		to, weight := g.widen(), float64(v.weight)
		gain := m.world.gain(to, self, weight)
		if (gain > top || gain == top && keyed.With(m.key+uint64(node)<<32, uint64(v.label))&1 == 0) && m.allowed(to, self, weight) {
			best, top, ok = v, gain, true
		}
	}
	return best, ok
}

func (m *mover) propose(out []uint32, p proposal, l *engine.List, around []uint32) []uint32 {
	at, wave := len(out), m.graph.Wave(p.node)
	out = append(out, flat.Words(&p)...)
	for i, j := range l.To {
		if j >= p.node {
			break
		} else if m.graph.Wave(j) == wave {
			near := neighbour{j, around[i], 1}
			if len(l.Weight) > 0 {
				near.weight = l.Weight[i]
			}
			out = append(out, flat.Words(&near)...)
			p.near++
		}
	}
	copy(out[at:], flat.Words(&p))
	return out
}

// verify applies the proposals that still hold after the moves before them.
func (m *mover) verify(out []uint32) {
	for len(out) > 0 {
		var p *proposal
		p, out = flat.Next[proposal](out)
		from, self, own, other := m.labels[p.node], p.self.widen(), float64(p.own), float64(p.other)
		for range p.near {
			var near *neighbour
			near, out = flat.Next[neighbour](out)
			if now, w := m.labels[near.node], float64(near.weight); now != near.label {
				own += w * (is(now, from) - is(near.label, from))
				other += w * (is(now, p.to) - is(near.label, p.to))
			}
		}
		rest, to := m.groups[from].widen().without(self, own), m.groups[p.to].widen()
		if m.allowed(to, self, other) && m.world.gain(to, self, other) > m.stay(rest, self, own) {
			m.groups[from], m.groups[p.to], m.labels[p.node] = rest.narrow(), to.with(self, other).narrow(), p.to
			if m.moved++; rest.size == 0 {
				m.count--
				m.lnCount = special.Ln(float64(m.count))
			}
		}
	}
}

func is(a, b uint32) float64 {
	if a == b {
		return 1
	}
	return 0
}
