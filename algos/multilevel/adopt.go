package multilevel

import "github.com/kithdb/kithdb/algos/engine"

// adoptPasses is how far labels spread into the nodes without one.
const adoptPasses = 3

// Spread gives labels to the linked nodes that have None and at least a share of their links to labelled ones.
// It returns how many are left.
func Spread(e *engine.Engine, g *engine.Graph, labels Labels, share float64) (left int, err error) {
	g = g.Where(func(node uint32) bool { return labels.At(node) == None })
	left, err = unlabelled(e, g, labels)
	for pass := 0; err == nil && left > 0 && pass < adoptPasses; pass++ {
		if err = adopt(e, g, labels, share); err == nil {
			left, err = unlabelled(e, g, labels)
		}
	}
	return left, err
}

// unlabelled counts the nodes that have links and no label.
func unlabelled(e *engine.Engine, g *engine.Graph, labels Labels) (count int, err error) {
	err = e.Tally(g.Outline(), engine.Needs{Cells: 1}, func(sums engine.Sums) func(*engine.Span) {
		return func(s *engine.Span) {
			for i := range s.Len() {
				if s.Off[i] < s.Off[i+1] && labels.At(s.First+uint32(i)) == None {
					sums.Add(0, 1)
				}
			}
		}
	}, func(sums engine.Sums) { count = int(sums.At(0)) })
	return count, err
}

// adopt gives each unlabelled node the label that most of its links lead to, if at least the given share of them
// leads to any.
func adopt(e *engine.Engine, g *engine.Graph, labels Labels, share float64) error {
	return engine.Map(e, g, labels, Needs, func() func(*engine.Span, []uint32) {
		var (
			t      tally
			l      engine.List
			around []uint32
			votes  []vote
		)
		return func(s *engine.Span, own []uint32) {
			for i, label := range own {
				if label != None {
					continue
				}
				s.At(i, &l)
				around = labels.Gather(around, l.To)
				if none, all := weigh(around, l.Weight, None); all-none >= share*all {
					votes = t.count(votes[:0], around, l.Weight, None, 0)
					own[i] = heaviest(votes)
				}
			}
		}
	})
}

// heaviest returns the first label with the most weight, or None.
func heaviest(votes []vote) uint32 {
	best := vote{label: None}
	for _, v := range votes {
		if v.weight > best.weight {
			best = v
		}
	}
	return best.label
}
