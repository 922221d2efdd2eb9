package start

import (
	"slices"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/parallel"
	"github.com/kithdb/kithdb/internal/work"
)

// A coarse graph has one node for each group, with the group's totals as its tag, and the summed weights between groups.

func selfOf(l *engine.List) group {
	self, _ := flat.Next[group](l.Tag)
	return *self
}

// compact numbers the groups that have members from 0, in the labels too, and frees the totals. It returns the sizes.
func (m *mover) compact(s *work.Space) ([]uint32, error) {
	n := uint32(0)
	for c, g := range m.groups {
		if g.size > 0 { // sizes move to the front of their field, while the new number takes the place of another
			m.groups[n].size = g.size
			flat.Words(&m.groups[c])[0] = n
			n++
		}
	}
	parallel.Split(threadsFor(s, len(m.labels)), len(m.labels), func(_, lo, hi int) {
		for i, label := range m.labels[lo:hi] {
			if label != None {
				m.labels[lo+i] = flat.Words(&m.groups[label])[0]
			}
		}
	})
	sizes, err := arena.Alloc[uint32](s.Arena, int(n), startMemory)
	for c := range sizes {
		sizes[c] = m.groups[c].size
	}
	arena.Release(s.Arena, m.groups)
	m.groups = nil
	return sizes, err
}

func threadsFor(s *work.Space, items int) int { return max(1, min(s.Threads, items>>15)) }

// coarsen makes one node of each group of m's graph. It takes over the sizes.
func (m *mover) coarsen(e *engine.Engine, sizes []uint32) (*engine.Graph, error) {
	defer arena.Release(e.Space.Arena, sizes)
	return e.Collect(m.graph, engine.Collection{
		Nodes: uint32(len(sizes)),
		Worker: func() func(*engine.Span, *engine.Arcs) {
			var (
				l      engine.List
				labels []uint32
			)
			return func(s *engine.Span, arcs *engine.Arcs) {
				labels = gather(labels, m.labels, s.To)
				for i := range s.Len() {
					s.At(i, &l)
					own, around := m.labels[s.First+uint32(i):][:1], labels[s.Off[i]:s.Off[i+1]]
					if inside, all := weigh(around, l.Weight, own[0]); inside < all {
						arcs.Add(own[0], around, l.Weight)
					} else {
						arcs.Add(own[0], own, []float32{float32(all)})
					}
					if m.coarse {
						arcs.Add(own[0], own, []float32{selfOf(&l).inside})
					}
				}
			}
		},
		Finish: func(node uint32, l *engine.List) {
			self := totals{size: float64(sizes[node])}
			for _, w := range l.Weight {
				self.volume += float64(w)
			}
			if at, ok := slices.BinarySearch(l.To, node); ok {
				self.inside = float64(l.Weight[at])
				l.To, l.Weight = slices.Delete(l.To, at, at+1), slices.Delete(l.Weight, at, at+1)
			}
			tag := self.narrow()
			l.Tag = append(l.Tag, flat.Words(&tag)...)
		},
	})
}

// groupsOf returns the totals of the nodes of a coarse graph.
func groupsOf(e *engine.Engine, coarse *engine.Graph) ([]group, error) {
	groups, err := arena.Alloc[group](e.Space.Arena, int(coarse.Nodes), startMemory)
	if err != nil {
		return nil, err
	}
	return groups, engine.Measure(e, coarse, groups, func(_ uint32, l *engine.List) group { return selfOf(l) })
}
