package multilevel

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/special"
)

const (
	// movePasses bounds one round of local moving. Later passes move too few nodes to pay.
	movePasses = 6
	// loyalty is what a node's own group gets on top, so that ties move nobody.
	loyalty = 1e-6
)

// An objective values groups. It is the sum of a value for each.
type objective interface {
	// gain is the rise in the value of a group when self joins it over links of weight x.
	gain(to, self totals, x float64) float64
	// alone is the value of self as one of e^lnGroups groups.
	alone(self totals, lnGroups float64) float64
	// resistance is a second test of a join, which must be below the price of a group.
	resistance(to, self totals, x, lnGroups float64) float64
	// bounds rule out candidates early: one needs ofOwn times the link weight into the node's own group, and gains at
	// most perLink for each unit of it.
	bounds() (ofOwn, perLink float64)
}

// A rule says which moves are made.
type rule struct {
	objective
	limit     float64                // the most nodes in a group, if positive
	mostLinks int                    // if positive, nodes with more links sit the pass out
	floor     int                    // no move leaves fewer groups
	price     float64                // earned by emptying a group
	only      func(node uint32) bool // the nodes that may move, or nil for all
}

// A mover does local moving on one level. The nodes of a wave propose moves, and each is checked against the moves
// before it. The totals thus follow the labels, and no two nodes swap for ever.
type mover struct {
	*Level
	rule
	asked  engine.Array[uint8] // by node: the number of the last pass in which it asked to move, plus 1
	number uint8               // of the pass

	ofOwn, perLink float64
	lnCount        float64
	moved          int
	key            uint64
	touched        []uint32
	exchange       *engine.Exchange
}

func (l *Level) newMover(r rule) (m *mover, err error) {
	m = &mover{Level: l, rule: r}
	m.ofOwn, m.perLink = r.bounds()
	if m.limit == 0 {
		m.limit = float64(l.Linked)
	}
	m.asked, err = engine.NewArray[uint8](l.engine, l.labels.Len(), labelMemory)
	if err != nil {
		return nil, err
	}
	m.exchange, err = engine.NewExchange(l.engine, l.graph, m)
	return m, err
}

func (m *mover) close() {
	m.exchange.Close()
	m.asked.Close()
}

// A proposal asks to move a node. It is sent with its neighbours that may move before it in the same wave.
type proposal struct {
	node, from, to uint32
	self           group
	own, other     float32 // link weight into its group, and into the other
	seen           uint32  // the mark of the two groups when it was made
}

type neighbour struct {
	node, label uint32
	weight      float32
}

// settle makes passes of local moving until one is quiet.
func (l *Level) settle(r rule) error {
	m, err := l.newMover(r)
	if err != nil {
		return err
	}
	defer m.close()
	for pass, quiet := 0, false; pass < movePasses && !quiet && err == nil; pass++ {
		quiet, err = m.pass()
	}
	return err
}

// A pass is quiet if it has moved at most one node in quietAmong. On a coarse graph of largeCoarse nodes it is one in
// quietAmongCoarse, since the next level merges what further passes would (the tolerance of Sahu 2023).
const quietAmong, quietAmongCoarse, largeCoarse = 100, 10, 1 << 11

// pass runs one pass, and reports whether it was quiet.
func (m *mover) pass() (quiet bool, err error) {
	m.key = m.engine.Key()
	m.moved = 0
	m.lnCount = special.Ln(float64(m.count))
	err = m.exchange.Run()
	m.number++
	nodes := min(m.Linked, m.labels.Len())
	if m.coarse && nodes >= largeCoarse {
		return m.moved <= nodes/quietAmongCoarse, err
	}
	return m.moved <= nodes/quietAmong, err
}

// allowed reports whether self may join a group to which it has link weight x.
func (m *mover) allowed(to, self totals, x float64) bool {
	return to.size > 0 && to.size+self.size <= m.limit && m.resistance(to, self, x, m.lnCount) < m.price
}

// stay values a node's own group, of which rest is the other members.
func (m *mover) stay(rest, self totals, x float64) float64 {
	switch {
	case rest.size > 0 && m.price > m.Volume:
		// Only the count matters now. A hub that left would strand the leaves that have joined it, and undo their merges.
	case rest.size > 0:
		return m.gain(rest, self, x) + loyalty
	case m.count > m.floor:
		return m.alone(self, m.lnCount) + loyalty - m.price
	}
	return math.Inf(1)
}

// Receive implements engine.Protocol. It makes the proposed moves that still gain after the moves before them.
func (m *mover) Receive(in engine.Inbox[proposal, neighbour]) {
	m.touched = m.touched[:0]
	for p := range in.All() {
		m.touched = append(m.touched, p.from, p.to)
	}
	m.groups.Prefetch(m.touched)
	for p, neighbours := range in.All() {
		m.asked.Set(p.node, m.number+1)
		own, other := float64(p.own), float64(p.other)
		for _, n := range neighbours {
			if now := m.labels.At(n.node); now != n.label {
				own += float64(n.weight) * (delta(now, p.from) - delta(n.label, p.from))
				other += float64(n.weight) * (delta(now, p.to) - delta(n.label, p.to))
			}
		}
		m.try(p, own, other)
	}
	m.lnCount = special.Ln(float64(m.count))
}

// mark is a hash of the volumes of two groups. It misses only changes that cancel out, which hardly alter a gain.
func (m *mover) mark(from, to uint32) uint32 {
	return uint32(keyed.Mix(uint64(m.groups.At(from).volume)<<32 | uint64(m.groups.At(to).volume)))
}

// try makes a move if it still gains, given the node's present link weights into the two groups. It values the move
// again only if something that it rests on has changed.
func (m *mover) try(p *proposal, own, other float64) {
	self := m.widen(p.self)
	rest := m.widen(m.groups.At(p.from)).without(self, own)
	to := m.widen(m.groups.At(p.to))
	stands := p.seen == m.mark(p.from, p.to) && m.count > m.floor && to.size > 0 && own == float64(p.own) && other == float64(p.other)
	if !stands && (!m.allowed(to, self, other) || m.gain(to, self, other) <= m.stay(rest, self, own)) {
		return
	}
	m.groups.Set(p.from, m.narrow(rest))
	m.groups.Set(p.to, m.narrow(to.with(self, other)))
	m.labels.Set(p.node, p.to)
	m.moved++
	m.count -= flat.Count(rest.size == 0)
}

// delta is Kronecker's δ.
func delta(a, b uint32) float64 { return float64(flat.Count(a == b)) }
