package multilevel

import (
	"math/bits"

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

// Resolution returns that of the modularity which made a level of a Hierarchy.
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
func (o *Optimiser) singletons(g *engine.Graph, coarse bool) (l *Level, err error) {
	l = &Level{Optimiser: o, graph: g, coarse: coarse}
	l.groups, err = engine.Measure(o.engine, g, labelMemory, func(_ uint32, list *engine.List) group {
		if coarse {
			return l.selfOf(list, 0)
		}
		return l.selfOf(list, list.Degree())
	})
	if err != nil {
		return nil, err
	}
	l.labels, err = NewLabels(o.engine, g.Nodes, func(node uint32) (uint32, error) {
		if l.groups.At(node).size == 0 {
			return None, nil
		}
		l.count++
		return node, nil
	})
	return l, err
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
	l.groups.Close()
	return Partition{Labels: l.labels, K: l.count}
}

// recount makes the totals of so many labels from the graph.
func (l *Level) recount(labels int) (err error) {
	const inside, volume, size, cells = 0, 1, 2, 3
	l.groups.Close()
	if l.groups, err = engine.NewArray[group](l.engine, labels, labelMemory); err != nil {
		return err
	}
	return l.engine.Tally(l.graph, engine.Needs{Cells: cells * labels}, func(sums engine.Sums) func(*engine.Span) {
		var (
			list   engine.List
			around []uint32
		)
		return func(s *engine.Span) {
			around = gather(around, l.labels, s.To)
			for i := range s.Len() {
				own := l.labels.At(s.First + uint32(i))
				if own == None {
					continue
				}
				s.At(i, &list)
				x, degree := weigh(around[s.Off[i]:s.Off[i+1]], list.Weight, own)
				self := l.widen(l.selfOf(&list, degree))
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

// A census says which of 32 consecutive labels are in use, and how many before them are. It numbers the labels in a
// sixteenth of the memory that an array of new numbers would take.
type census struct{ used, before uint32 }

// compact numbers the groups that have members from 0, in the labels and in the totals.
func (l *Level) compact() error {
	if l.count == l.groups.Len() {
		return nil
	}
	censuses, err := engine.NewArray[census](l.engine, l.groups.Len()/32+1, labelMemory)
	if err != nil {
		return err
	}
	defer censuses.Close()
	var c census
	next := uint32(0)
	for label, g := range l.groups.All() {
		if label%32 == 0 {
			c = census{before: next}
		}
		if g.size > 0 {
			c.used |= 1 << (label % 32)
			censuses.Set(label/32, c)
			l.groups.Set(next, g)
			next++
		}
	}
	l.groups.Truncate(l.count)
	l.labels.Update(func(_, label uint32) uint32 {
		if label == None {
			return None
		}
		c := censuses.At(label / 32)
		return c.before + uint32(bits.OnesCount32(c.used&(1<<(label%32)-1)))
	})
	return nil
}

// aggregate numbers the groups from 0, and returns the coarse graph with one node for each.
func (l *Level) aggregate() (*engine.Graph, error) {
	if err := l.compact(); err != nil {
		return nil, err
	}
	return l.contract()
}

func (l *Level) contract() (*engine.Graph, error) {
	return l.engine.Contract(l.graph, engine.Contraction{Labels: l.labels, Count: l.groups.Len(), Tag: func(label uint32, tag []uint32) []uint32 {
		self := l.groups.At(label)
		return append(tag, flat.Words(&self)...)
	}})
}

// above returns the level on which each group is a node and a group of its own. It takes over the totals, which
// descend brings back.
func (l *Level) above() (*Level, error) {
	g, err := l.aggregate()
	if err != nil {
		return nil, err
	}
	l.groups.Close()
	return l.singletons(g, true)
}

// descend takes the partition of the level above, whose labels are the parents of this level's groups, and closes it.
func (l *Level) descend(above *Level) {
	lift(l.labels, above.labels)
	l.groups, l.count = above.groups, above.count
	above.labels.Close()
	above.graph.Close()
}

// Close frees the partition, and leaves the graph.
func (l *Level) Close() {
	l.labels.Close()
	l.groups.Close()
}
