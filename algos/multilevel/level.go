package multilevel

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/flat"
)

// A Level is a graph with a partition of its nodes. A coarse graph has one node for each group of the level below,
// with that group's totals as its tag, and the summed weights between groups.
type Level struct {
	*Optimiser
	graph  *engine.Graph
	coarse bool
	labels Labels
	groups groups // by label
	count  int    // of groups with members

	resolution, groupPrice float64 // of the rule that made it, in a Hierarchy
	remainder              *uint32
}

// Count returns the number of groups.
func (l *Level) Count() int { return l.count }

// Labels returns the groups of all nodes. Whoever changes them must hand them to Given again.
func (l *Level) Labels() Labels { return l.labels }

// Label returns the group of a node.
func (l *Level) Label(node uint32) uint32 { return l.labels.At(node) }

// Inside returns the weight of the link ends that stay inside a group.
func (l *Level) Inside(label uint32) float64 { return l.widen(l.groups.At(label)).inside }

// Resolution returns the resolution of the modularity that made a level of a Hierarchy.
func (l *Level) Resolution() float64 { return l.resolution }

// Price returns what each group of that level had to earn, as a share of the link ends.
func (l *Level) Price() float64 { return l.groupPrice / l.Volume }

// Remainder returns the group of the components that a ceiling has left over, or nil.
func (l *Level) Remainder() *uint32 { return l.remainder }

// selfOf returns the totals of one node, whose links weigh degree.
func (l *Level) selfOf(list *engine.List, degree float64) group {
	if !l.coarse {
		return l.narrow(totals{volume: degree, size: float64(min(1, len(list.To)))})
	}
	self, _ := flat.Next[group](list.Tag)
	return *self
}

// singletons returns the level on which each node is a group of its own, unless it has no links and stands for none.
func (o *Optimiser) singletons(g *engine.Graph, coarse bool) (*Level, error) {
	l := &Level{Optimiser: o, graph: g, coarse: coarse}
	if coarse {
		g = g.Outline()
	}
	groups, err := engine.Measure(o.engine, g, labelMemory, func(_ uint32, list *engine.List) group {
		if coarse {
			return l.selfOf(list, 0)
		}
		return l.selfOf(list, list.Degree())
	})
	if err != nil {
		return nil, err
	}
	return l, l.labelSingletons(groups)
}

// labelSingletons takes over the totals of the nodes as those of the groups.
func (l *Level) labelSingletons(groups groups) (err error) {
	l.groups = groups
	l.labels, err = NewLabels(l.engine, l.graph.Nodes, func(node uint32) (uint32, error) {
		if groups.At(node).size == 0 {
			return None, nil
		}
		l.count++
		return node, nil
	})
	return err
}

// Given returns the level of the graph itself with labels below k, which it takes over and numbers without gaps.
func (o *Optimiser) Given(labels Labels, k int) (*Level, error) {
	l := &Level{Optimiser: o, graph: o.fine, labels: labels}
	if err := l.recount(k); err != nil {
		return nil, err
	}
	return l, l.compact()
}

// Partition hands over the labels, and frees the rest.
func (l *Level) Partition() Partition {
	defer l.groups.Close()
	return Partition{Labels: l.labels, K: l.count, Inside: l.inside() / l.Volume}
}

// recount makes the totals of so many labels from the graph.
func (l *Level) recount(labels int) (err error) {
	const inside, volume, size, cells = 0, 1, 2, 3
	l.groups.Close()
	l.groups, err = engine.NewArray[group](l.engine, labels, labelMemory)
	if err != nil {
		return err
	}
	return l.engine.Tally(l.graph, engine.Needs{Cells: cells * labels}, func(sums engine.Sums) func(*engine.Span) {
		var (
			list   engine.List
			around []uint32
		)
		return func(s *engine.Span) {
			around = l.labels.Gather(around, s.To)
			for i := range s.Len() {
				own := l.labels.At(s.First + uint32(i))
				if own == None {
					continue
				}
				s.At(i, &list)
				x, degree := Links(around[s.Off[i]:s.Off[i+1]], list.Weight, own)
				self := l.widen(l.selfOf(&list, degree))
				if s.Part > 0 {
					self = totals{volume: self.volume * float64(flat.Count(!l.coarse))}
				}
				sums.Add(cells*int(own)+inside, self.inside+x)
				sums.Add(cells*int(own)+volume, self.volume)
				sums.Add(cells*int(own)+size, self.size)
			}
		}
	}, func(sums engine.Sums) {
		l.count = 0
		for label := range labels {
			t := sums[cells*label:]
			l.groups.Set(uint32(label), l.narrow(totals{t.At(inside), t.At(volume), t.At(size)}))
			l.count += flat.Count(t[size] > 0)
		}
	})
}

// compact numbers the groups that have members from 0, in the labels and in the totals.
func (l *Level) compact() error {
	if l.count == l.groups.Len() {
		return nil
	}
	next := uint32(0)
	defer l.groups.Truncate(l.count)
	return compact(l.engine, l.labels, l.groups.Len(), func(label uint32) bool {
		g := l.groups.At(label)
		l.groups.Set(next, g)
		next += min(1, g.size)
		return g.size > 0
	})
}

// contract returns the coarse graph with one node for each group. The totals of the groups of the graph
// itself are counted on the way, so the level need not have them.
func (l *Level) contract() (*engine.Graph, error) {
	groupOf := func(label uint32, m engine.Members) group {
		if l.coarse {
			return l.groups.At(label)
		}
		return l.groupOf(m)
	}
	by := engine.Contraction{Labels: l.labels, Count: l.count, Tag: func(label uint32, m engine.Members, tag []uint32) []uint32 {
		return groupOf(label, m).appendTo(tag)
	}}
	if l.prunes {
		by.Least = func(label uint32, m engine.Members) float64 { return l.leastArc(l.widen(groupOf(label, m))) }
	}
	return l.engine.Contract(l.graph, by)
}

// above returns the level on which each group is a node and a group of its own. It takes over the totals, which
// descend brings back.
func (l *Level) above() (*Level, error) {
	if l.groups.Len() > 0 {
		if err := l.compact(); err != nil {
			return nil, err
		}
	}
	if !l.coarse {
		l.groups.Close()
	}
	g, err := l.contract()
	if err != nil {
		return nil, err
	}
	if !l.coarse {
		return l.singletons(g, true)
	}
	above := &Level{Optimiser: l.Optimiser, graph: g, coarse: true}
	err = above.labelSingletons(l.groups)
	l.groups = groups{}
	return above, err
}

// largest returns the most nodes of the graph itself that a group has.
func (l *Level) largest() (size float64) {
	for _, g := range l.groups.All() {
		size = max(size, float64(g.size))
	}
	return size
}

// isMerged reports whether some group has several nodes.
func (l *Level) isMerged() bool {
	nodes := 0
	for _, label := range l.labels.All() {
		nodes += flat.Count(label != None)
	}
	return l.count < nodes
}

// descend takes the partition of the level above, whose labels are the parents of this level's groups, and closes it.
func (l *Level) descend(above *Level) {
	lift(l.labels, above.labels)
	l.groups, l.count = above.groups, above.count
	above.labels.Close()
	above.graph.Close()
}

// Aside runs f, which does not use the level, so that it may move to disk.
func (l *Level) Aside(f func() error) error {
	return l.labels.Aside(func() error { return l.groups.Aside(f) })
}

// Close frees the partition, and leaves the graph.
func (l *Level) Close() {
	l.labels.Close()
	l.groups.Close()
}
