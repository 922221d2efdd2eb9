package multilevel

import "github.com/kithdb/kithdb/algos/engine"

// pieces returns for each node the least node that it reaches through the links that joins accepts.
func pieces(e *engine.Engine, g *engine.Graph, joins func(a, b uint32) bool) (Labels, error) {
	sets, err := engine.NewSets(e, int(g.Nodes))
	if err != nil {
		return Labels{}, err
	}
	err = e.Tally(g, engine.Needs{}, func(engine.Sums) func(*engine.Span) {
		return func(s *engine.Span) {
			for i := range s.Len() {
				node := s.First + uint32(i)
				root := node
				for _, j := range s.To[s.Off[i]:s.Off[i+1]] {
					if j < node && joins(node, j) {
						root = sets.Join(root, j)
					}
				}
			}
		}
	}, func(engine.Sums) {})
	if err != nil {
		return Labels{}, err
	}
	return sets.Roots()
}

// connect makes a group of each connected piece of a group, and numbers them from 0. Local moving can take away the
// node that held a group together (Traag, Waltman and van Eck 2019).
func (l *Level) connect() error {
	roots, err := pieces(l.engine, l.graph, func(a, b uint32) bool { return l.labels.At(a) == l.labels.At(b) })
	if err != nil {
		return err
	}
	count := 0
	for node, root := range roots.All() {
		switch {
		case l.labels.At(node) == None:
			roots.Set(node, None)
		case root == node:
			roots.Set(node, uint32(count))
			count++
		default:
			roots.Set(node, roots.At(root))
		}
	}
	if count == l.count {
		roots.Close()
		return l.compact()
	}
	l.labels.Close()
	l.labels = roots
	return l.recount(count)
}

// Complete labels the linked nodes that p leaves as None, so that every group that was connected stays so. They take
// the label of most of their neighbours. Each connected piece that is too far from any label becomes a new group.
func Complete(e *engine.Engine, g *engine.Graph, p *Partition) error {
	if left, err := Spread(e, g, p.Labels, 0); err != nil || left == 0 {
		return err
	}
	roots, err := pieces(e, g, func(a, b uint32) bool { return p.Labels.At(a) == None && p.Labels.At(b) == None })
	if err != nil {
		return err
	}
	defer roots.Close()
	for node, root := range roots.All() {
		if root == node {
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
