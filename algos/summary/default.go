package summary

// This file chooses the default level.

import (
	"slices"

	"github.com/kithdb/kithdb/index/membership"
)

const (
	// Shares of the best level's modularity.
	finestKeeps, coarsestKeeps = 0.95, 0.98
	// overlapsOutweigh parts planted overlaps, which reach 1.5 and more, from the borders that any cut through a smooth
	// cloud of points has, which stay under 1.3.
	overlapsOutweigh = 1.4
	// beyondChance parts flat planted graphs, whose levels gain about what chance gives, from real ones, which gain from 1.5 times that.
	beyondChance = 1.3
)

// defaultLevel returns the level that was asked for, or the earlier fit's, or else follows this rule. Level 0 is the
// default if it has 95% of the best level's modularity, or if its overlaps or chance explain what it lacks. Otherwise
// it is the coarsest level with 98%, since fewer groups that explain as much are the better summary.
//
// Overlap is the share of the link ends whose nodes share a community, but not their strongest.
func (d *describer) defaultLevel(overlap float64) int {
	switch {
	case d.modularities == nil: // of blocks, or of a published form
		return 0
	case d.keptDefault:
		return slices.IndexFunc(d.Earlier.Fit.Hierarchy, func(l membership.Level) bool { return l.Default })
	case d.K > 0 || d.Earlier != nil && d.Earlier.Fit.Asked > 0:
		return d.asked
	}
	best := slices.Max(d.modularities)
	if lack := best - d.modularities[0]; lack <= max((1-finestKeeps)*best, overlap/overlapsOutweigh, beyondChance*d.byChance) {
		return 0
	}
	level := len(d.modularities) - 1
	for level > 0 && d.modularities[level] < coarsestKeeps*best {
		level--
	}
	return level
}
