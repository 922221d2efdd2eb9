package triangle

// This file has the rule for who is a member.

import (
	"github.com/kithdb/kithdb/internal/special"
)

// The rule for members. The constants were chosen on graphs with known overlaps.
const (
	leastMembership = 0.1 // a higher one loses the second community of most planted overlaps
	leastSupport    = 2.5 // two stray links into one community are common, and three are not
	mostOfARole     = 0.6 // a node with links to this share of the members belongs, whatever its weight
	bunching        = 30  // how much more support a role of small cliques asks for; see belongs
)

// cover returns the roles that a node counts as a member of: its strongest, and each other that its links bear out.
// Weight alone admits strays, because a few links to a clique bring a node many motifs of that clique's role.
func (u *updater) cover(v *view, r *row) uint32 {
	cover := uint32(1)
	for i, e := range r.used() {
		if i > 0 && u.belongs(e, u.support(v, e.role)) {
			cover |= 1 << i
		}
	}
	return cover
}

// belongs reports whether a node is linked to most members of a role, or has a tenth of its weight in it and enough
// links to be no accident. Where the role's transitivity t exceeds its density d it is made of smaller cliques, and
// links come in bunches, as one paper links an author to all the others at once. So enough is 2.5 + 30 (t − d)²/d.
func (f *fit) belongs(e entry, support float64) bool {
	if support < leastSupport {
		return false
	}
	size := f.counts[f.cell(e.role, roleMembers)]
	density := (f.counts[f.cell(e.role, roleInside)] + lambda) / max(1, size*(size-1))
	excess := special.Above0(f.table.closure(f.counts, e.role) - density)
	return support >= mostOfARole*size || e.weight >= leastMembership && support >= leastSupport+bunching*excess*excess/density
}

// support counts the neighbours whose strongest role this is.
func (u *updater) support(v *view, role uint32) float64 {
	count := 0
	for _, at := range u.rowOf[:v.Neighbours] {
		if u.rows[at].entries[0].role == role {
			count++
		}
	}
	return float64(count) * float64(v.Degree) / float64(v.Neighbours)
}

// closedShare is the transitivity: a triangle closes three wedges.
func closedShare(open, closed float64) float64 {
	return (3*closed + lambda) / (3*closed + open + 2*lambda)
}
