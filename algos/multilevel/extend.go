package multilevel

import "github.com/kithdb/kithdb/algos/engine"

const (
	// adoptShare is the share of its links that must lead to labelled nodes for a new node to join them.
	// With less, a new community that touches an old one would be swallowed by it.
	adoptShare = 1.0 / 3
	// adoptPasses is how far labels spread into the new nodes.
	adoptPasses = 3
)

// Extend labels the linked nodes that p leaves as None, and changes no other label. A node whose links lead mostly
// to labelled nodes joins them. The others get a start of their own, which may add labels. Among loads the graph
// of the links between the nodes that keep accepts.
func Extend(e *engine.Engine, g *engine.Graph, p *Partition, among func(keep func(node uint32) bool) (*engine.Graph, error)) error {
	e.Stage = "placing new nodes"
	for range adoptPasses {
		if err := adopt(e, g, p.Labels, adoptShare); err != nil {
			return err
		}
		if left, err := unlabelled(e, g, p.Labels); err != nil || left == 0 {
			return err
		}
	}
	rest, err := among(func(node uint32) bool { return p.Labels.At(node) == None })
	if err != nil {
		return err
	}
	defer rest.Close()
	o, err := New(e, rest)
	if err != nil {
		return err
	}
	grown, err := o.Grow(0, false)
	if err != nil {
		return err
	}
	fresh := grown.Partition()
	defer fresh.Labels.Close()
	p.Labels.Update(func(node, label uint32) uint32 {
		if added := fresh.Labels.At(node); added != None {
			return uint32(p.K) + added
		}
		return label
	})
	p.K += fresh.K
	return adopt(e, g, p.Labels, 0)
}

// unlabelled counts the nodes that have links and no label.
func unlabelled(e *engine.Engine, g *engine.Graph, labels Labels) (count int, err error) {
	err = e.Tally(g, engine.Needs{Cells: 1}, func(sums engine.Sums) func(*engine.Span) {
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
				around = gather(around, labels, l.To)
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
