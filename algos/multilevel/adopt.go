package multilevel

// This file gives labels to the linked nodes that have none.

import "github.com/kithdb/kithdb/algos/engine"

// adoptPasses is how far labels spread into the nodes without one.
const adoptPasses = 3

// Spread gives labels to the linked nodes that have None and at least a share of their links to labelled ones.
// It returns how many are left.
func Spread(e *engine.Engine, g *engine.Graph, labels Labels, share float64) (left int, err error) {
	g = unlabelledPart(g, labels)
	left, err = unlabelled(e, g, labels)
	for pass := 0; err == nil && left > 0 && pass < adoptPasses; pass++ {
		err = adopt(e, g, labels, share)
		if err == nil {
			left, err = unlabelled(e, g, labels)
		}
	}
	return left, err
}

func unlabelledPart(g *engine.Graph, labels Labels) *engine.Graph {
	return g.Where(func(node uint32) bool { return labels.At(node) == None })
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

// adopt lets each unlabelled node adopt a label, if at least the given share of its links leads to any.
func adopt(e *engine.Engine, g *engine.Graph, labels Labels, share float64) error {
	return engine.Map(e, g, labels, Needs, func() func(*engine.Span, []uint32) { return NewAdopter(labels, share).Adopt })
}

// An Adopter gives unlabelled nodes the labels of their neighbours, on one thread of a pass with [Needs].
type Adopter struct {
	labels Labels
	share  float64
	tally
	around []uint32
	votes  []vote
}

// NewAdopter returns an adopter for the nodes that have at least a share of their links to labelled ones.
func NewAdopter(labels Labels, share float64) *Adopter { return &Adopter{labels: labels, share: share} }

// Adopt gives each node of a span that has None the label that most of its links lead to.
func (a *Adopter) Adopt(s *engine.Span, own []uint32) {
	var l engine.List
	for i, label := range own {
		if label != None {
			continue
		}
		s.At(i, &l)
		a.around = a.labels.Gather(a.around, l.To)
		if none, all := Links(a.around, l.Weight, None); all-none >= a.share*all {
			a.votes = a.count(a.votes[:0], a.around, l.Weight, None, 0)
			own[i] = heaviest(a.votes)
		}
	}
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

// Complete labels the linked nodes that p leaves as None, so that every group that was connected stays so. They take
// the label of most of their neighbours. Each connected piece that is too far from any label becomes a new group.
func Complete(e *engine.Engine, g *engine.Graph, p *Partition) error {
	if left, err := Spread(e, g, p.Labels, 0); err != nil || left == 0 {
		return err
	}
	g = unlabelledPart(g, p.Labels)
	roots, err := pieces(e, g, p.Labels)
	if err != nil {
		return err
	}
	defer roots.Close()
	for node, root := range roots.All() {
		if root == node || p.Labels.At(node) != None {
			continue
		}
		if p.Labels.At(root) == None {
			p.Labels.Set(root, uint32(p.K))
			p.K++
		}
		p.Labels.Set(node, p.Labels.At(root))
	}
	return adopt(e, g, p.Labels, 0)
}
