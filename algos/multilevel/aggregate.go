package multilevel

import (
	"math/bits"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/flat"
)

// A coarse graph has one node for each group, with the group's totals as its tag, and the summed weights between groups.

func selfOf(l *engine.List) group {
	self, _ := flat.Next[group](l.Tag)
	return *self
}

// groupsOf returns the totals of the nodes of a coarse graph.
func groupsOf(e *engine.Engine, coarse *engine.Graph) (groups, error) {
	return engine.Measure(e, coarse, labelMemory, func(_ uint32, l *engine.List) group { return selfOf(l) })
}

// A census says which of 32 consecutive labels are in use, and how many before them are. It numbers the labels in a
// sixteenth of the memory that an array of new numbers would take.
type census struct{ used, before uint32 }

// compact numbers the groups that have members from 0, in the labels and in the totals.
func (m *mover) compact(e *engine.Engine) error {
	censuses, err := engine.NewArray[census](e, m.groups.Len()/32+1, labelMemory)
	if err != nil {
		return err
	}
	defer censuses.Close()
	var c census
	next := uint32(0)
	for label, g := range m.groups.All() {
		if label%32 == 0 {
			c = census{before: next}
		}
		if g.size > 0 {
			c.used |= 1 << (label % 32)
			censuses.Set(label/32, c)
			m.groups.Set(next, g)
			next++
		}
	}
	m.labels.Update(func(_, label uint32) uint32 {
		if label == None {
			return None
		}
		c := censuses.At(label / 32)
		return c.before + uint32(bits.OnesCount32(c.used&(1<<(label%32)-1)))
	})
	return nil
}

// aggregate numbers the groups of m's graph from 0, and makes one node of each. It frees the totals.
func (m *mover) aggregate(e *engine.Engine) (*engine.Graph, error) {
	defer m.groups.Close()
	if err := m.compact(e); err != nil {
		return nil, err
	}
	return e.Contract(m.graph, m.labels, uint32(m.count), func(label uint32, tag []uint32) []uint32 {
		self := m.groups.At(label)
		return append(tag, flat.Words(&self)...)
	})
}
