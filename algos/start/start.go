// Package start gives every node a first label, and so proposes a number of communities. It grows small groups by
// moving nodes and fuses them by moving groups, each move shortening a description of the graph.
package start

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/parallel"
	"github.com/kithdb/kithdb/internal/special"
)

// None is the label of a node without links.
const None = ^uint32(0)

// BytesPerNode bounds the memory of the start: a label, the totals of a group, and a mark or later a size.
const BytesPerNode = 20

const startMemory = "the labels and totals of the start"

// A Partition labels each node from 0 to K−1, or with None. Its labels are charged to the engine's Space.
type Partition struct {
	Labels []uint32
	K      int
	Weak   bool // the groups do not pay for their description
}

// progress is where a start stands, for its checkpoints. It is saved after each pass over the graph itself.
type progress struct {
	Linked         int
	Volume, Spread float64
	Weighted       bool
	Round, Pass    int // round 0 grows the groups, and rounds 1 to 3 sort the nodes after a Fuse
	Groups, Count  int
}

type starter struct {
	progress
	engine *engine.Engine
	fine   *engine.Graph
	coarse *engine.Graph
	labels []uint32
	asked  []uint8
	k      int
	table  *logTable
}

// Run labels an undirected graph whose weights have a mean of 1, with at most k labels unless k is 0.
func Run(e *engine.Engine, g *engine.Graph, k int) (Partition, error) {
	e.Stage = "starting"
	s := &starter{engine: e, fine: g, k: k}
	groups, err := s.begin()
	if err == nil && s.Linked == 0 {
		arena.Release(e.Space.Arena, groups)
		arena.Release(e.Space.Arena, s.asked)
		return Partition{Labels: s.labels}, nil
	}
	for more := true; more && err == nil; {
		if err = s.moveNodes(groups); err == nil {
			groups, more, err = s.nextRound()
		}
	}
	if err == nil {
		err = s.fuse(float64(s.Linked), k > 0)
	}
	if err != nil {
		return Partition{}, err
	}
	defer s.coarse.Close()
	weak, err := s.weak()
	return Partition{s.labels, int(s.coarse.Nodes), weak}, err
}

// begin makes every node a group of its own, or takes up a checkpoint.
func (s *starter) begin() (groups []group, err error) {
	e := s.engine
	s.Groups = int(s.fine.Nodes)
	saved, err := e.Resume("start", &s.progress)
	if err == nil {
		s.labels, err = arena.Alloc[uint32](e.Space.Arena, int(s.fine.Nodes), startMemory)
	}
	if err == nil {
		s.asked, err = arena.Alloc[uint8](e.Space.Arena, int(s.fine.Nodes), startMemory)
	}
	if err == nil {
		groups, err = arena.Alloc[group](e.Space.Arena, s.Groups, startMemory)
	}
	if err != nil {
		return nil, err
	} else if saved != nil {
		return groups, saved.Load(engine.Array(s.labels), engine.Array(s.asked), engine.Array(groups))
	}
	err = engine.Measure(e, s.fine, groups, func(_ uint32, l *engine.List) group {
		degree, squares := float32(len(l.To)), float32(len(l.To))
		if len(l.Weight) > 0 {
			sum, sumOfSquares := 0.0, 0.0
			for _, w := range l.Weight {
				sum, sumOfSquares = sum+float64(w), sumOfSquares+float64(w)*float64(w)
			}
			degree, squares = float32(sum), float32(sumOfSquares)
		}
		return group{inside: squares, volume: degree} // inside is borrowed until the loop below
	})
	for i := range groups {
		g := &groups[i]
		if s.labels[i] = None; g.volume > 0 {
			s.Linked, s.Volume, s.Spread = s.Linked+1, s.Volume+float64(g.volume), s.Spread+float64(g.inside)
			s.Weighted = s.Weighted || g.inside != g.volume
			s.labels[i], g.inside, g.size = uint32(i), 0, 1
		}
	}
	s.Spread, s.Count = s.Spread*s.Spread/(s.Volume*s.Volume), s.Linked
	return groups, err
}

// world returns the whole graph as a world.
func (s *starter) world(naming float64) world {
	if s.table == nil && !s.Weighted {
		s.table = newLogTable(s.Volume)
	}
	w := newWorld(s.Volume, float64(s.Linked), naming)
	w.table = s.table
	return w
}

// moveNodes moves the nodes of the graph itself, and coarsens it. In the first round a group may hold 2 nodes, and
// twice as many after each pass; without that limit one label would take two overlapping communities.
func (s *starter) moveNodes(groups []group) error {
	m := &mover{
		graph: s.fine, world: s.world(0), labels: s.labels, groups: groups,
		limit: float64(s.Linked), floor: s.k, movable: s.Linked, count: s.Count, asked: s.asked, number: uint8(s.Pass),
	}
	for s.Pass < movePasses {
		if s.Round == 0 {
			// A hub has no place in a tiny group, and would be the dearest node to find one for.
			m.limit = float64(int(2) << s.Pass)
			m.waiting = int(m.limit * s.Volume / float64(s.Linked))
		}
		quiet, err := m.pass(s.engine)
		if err != nil {
			return err
		}
		if s.Pass, s.Groups, s.Count = s.Pass+1, len(groups), m.count; quiet {
			s.Pass = movePasses
		}
		if err := s.engine.Save("start", s.progress, engine.Array(s.labels), engine.Array(s.asked), engine.Array(groups)); err != nil {
			return err
		}
	}
	arena.Release(s.engine.Space.Arena, s.asked)
	sizes, err := m.compact(s.engine.Space)
	if err == nil {
		s.coarse, err = m.coarsen(s.engine, sizes)
	}
	return err
}

// nextRound fuses groups of up to N/8, N/4 or N/2 nodes, so that large noisy communities do not become one before
// their nodes are sorted. It returns the totals for that sorting, or says that there is no more to gain.
func (s *starter) nextRound() (groups []group, more bool, err error) {
	if s.Round++; s.Round > 3 {
		return nil, false, nil
	}
	before := s.coarse.Nodes
	if err := s.fuse(float64(s.Linked)/float64(int(16)>>s.Round), false); err != nil || s.Round > 1 && stalled(before, s.coarse.Nodes) {
		return nil, false, err
	}
	if s.asked, err = arena.Alloc[uint8](s.engine.Space.Arena, int(s.fine.Nodes), startMemory); err != nil {
		return nil, false, err
	}
	groups, err = groupsOf(s.engine, s.coarse)
	s.Pass, s.Count = 0, len(groups)
	s.coarse.Close()
	return groups, true, err
}

func stalled(before, after uint32) bool { return before-after <= before/20 }

// fuse moves whole groups, level by level, until a level stalls. If forced, it answers a stall by raising the price
// of a group, and goes on until k are left.
func (s *starter) fuse(limit float64, forced bool) error {
	for price := 0.0; int(s.coarse.Nodes) > max(s.k, 1); {
		before := s.coarse.Nodes
		if err := s.fuseLevel(limit, price); err != nil {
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

func (s *starter) fuseLevel(limit, price float64) (err error) {
	e, space := s.engine, s.engine.Space
	m := &mover{
		graph: s.coarse, coarse: true, world: s.world(1), spread: s.Spread,
		limit: limit, floor: s.k, price: price, movable: int(s.coarse.Nodes), count: int(s.coarse.Nodes),
	}
	if m.groups, err = groupsOf(e, s.coarse); err != nil {
		return err
	}
	if m.labels, err = arena.Alloc[uint32](space.Arena, m.count, startMemory); err != nil {
		return err
	}
	defer arena.Release(space.Arena, m.labels)
	for i := range m.labels {
		m.labels[i] = uint32(i)
	}
	if m.asked, err = arena.Alloc[uint8](space.Arena, m.count, startMemory); err != nil {
		return err
	}
	for pass, quiet := 0, false; pass < movePasses && !quiet; pass++ {
		if quiet, err = m.pass(e); err != nil {
			return err
		}
	}
	if arena.Release(space.Arena, m.asked); m.count == len(m.labels) { // a node never founds a group, so nothing has moved
		arena.Release(space.Arena, m.groups)
		return nil
	}
	sizes, err := m.compact(space)
	if err != nil {
		return err
	}
	parallel.Split(threadsFor(space, len(s.labels)), len(s.labels), func(_, lo, hi int) {
		for i, label := range s.labels[lo:hi] {
			if label != None {
				s.labels[lo+i] = m.labels[label]
			}
		}
	})
	defer m.graph.Close()
	s.coarse, err = m.coarsen(e, sizes)
	return err
}

// weak reports whether one group is left, or Σ (worth + credit) ≤ 0.
func (s *starter) weak() (bool, error) {
	groups, err := groupsOf(s.engine, s.coarse)
	defer arena.Release(s.engine.Space.Arena, groups)
	w, sum := s.world(1), 0.0
	for _, g := range groups {
		sum += w.worth(g.widen()) + g.widen().credit(special.Ln(float64(len(groups))))
	}
	return len(groups) == 1 || sum <= 0, err
}

// Random gives each node with links one of k labels at random.
func Random(e *engine.Engine, g *engine.Graph, k int) (Partition, error) {
	labels, err := arena.Alloc[uint32](e.Space.Arena, int(g.Nodes), startMemory)
	if err != nil {
		return Partition{}, err
	}
	key := e.Key()
	return Partition{Labels: labels, K: k}, engine.Measure(e, g, labels, func(node uint32, l *engine.List) uint32 {
		if len(l.To) == 0 {
			return None
		}
		return uint32(keyed.Below(keyed.With(key, uint64(node)), uint64(k)))
	})
}
