package summary

// This file chooses the default level.

import (
	"slices"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/index/membership"
)

const (
	// Shares of the best level's modularity.
	finestKeeps, coarsestKeeps = 0.95, 0.98
	// overlapsOutweigh parts planted overlaps, which reach 1.5 and more, from the borders that any cut through a smooth
	// cloud of points has, which stay under 1.3.
	overlapsOutweigh = 1.4
)

// defaultLevel returns the level that was asked for, or the earlier fit's, or else follows this rule. Level 0 is the
// default if it has 95% of the best level's modularity, or if its overlaps explain 1.4 times what it lacks. Otherwise
// it is the coarsest level with 98%, since fewer groups that explain as much are the better summary.
func (d *describer) defaultLevel(h *multilevel.Hierarchy, g *engine.Graph) (int, error) {
	switch {
	case d.Earlier != nil:
		return slices.IndexFunc(d.Earlier.Fit.Hierarchy, func(l membership.Level) bool { return l.Default }), nil
	case d.K > 0:
		return h.Asked, nil
	}
	var modularities []float64
	for _, l := range h.Levels {
		modularities = append(modularities, l.Modularity())
	}
	best := slices.Max(modularities)
	if modularities[0] >= finestKeeps*best {
		return 0, nil
	}
	overlap := 0.0
	err := runPass(d.rows, g, overlapCounter{}, func(sums engine.Sums) { overlap = sums.At(0) / d.volume })
	if err != nil || overlap >= overlapsOutweigh*(best-modularities[0]) {
		return 0, err
	}
	level := len(modularities) - 1
	for level > 0 && modularities[level] < coarsestKeeps*best {
		level--
	}
	return level, nil
}

// An overlapCounter is the kernel that weighs the link ends whose nodes share a community, but not their strongest.
// Such a link has an end with several communities, which counts for the other end too unless that has several.
type overlapCounter struct{}

func (overlapCounter) Needs() engine.Needs { return engine.Needs{Cells: 1} }

func (overlapCounter) Worker(int) engine.Update[row] {
	return func(n *engine.Node[row], _ *row, sums engine.Sums) bool {
		if n.Row.cover <= 1 {
			return false
		}
		for i, summary := range n.Summaries {
			switch {
			case summary >= engine.Mixed && overlaps(n.Row, &n.Rows[n.To[i]]):
				sums.Add(0, float64(n.WeightAt(i)))
			case summary < engine.Mixed && summary != n.Row.path && n.Row.belongsTo(summary):
				sums.Add(0, 2*float64(n.WeightAt(i)))
			}
		}
		return false
	}
}

// overlaps reports whether two nodes share a community, but not their strongest.
func overlaps(a, b *row) bool {
	for slot, e := range a.used() {
		if a.isMember(slot) && b.belongsTo(e.Community) {
			return a.path != b.path
		}
	}
	return false
}
