package multilevel

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/special"
)

const (
	// movePasses bounds one round of local moving. Later passes move too few nodes to pay.
	movePasses = 6
	// loyalty is what a node's own group gets on top, so that ties move nobody.
	loyalty = 1e-6
)

// A mover does local moving on one graph, fine or coarse. The nodes of a wave propose moves, and each is checked
// against the moves before it. The totals thus follow the labels, and no two nodes swap for ever.
type mover struct {
	unit
	graph      *engine.Graph
	coarse     bool
	code       code
	dispersion float64
	labels     Labels
	groups     groups
	asked      engine.Array[uint8] // by node: the number of the last pass in which it asked to move, plus 1
	number     uint8               // of the pass

	limit     float64 // the most nodes in a group
	mostLinks int     // if positive, nodes with more links sit the pass out
	floor     int     // no move leaves fewer groups
	price     float64 // earned by emptying a group

	movable int // nodes with links
	count   int // of groups
	lnCount float64
	moved   int
	key     uint64
	touched []uint32
}

// A proposal asks to move a node. It is sent with its neighbours that may move before it in the same wave.
type proposal struct {
	node, from, to uint32
	self           group
	own, other     float32 // link weight into its group, and into the other
}

type neighbour struct {
	node, label uint32
	weight      float32
}

// settle makes passes until one is quiet.
func (m *mover) settle(e *engine.Engine) (err error) {
	if m.asked, err = engine.NewArray[uint8](e, m.labels.Len(), labelMemory); err != nil {
		return err
	}
	defer m.asked.Close()
	exchange, err := engine.NewExchange(e, m.graph, m)
	if err != nil {
		return err
	}
	defer exchange.Close()
	for pass, quiet := 0, false; pass < movePasses && !quiet && err == nil; pass++ {
		quiet, err = m.pass(e, exchange)
	}
	return err
}

// pass runs one pass, and reports whether it was quiet: 1% of the nodes moved, or fewer.
func (m *mover) pass(e *engine.Engine, exchange *engine.Exchange) (quiet bool, err error) {
	m.key = e.Key()
	m.moved = 0
	m.lnCount = special.Ln(float64(m.count))
	err = exchange.Run()
	m.number++
	return m.moved <= m.movable/100, err
}

// allowed reports whether self may join a group to which it has link weight x.
func (m *mover) allowed(to, self totals, x float64) bool {
	return to.size > 0 && to.size+self.size <= m.limit && (!m.coarse || separation(self, to, x, m.lnCount, m.dispersion) < m.price)
}

// stay values a node's own group, of which rest is the other members.
func (m *mover) stay(rest, self totals, x float64) float64 {
	switch {
	case rest.size > 0:
		return m.code.gain(rest, self, x) + loyalty
	case m.count > m.floor:
		return m.code.saving(self) + self.credit(m.lnCount) + loyalty - m.price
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
}

func (m *mover) try(p *proposal, own, other float64) {
	self := m.widen(p.self)
	rest := m.widen(m.groups.At(p.from)).without(self, own)
	to := m.widen(m.groups.At(p.to))
	if !m.allowed(to, self, other) || m.code.gain(to, self, other) <= m.stay(rest, self, own) {
		return
	}
	m.groups.Set(p.from, m.narrow(rest))
	m.groups.Set(p.to, m.narrow(to.with(self, other)))
	m.labels.Set(p.node, p.to)
	m.moved++
	if rest.size == 0 {
		m.count--
		m.lnCount = special.Ln(float64(m.count))
	}
}

// delta is Kronecker's δ.
func delta(a, b uint32) float64 { return float64(flat.Count(a == b)) }
