package triangle

const (
	leastMembership = 0.1
	leastSupport    = 2.5
	bunching        = 6
)

// cover returns the roles that a node counts as a member of: its strongest, and each other that has a tenth of its
// weight and enough neighbours behind it. Weight alone admits strays, because a few links to a clique bring a node
// many motifs of that clique's role. Enough is a third of the strongest role's, and a number that rises with the
// role's transitivity, since where triangles close links come in bunches. A threshold from the user replaces the rule.
func (u *updater) cover(v view, r *row) uint32 {
	cover := uint32(1)
	for i, e := range r.used() {
		member := u.threshold > 0 && float64(e.weight) >= u.threshold
		if u.threshold == 0 && i > 0 && e.weight >= leastMembership {
			s := u.support(v, e.role)
			member = s >= leastSupport+bunching*u.table.closure(u.counts, e.role) && 3*s >= u.support(v, r.entries[0].role)
		}
		if member {
			cover |= 1 << i
		}
	}
	return cover
}

// support counts the neighbours that have a role.
func (u *updater) support(v view, role uint32) (count float64) {
	for _, class := range u.classOf[:v.neighbours] {
		if u.rows[class].of(role) >= leastMembership {
			count++
		}
	}
	return count
}

// closedShare is the transitivity: a triangle closes three wedges.
func closedShare(open, closed float64) float64 {
	return (3*closed + lambda) / (3*closed + open + 2*lambda)
}
