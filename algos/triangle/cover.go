package triangle

import "github.com/kithdb/kithdb/algos/engine"

const (
	leastMembership = 0.1
	leastSupport    = 2.5
)

// cover returns the roles that a node counts as a member of: its strongest, and each other that has a tenth of its
// weight and enough neighbours behind it. Weight alone admits strays, because one link to a clique brings a node
// many open motifs of that clique's role. A threshold from the user replaces the rule.
func (u *updater) cover(n *engine.Node[row], v view, r *row) uint32 {
	cover := uint32(1)
	for i, e := range r.used() {
		if u.threshold > 0 {
			if float64(e.weight) >= u.threshold {
				cover |= 1 << i
			}
			continue
		} else if i == 0 || e.weight < leastMembership {
			continue
		}
		support := 0.0
		for _, j := range v.neighbours {
			if other := &n.Rows[j]; other.of(e.role) >= leastMembership {
				support++
			}
		}
		if support >= leastSupport {
			cover |= 1 << i
		}
	}
	return cover
}
