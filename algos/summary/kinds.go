package summary

// This file counts the pairs that could be linked. In a bipartite graph those of one kind could not, so they are no
// non-links, and the rates are taken over the pairs across.

// A mass is T = Σ w π over some nodes, and the part of it that lies in nodes of the first kind.
type mass struct{ all, left float64 }

func (m *mass) add(other mass) {
	m.all += other.all
	m.left += other.left
}

func (d *describer) massOf(node uint32, share float32) mass {
	if node < d.Links.FirstRight {
		return mass{float64(share), float64(share)}
	}
	return mass{all: float64(share)}
}

// pairs returns the weight of the ordered pairs from one group to another that could be linked.
func (d *describer) pairs(a, b mass) float64 {
	if d.Links.FirstRight == 0 {
		return a.all * b.all
	}
	return a.left*(b.all-b.left) + (a.all-a.left)*b.left
}

// acrossKinds returns the factor that turns a model's rate, which is links over all pairs, into links over the pairs that
// could be linked. The added pair keeps it finite.
func (d *describer) acrossKinds(a, b mass) float64 { return (a.all*b.all + 1) / (d.pairs(a, b) + 1) }
