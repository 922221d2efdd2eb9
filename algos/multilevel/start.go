package multilevel

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/special"
)

// rounds is how often the groups are merged and their nodes then sorted again.
const rounds = 3

// progress is where a start stands, for its checkpoints. It is saved after each pass over the graph itself.
type progress struct {
	Linked      int     // N: the nodes with links
	Volume      float64 // V: their link ends
	Dispersion  float64 // (Σy²/Σy)², over the weights y
	Weighted    bool
	Round, Pass int // round 0 grows the groups
	Groups      int // the length of the totals
	Count       int // the groups with members
}

// A starter holds the graph itself, the coarsest graph so far, and the levels between them.
type starter struct {
	progress
	engine  *engine.Engine
	fine    *engine.Graph
	coarse  *engine.Graph
	labels  Labels   // of the nodes of fine
	parents []Labels // of each level above those; the last names nodes of coarse
	asked   engine.Array[uint8]
	k       int
	table   *logTable
}

// Start labels an undirected graph whose weights have a mean of 1, with at most k labels unless k is 0.
func Start(e *engine.Engine, g *engine.Graph, k int) (Partition, error) {
	e.Stage = "starting"
	s := &starter{engine: e, fine: g, k: k}
	groups, err := s.begin()
	if err == nil && s.Linked == 0 {
		groups.Close()
		s.asked.Close()
		return Partition{Labels: s.labels}, nil
	}
	for more := true; more && err == nil; {
		if err = s.moveNodes(groups); err == nil {
			groups, more, err = s.nextRound()
		}
	}
	if err == nil {
		err = s.merge(float64(s.Linked), k > 0)
	}
	if err != nil {
		return Partition{}, err
	}
	defer s.coarse.Close()
	s.project()
	weak, err := s.weak()
	return Partition{s.labels, int(s.coarse.Nodes), weak}, err
}

// begin makes every node a group of its own, or takes up a checkpoint.
func (s *starter) begin() (groups groups, err error) {
	e := s.engine
	s.Groups = int(s.fine.Nodes)
	saved, err := e.Resume("start", &s.progress)
	if err == nil {
		s.labels, err = engine.NewArray[uint32](e, int(s.fine.Nodes), labelMemory)
	}
	if err == nil {
		s.asked, err = engine.NewArray[uint8](e, int(s.fine.Nodes), labelMemory)
	}
	if err == nil && saved == nil {
		return s.singletons()
	}
	if err == nil {
		groups, err = engine.NewArray[group](e, s.Groups, labelMemory)
	}
	if err == nil {
		err = saved.Load(s.labels, s.asked, groups)
	}
	return groups, err
}

func (s *starter) singletons() (groups, error) {
	type moments struct{ sum, squares float32 }
	weights, err := engine.Measure(s.engine, s.fine, labelMemory, func(_ uint32, l *engine.List) moments {
		squares := float64(len(l.To) - len(l.Weight))
		for _, w := range l.Weight {
			squares += float64(w) * float64(w)
		}
		return moments{float32(l.Degree()), float32(squares)}
	})
	if err != nil {
		return groups{}, err
	}
	defer weights.Close()
	squares := 0.0
	for node, w := range weights.All() {
		s.labels.Set(node, None)
		if w.sum > 0 {
			s.labels.Set(node, node)
			s.Linked++
			s.Volume += float64(w.sum)
			squares += float64(w.squares)
			s.Weighted = s.Weighted || w.squares != w.sum
		}
	}
	s.Dispersion = squares * squares / (s.Volume * s.Volume)
	s.Count = s.Linked
	weights.Close()
	unit := unitFor(s.Volume)
	return engine.Measure(s.engine, s.fine, labelMemory, func(_ uint32, l *engine.List) group {
		return unit.narrow(totals{volume: l.Degree(), size: float64(min(1, len(l.To)))})
	})
}

// code returns the description of the whole graph.
func (s *starter) code(naming float64) code {
	if s.table == nil && !s.Weighted {
		s.table = newLogTable(s.Volume)
	}
	c := newCode(s.Volume, float64(s.Linked), naming)
	c.table = s.table
	return c
}

// moveNodes moves the nodes of the graph itself, and aggregates it. In the first round a group may hold 2 nodes, and
// twice as many after each pass; without that limit one label would take two overlapping communities.
func (s *starter) moveNodes(groups groups) error {
	m := &mover{
		unit: unitFor(s.Volume), graph: s.fine, code: s.code(0), labels: s.labels, groups: groups,
		limit: float64(s.Linked), floor: s.k, movable: s.Linked, count: s.Count, asked: s.asked, number: uint8(s.Pass),
	}
	if err := s.passes(m); err != nil {
		return err
	}
	s.asked.Close()
	var err error
	s.coarse, err = m.aggregate(s.engine)
	return err
}

func (s *starter) passes(m *mover) error {
	exchange, err := engine.NewExchange(s.engine, m.graph, m)
	if err != nil {
		return err
	}
	defer exchange.Close()
	for s.Pass < movePasses {
		if s.Round == 0 {
			// A hub has no place in a tiny group, and would be the dearest node to find one for.
			m.limit = float64(int(2) << s.Pass)
			m.mostLinks = int(m.limit * s.Volume / float64(s.Linked))
		}
		quiet, err := m.pass(s.engine, exchange)
		if err != nil {
			return err
		}
		s.Pass++
		if quiet {
			s.Pass = movePasses
		}
		s.Groups = m.groups.Len()
		s.Count = m.count
		if err := s.engine.Save("start", s.progress, s.labels, s.asked, m.groups); err != nil {
			return err
		}
	}
	return nil
}

// nextRound merges groups of up to N/8, N/4 or N/2 nodes, so that large noisy communities do not become one before
// their nodes are sorted. It returns the totals for that sorting, or says that there is no more to gain.
func (s *starter) nextRound() (groups groups, more bool, err error) {
	s.Round++
	if s.Round > rounds {
		return groups, false, nil
	}
	before := s.coarse.Nodes
	err = s.merge(float64(s.Linked)/float64(int(2<<rounds)>>s.Round), false)
	if err != nil || s.Round > 1 && stalled(before, s.coarse.Nodes) {
		return groups, false, err
	}
	s.project()
	if s.asked, err = engine.NewArray[uint8](s.engine, int(s.fine.Nodes), labelMemory); err != nil {
		return groups, false, err
	}
	groups, err = groupsOf(s.engine, s.coarse)
	s.Pass = 0
	s.Count = groups.Len()
	s.coarse.Close()
	return groups, true, err
}

// stalled reports whether a step has removed at most a twentieth of the groups.
func stalled(before, after uint32) bool { return before-after <= before/20 }

// merge moves whole groups, level by level, until a level stalls. If forced, it answers a stall by raising the price
// of a group, and goes on until k are left.
func (s *starter) merge(limit float64, forced bool) error {
	for price := 0.0; int(s.coarse.Nodes) > max(s.k, 1); {
		before := s.coarse.Nodes
		if err := s.addLevel(limit, price); err != nil {
			return err
		}
		if stalled(before, s.coarse.Nodes) {
			if !forced {
				break
			}
			price = max(1, 2*price)
		}
	}
	return nil
}

// addLevel moves the nodes of the coarse graph, and aggregates it if any has moved.
func (s *starter) addLevel(limit, price float64) (err error) {
	e := s.engine
	nodes := int(s.coarse.Nodes)
	m := &mover{
		unit: unitFor(s.Volume), graph: s.coarse, coarse: true, code: s.code(1), dispersion: s.Dispersion,
		limit: limit, floor: s.k, price: price, movable: nodes, count: nodes,
	}
	if m.groups, err = groupsOf(e, s.coarse); err != nil {
		return err
	}
	if m.labels, err = NewLabels(e, s.coarse.Nodes, func(node uint32) (uint32, error) { return node, nil }); err != nil {
		return err
	}
	if err := m.settle(e); err != nil {
		return err
	}
	if m.count == nodes { // a node never founds a group, so nothing has moved
		m.groups.Close()
		m.labels.Close()
		return nil
	}
	defer m.graph.Close()
	s.parents = append(s.parents, m.labels)
	s.coarse, err = m.aggregate(e)
	return err
}

// project gives the nodes of the graph itself the labels of the coarse graph.
func (s *starter) project() {
	for level := len(s.parents) - 1; level >= 0; level-- {
		below := s.labels
		if level > 0 {
			below = s.parents[level-1]
		}
		lift(below, s.parents[level])
		s.parents[level].Close()
	}
	s.parents = nil
}

// weak reports whether one group is left, or Σ (saving + credit) ≤ 0.
func (s *starter) weak() (bool, error) {
	groups, err := groupsOf(s.engine, s.coarse)
	defer groups.Close()
	c := s.code(1)
	sum := 0.0
	for _, g := range groups.All() {
		t := unitFor(s.Volume).widen(g)
		sum += c.saving(t) + t.credit(special.Ln(float64(groups.Len())))
	}
	return groups.Len() == 1 || sum <= 0, err
}
