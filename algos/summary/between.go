package summary

// This file counts the links inside the core of each community and between the cores, on every level. It contracts the
// graph once, by the communities of level 0, and the levels from that. Only the links of strays are read again.

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/index/membership"
)

// contractFine returns the graph of the communities. Nodes without one are one more node.
func (d *describer) contractFine(g *engine.Graph, counting bool, tag func(uint32, engine.Members, []uint32) []uint32) (*engine.Graph, error) {
	return d.Engine.Contract(g, engine.Contraction{Labels: d.labels, Count: d.k + 1, Counting: counting, Tag: tag})
}

// A measure takes the links of the whole graph by their number, by their weight, or by both if those are the same.
type measure struct {
	*describer
	whole          *engine.Graph
	counts, weighs bool
	base           *engine.Graph // from contractFine
}

func (d *describer) newMeasures(whole *engine.Graph) (measures []measure, err error) {
	measures = []measure{{d, whole, true, true, d.nested}}
	if whole.Weighted {
		measures = []measure{{d, whole, true, false, nil}, {d, whole, false, true, nil}}
	}
	for i := 0; err == nil && d.nested == nil && i < len(measures); i++ {
		measures[i].base, err = d.contractFine(whole, measures[i].counts, tagBalance)
	}
	return measures, err
}

// takeLevels sets each community's links and totals, and each level's modularity.
func (m *measure) takeLevels() error {
	base, err := newQuotient(m.Engine, m.base)
	if err != nil {
		return err
	}
	defer base.close()
	if err := m.takeLevel(0, base); err != nil || len(m.draft.Levels) == 1 {
		return err
	}
	paths, pathOf, err := m.byPath(base)
	if err != nil {
		return err
	}
	defer paths.close()
	for level := 1; err == nil && level < len(m.draft.Levels); level++ {
		var groups *quotient
		groups, err = paths.merge(m.draft.Levels[level].Numbers+1, func(node uint32) uint32 { return pathOf(node, level) }, nil)
		if err == nil {
			err = m.takeLevel(level, groups)
			groups.close()
		}
	}
	return err
}

// byPath returns the graph whose nodes are the groups of level 1, one for the nodes without a community, and the paths of
// the strays. PathOf gives such a node's group on a level above 0.
func (m *measure) byPath(base *quotient) (_ *quotient, pathOf func(node uint32, level int) uint32, err error) {
	groups := uint32(m.draft.Levels[1].Numbers)
	parentOf := func(k uint32) uint32 {
		if int(k) >= len(m.lineages) {
			return groups
		}
		return m.lineages[k][1]
	}
	pathOf = func(node uint32, level int) uint32 {
		switch {
		case node > groups:
			return m.strays[node-groups-1][level]
		case node == groups:
			return multilevel.None
		}
		for _, l := range m.draft.Levels[1:level] {
			node = l.Communities[node].Parent
		}
		return node
	}
	parents, err := base.merge(int(groups)+1, parentOf, nil)
	if err != nil || len(m.strays) == 0 {
		return parents, pathOf, err
	}
	defer parents.close()
	strayOf := func(node uint32) uint32 { return m.labels.At(node) - uint32(len(m.lineages)) }
	isStray := func(node uint32) bool { return strayOf(node) < uint32(len(m.strays)) }
	strays := engine.Amend(m.whole, m.counts, isStray, func(node uint32) (was, now uint32) {
		if isStray(node) {
			return parentOf(m.strays[strayOf(node)][0]), groups + 1 + strayOf(node)
		}
		was = parentOf(m.labels.At(node))
		return was, was
	})
	paths, err := parents.merge(int(groups)+1+len(m.strays), func(group uint32) uint32 { return group }, strays)
	return paths, pathOf, err
}

// takeLevel takes the quotient of a level. It drops the balance of the last node, which is no group.
func (m *measure) takeLevel(level int, q *quotient) error {
	q.balances.Truncate(m.draft.Levels[level].Numbers)
	if m.weighs {
		m.weighCores(level, q.balances)
	}
	if m.counts {
		return m.countCores(level, q)
	}
	return nil
}

func (d *describer) weighCores(level int, cores engine.Array[balance]) {
	l, state := &d.draft.Levels[level], &d.draft.State
	var inside, squares float64
	for k, b := range cores.All() {
		c := &l.Communities[k]
		c.Volume += float32(b.volume)
		c.Inside += float32(b.inside)
		c.CoreVolume = float32(b.volume)
		inside += b.inside
		squares += b.volume * b.volume
	}
	state.Inside = append(state.Inside, inside)
	state.Squares = append(state.Squares, squares)
	l.Modularity = new(state.Modularity(level))
}

// countCores takes the graph of a level in which every link has counted 1.
func (d *describer) countCores(level int, q *quotient) error {
	communities := d.draft.Levels[level].Communities
	for k, b := range q.balances.All() {
		communities[k].Links = (communities[k].Links + int64(b.inside)) / 2
	}
	return d.Engine.Collect(q.Graph, engine.Needs{BytesPerEntry: 12}, func() func(*engine.Span, []uint32) []uint32 {
		var (
			l       engine.List
			encoder membership.BetweenEncoder
		)
		return func(s *engine.Span, out []uint32) []uint32 {
			for i := range s.Len() {
				s.At(i, &l)
				out = encoder.Append(out, s.First+uint32(i), l.To, l.Weight, uint32(len(communities)))
			}
			return out
		}
	}, func(_ uint32, out []uint32) error { return d.draft.Between.Add(communities, out) })
}
