package triangle

import (
	"github.com/kithdb/kithdb/algos/engine"
	"os"
	"strconv"
)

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
		if s := support(n, v, e.role); s >= leastSupport+bunching*u.table.closure(u.counts, e.role) && ratio*s >= support(n, v, r.entries[0].role) {
			cover |= 1 << i
		}
	}
	return cover
}

// support counts the neighbours that have a role.
func support(n *engine.Node[row], v view, role uint32) (count float64) {
	for _, j := range v.neighbours {
		if n.Rows[j].of(role) >= leastMembership {
			count++
		}
	}
	return count
}

var bunching, _ = strconv.ParseFloat(os.Getenv("BU"), 64)
var ratio, _ = strconv.ParseFloat(os.Getenv("RA"), 64)

// closedShare is the transitivity: a triangle closes three wedges.
func closedShare(open, closed float64) float64 {
	return (3*closed + lambda) / (3*closed + open + 2*lambda)
}
