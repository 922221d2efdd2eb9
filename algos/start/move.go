package start

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/special"
	"github.com/kithdb/kithdb/internal/vec"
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
	asked  []uint8 // by node: the number of the last pass in which it asked to move, plus 1
	number uint8   // of the pass

	limit   float64 // the most nodes in a group
	waiting int     // if positive, nodes with more links than this sit the pass out
	floor   int     // no move leaves fewer groups
	price   float64 // earned by emptying a group

	movable   int // nodes with links
	count     int // of groups
	lnCount   float64
	moved     int
	key       uint64
	touched   []uint32
	proposers []*proposer // by thread
}

// A proposal asks to move a node. It is followed by its neighbours that may move before it in the same wave.
type proposal struct {
	node, from, to, near uint32
	self                 group
	own, other           float32 // link weight into its group, and into the other
}

type neighbour struct {
	node, label uint32
	weight      float32
}

// pass runs one pass, and reports whether it was quiet: 1% of the nodes moved, or fewer.
func (m *mover) pass(e *engine.Engine) (quiet bool, err error) {
	m.key, m.moved, m.lnCount = e.Key(), 0, special.Ln(float64(m.count))
	for len(m.proposers) < e.Space.Threads {
		m.proposers = append(m.proposers, &proposer{mover: m})
	}
	err = e.Sweep(m.graph, engine.Step{Needs: Needs, Worker: func(thread int) engine.Worker { return m.proposers[thread].work }, Commit: m.verify})
	m.number++
	return m.moved <= m.movable/100, err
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

// verify applies the proposals that still hold after the moves before them.
func (m *mover) verify(out []uint32) {
	m.touched = m.touched[:0]
	for rest := out; len(rest) > 0; {
		p, near := flat.Next[proposal](rest)
		m.touched, rest = append(m.touched, p.from, p.to), near[int(p.near)*flat.Size[neighbour]()/4:]
	}
	vec.Prefetch(m.groups, m.touched)
	for len(out) > 0 {
		var p *proposal
		p, out = flat.Next[proposal](out)
		m.asked[p.node] = m.number + 1
		from, self, own, other := p.from, p.self.widen(), float64(p.own), float64(p.other)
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
	return float64(flat.Count(a == b))
}
