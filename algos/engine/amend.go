package engine

import "github.com/kithdb/kithdb/internal/flat"

// An Amendment moves some nodes of a finer graph from one label to another, after that graph has been contracted.
// It costs only as much as their links.
type Amendment struct {
	graph    *Graph
	counting bool
	moves    func(node uint32) bool
	labels   func(node uint32) (was, now uint32)
}

// Amend returns the amendment for a graph that was contracted with or without Counting. Threads call both functions at once.
func Amend(g *Graph, counting bool, moves func(node uint32) bool, labels func(node uint32) (was, now uint32)) *Amendment {
	return &Amendment{g.Where(moves), counting, moves, labels}
}

func (a *Amendment) isWhole() bool { return a.graph.whole || a.counting }

// amend returns the worker that moves the links of those nodes. It also speaks for the other ends that stay.
func (c *contraction) amend(to *sender) spanWork {
	a := c.Amendment
	send := func(from, other, weight, flags uint32) {
		record := [...]uint32{from, uint32(arcRecordWords + 2), flags | hasWeights, 0, other, weight}
		if r, _ := flat.Next[arcRecord](record[:]); from == other {
			r.words, r.inside = uint32(arcRecordWords), weight
		}
		to.send(c.bucket(from), record[:record[1]])
	}
	return func(s *Span, out []uint32) []uint32 {
		for i := range s.Len() {
			if !a.moves(s.First + uint32(i)) {
				continue
			}
			was, now := a.labels(s.First + uint32(i))
			for at := s.Off[i]; at < s.Off[i+1]; at++ {
				weight := wordOf(1, c.whole)
				if !a.counting {
					weight = wordOf(s.WeightAt(int(at)), c.whole)
				}
				otherWas, otherNow := a.labels(s.To[at])
				send(was, otherWas, weight, isRemoval)
				send(now, otherNow, weight, 0)
				if !a.moves(s.To[at]) {
					send(otherWas, was, weight, isRemoval)
					send(otherNow, now, weight, 0)
				}
			}
		}
		s.Fail(to.err)
		return out
	}
}
