package multilevel

// This file has the start: groups grow from single nodes, and merge while that shortens the description.

import (
	"github.com/kithdb/kithdb/algos/engine"
)

// rounds is how often the groups are merged and their nodes then sorted again.
const rounds = 3

// progress is where a start stands, for its checkpoints. It is saved after each pass over the graph itself.
type progress struct {
	Round, Pass int // round 0 grows the groups
	Groups      int // the length of the totals
	Filled      int // the groups with members
}

// A starter finds the finest groups that shorten the description of a graph.
type starter struct {
	progress
	*Level      // the graph itself
	k           int
	checkpoints bool
	hurries     bool // it propagates labels, and its first round is hasty
}

// Grow returns the finest groups that shorten the description of the graph. It stops merging at k groups.
// If it is the fit's one start, it keeps checkpoints.
//
// A large graph is grown in haste. Where that leaves a dense one in doubt, its nodes have seen too few of their links,
// and the groups are mixed beyond repair. It is then grown again, as a small one is.
func (o *Optimiser) Grow(k int, checkpoints bool) (*Level, error) {
	l, err := o.grow(&starter{k: k, checkpoints: checkpoints, hurries: o.Volume >= Small})
	if err != nil || o.Volume < Small || o.Settled || !o.hasLongLists() {
		return l, err
	}
	l.Close()
	return o.grow(&starter{k: k})
}

func (o *Optimiser) hasLongLists() bool { return outgrowsWindows(int64(o.fine.Nodes), int64(o.Arcs)) }

// outgrowsWindows reports whether the mean list is longer than the widest window.
func outgrowsWindows(nodes, entries int64) bool { return entries > widestWindow*nodes }

func (o *Optimiser) grow(s *starter) (_ *Level, err error) {
	var saved *engine.Saved
	if s.checkpoints {
		saved, err = o.engine.Resume("start", &s.progress)
	}
	move := s.moveNodes
	switch {
	case err != nil:
	case s.Round == 0 && s.hurries:
		s.Level = &Level{Optimiser: o, graph: o.fine}
		move = s.propagate
	case saved == nil:
		s.Level, err = o.singletons(o.fine, false)
	default:
		s.Level, err = o.newLevel(s.Groups, s.Filled)
	}
	for more := o.Linked > 0; more && err == nil; saved, move = nil, s.moveNodes {
		err = move(saved)
		if err == nil {
			more, err = s.mergeGroups()
		}
	}
	if err == nil {
		err = s.compact()
	}
	return s.Level, err
}

// newLevel returns a level of the graph itself for a checkpoint to fill.
func (o *Optimiser) newLevel(labels, count int) (l *Level, err error) {
	l = &Level{Optimiser: o, graph: o.fine, count: count}
	l.labels, err = engine.NewArray[uint32](o.engine, int(o.fine.Nodes), labelMemory)
	if err == nil {
		l.groups, err = engine.NewArray[group](o.engine, labels, labelMemory)
	}
	return l, err
}

// moveNodes moves the nodes of the graph itself. In the first round a group may hold 2 nodes, and twice as many after
// each pass; without that limit one label would take two overlapping communities.
func (s *starter) moveNodes(saved *engine.Saved) error {
	m, err := s.newMover(rule{objective: s.description(false), floor: s.k})
	if err != nil {
		return err
	}
	defer m.close()
	if saved != nil {
		if err := saved.Load(s.labels, m.asked, s.groups); err != nil {
			return err
		}
	}
	m.number = uint8(s.Pass)
	for s.Pass < movePasses {
		if s.Round == 0 {
			m.limit = float64(int(2) << s.Pass)
			m.mostLinks = s.hubDegree(m.limit)
		}
		quiet, err := m.pass()
		if err != nil {
			return err
		}
		s.Pass++
		if quiet {
			s.Pass = movePasses
		}
		if !s.checkpoints {
			continue
		}
		s.Groups, s.Filled = s.groups.Len(), s.count
		if err := s.engine.Save("start", s.progress, s.labels, m.asked, s.groups); err != nil {
			return err
		}
	}
	return nil
}

// hubDegree returns the links above which a node sits out a pass that limits the groups to a size. A hub has no place in
// a tiny group, and would be the dearest node to find one for.
func (o *Optimiser) hubDegree(limit float64) int { return int(limit * o.Arcs / float64(o.Linked)) }

// sweeps are the passes of propagation. While groups are small, a few links tell a node as much as all of them.
var sweeps = []sweep{
	{limit: 32, window: 16}, {limit: 128, window: 32}, {limit: mostInCrowd - 1, window: widestWindow}, {limit: mostInCrowd - 1, window: widestWindow},
}

// widestWindow is the most links that a node looks at in any of them.
const widestWindow = 64

// propagate takes the place of the first moveNodes on a large graph.
func (s *starter) propagate(saved *engine.Saved) error {
	p, err := s.newPropagation(s.k)
	if err == nil && saved != nil {
		s.count = s.Filled
		err = saved.Load(s.labels, p.crowds)
	}
	if err != nil {
		return err
	}
	return p.run(sweeps, s.Pass, func(next int) error {
		s.Pass = next
		s.Filled = s.count
		if !s.checkpoints {
			return nil
		}
		return s.engine.Save("start", s.progress, s.labels, p.crowds)
	})
}

// mergeGroups merges groups of up to N/8, N/4 or N/2 nodes, so that large noisy communities do not become one before
// their nodes are sorted. When there is no more to gain from that, it merges without a limit and reports false.
//
// The first round on a large graph is hasty, since it is mostly the only one. It leaves out faint arcs, and merges only
// groups that are linked beyond chance. It leaves crumbs if over half of the groups remain and they save nothing. The graph
// is then too sparse for a pair of small groups to prove anything, and further rounds would not help.
func (s *starter) mergeGroups() (more bool, err error) {
	s.Round++
	s.Pass = 0
	hasty := s.Round == 1 && s.hurries
	s.prunes = hasty
	defer func() { s.prunes = false }()
	top, err := s.above()
	if err != nil {
		return false, err
	}
	before := top.count
	d := s.description(true)
	d.assortative = hasty
	r := rule{objective: d, floor: s.k}
	levels := stack{s.Level, top}
	if s.Round <= rounds {
		r.limit = float64(s.Linked) / float64(int(2<<rounds)>>s.Round)
		err = levels.climb(r)
		more = s.Round == 1 || !stalled(before, levels.top().count)
	}
	if err == nil && hasty {
		j := levels.top().Judge()
		crumbs := j.Saving < 0 && j.Groups > before/2
		s.Settled = j.IsPlain()
		if !s.Settled && !crumbs {
			s.Settled, err = s.settles(j)
		}
		more = !s.Settled && !crumbs && !s.hasLongLists()
	}
	if err == nil && !more && (r.limit == 0 || 2*levels.top().largest() > r.limit) {
		r.limit = 0
		err = levels.climb(r)
	}
	if err == nil {
		err = levels.descend(nil)
	}
	if err == nil && hasty && !s.Settled { // the totals lack the faint arcs
		err = s.recount(s.count)
	}
	return more, err
}
