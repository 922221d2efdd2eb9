package multilevel

import (
	"math/bits"
	"slices"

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

// compact numbers the groups that have members from 0, in the labels too, and frees the totals. It returns the sizes.
func (m *mover) compact(e *engine.Engine) (sizes engine.Array[uint32], err error) {
	defer m.groups.Close()
	censuses, err := engine.NewArray[census](e, m.groups.Len()/32+1, labelMemory)
	if err != nil {
		return sizes, err
	}
	defer censuses.Close()
	if sizes, err = engine.NewArray[uint32](e, m.count, labelMemory); err != nil {
		return sizes, err
	}
	var c census
	next := uint32(0)
	for label, g := range m.groups.All() {
		if label%32 == 0 {
			c = census{before: next}
		}
		if g.size > 0 {
			c.used |= 1 << (label % 32)
			censuses.Set(label/32, c)
			sizes.Set(next, g.size)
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
	return sizes, nil
}

// aggregate numbers the groups of m's graph from 0, and makes one node of each. It frees the totals.
func (m *mover) aggregate(e *engine.Engine) (*engine.Graph, error) {
	sizes, err := m.compact(e)
	if err != nil {
		return nil, err
	}
	defer sizes.Close()
	return e.Collect(m.graph, engine.Collection{
		Nodes: uint32(sizes.Len()),
		Worker: func() func(*engine.Span, *engine.Arcs) {
			var (
				l      engine.List
				labels []uint32
			)
			return func(s *engine.Span, arcs *engine.Arcs) {
				labels = gather(labels, m.labels, s.To)
				for i := range s.Len() {
					s.At(i, &l)
					own := m.labels.At(s.First + uint32(i))
					around := labels[s.Off[i]:s.Off[i+1]]
					if inside, all := weigh(around, l.Weight, own); inside < all {
						arcs.Add(own, around, l.Weight)
					} else {
						arcs.Add(own, []uint32{own}, []float32{float32(all)})
					}
					if m.coarse {
						arcs.Add(own, []uint32{own}, []float32{selfOf(&l).inside})
					}
				}
			}
		},
		Finish: func(node uint32, l *engine.List) {
			self := totals{volume: l.Degree(), size: float64(sizes.At(node))}
			if at, ok := slices.BinarySearch(l.To, node); ok {
				self.inside = float64(l.Weight[at])
				l.To = slices.Delete(l.To, at, at+1)
				l.Weight = slices.Delete(l.Weight, at, at+1)
			}
			tag := self.narrow()
			l.Tag = append(l.Tag, flat.Words(&tag)...)
		},
	})
}
