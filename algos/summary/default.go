package summary

// This file chooses the default level.

import (
	"slices"

	"github.com/kithdb/kithdb/index/membership"
)

const (
	// The shares of the best level's modularity that level 0, and a coarser level, must have to be the default.
	finestKeeps, coarsestKeeps = 0.95, 0.98
	// overlapsOutweigh bounds the ratio of the overlap to the modularity that level 0 lacks. Planted overlaps reach 1.5
	// and more. The borders that any cut through a smooth cloud of points has stay under 1.3.
	overlapsOutweigh = 1.4
	// beyondChance bounds the ratio of what the levels gain to what chance gives. It is about 1 on flat planted graphs,
	// and 1.5 or more on real ones.
	beyondChance = 1.3
)

// defaultLevel returns the level that was asked for, or the earlier fit's, or else follows this rule. Level 0 is the
// default if it has 95% of the best level's modularity, or if its overlaps or chance explain what it lacks. Otherwise
// it is the coarsest level with 98%, since fewer groups that explain as much are the better summary. Among many small
// groups any merge costs little, so a level is passed over if it encloses no more links than chance would.
//
// Overlap is the share of the link ends whose nodes share a community, but not their strongest.
func (d *describer) defaultLevel(overlap float64) int {
	switch {
	case d.merits == nil: // of blocks, or of a published form
		return 0
	case d.keptDefault:
		return slices.IndexFunc(d.Earlier.Fit.Hierarchy, func(l membership.Level) bool { return l.Default })
	case d.K > 0 || d.Earlier != nil && d.Earlier.Fit.Asked > 0:
		return d.asked
	}
	best := 0.0
	for _, m := range d.merits {
		best = max(best, m.Modularity)
	}
	finest := d.merits[0]
	if best-finest.Modularity <= max((1-finestKeeps)*best, overlap/overlapsOutweigh, beyondChance*finest.ByChance) {
		return 0
	}
	level := len(d.merits) - 1
	for ; level > 0; level-- {
		m, below := d.merits[level], d.merits[level-1]
		needless := below.Modularity >= coarsestKeeps*best && m.Inside-below.Inside <= below.ByChance
		if m.Modularity >= coarsestKeeps*best && !needless {
			break
		}
	}
	return level
}
