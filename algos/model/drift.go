package model

// This file decides which communities of an earlier fit have changed so much that they are found anew.

import (
	"cmp"
	"math"
	"slices"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/index/membership"
)

// ReopenDrift is the share of a community's link ends that may change before its members are grouped anew. Finding
// them thus costs at most ten times the change, and a community that has come apart waits for no more than this.
const ReopenDrift = 0.1

// A drift counts link ends of the nodes whose strongest a community was.
type drift struct {
	changed, ends float64
	// pull is Σ ±(x − inside) over the links that have come or gone, where x is 1 for one inside the community.
	// It stays near 0 while those are like its other links.
	pull     float64
	inside   float32 // the share of its link ends that stayed inside it
	before   float32 // the share that had changed by the earlier fit
	reopened bool
}

func (d *drift) share() float32 { return d.before + float32(d.changed/max(d.ends, 1)) }

// IsReopened reports whether an earlier community has changed so much that it is to be found anew.
func (c *Changes) IsReopened(level int, k uint32) bool {
	return c.drifts[level][k].reopened
}

// Drift returns the share of a community's link ends that has changed since it was last found.
func (c *Changes) Drift(level int, k uint32) float32 {
	if c == nil || level >= len(c.drifts) || int(k) >= len(c.drifts[level]) || c.IsReopened(level, k) {
		return 0
	}
	return c.drifts[level][k].share()
}

func readDrifts(e *engine.Engine, fit *membership.Fit) (all [][]drift, err error) {
	for level, l := range fit.Hierarchy {
		drifts, err := engine.NewTable[drift](e, l.Numbers, changeMemory)
		if err != nil {
			return nil, err
		}
		all = append(all, drifts)
		onLevel := fit.AtLevel(level)
		for k := range drifts {
			community, err := onLevel.Community(uint32(k))
			if err != nil {
				return nil, err
			}
			drifts[k].before = community.Drift
			if community.Volume > 0 {
				drifts[k].inside = community.Inside / community.Volume
			}
		}
	}
	return all, nil
}

// reopen marks the communities that have drifted far enough, and their partners. It reports whether the change is turnover.
func (c *Changes) reopen(e *engine.Engine, was *Earlier) (turnover bool, err error) {
	if err := c.addUp(was.Fit); err != nil {
		return false, err
	}
	least := slices.Repeat([]float32{ReopenDrift}, len(c.drifts))
	changed, ends := totalOf(c.drifts[0])
	turnover = !was.Fit.Blocks && ends >= multilevel.Small && changed >= leastTurnover*ends
	if turnover {
		discount(c.drifts[0], changed/ends)
		least[0], err = earlyDrift(e, c.drifts[0], turnoverCounts*changed/ReopenDrift)
	}
	for level, drifts := range c.drifts {
		for k := 0; err == nil && k < len(drifts); k++ {
			if drifts[k].share() >= least[level] {
				drifts[k].reopened = true
				err = was.EachPartner(level, uint32(k), func(partner uint32) { drifts[partner].reopened = true })
			}
		}
	}
	return turnover, err
}

// addUp counts the drifts of the levels above 0.
func (c *Changes) addUp(fit *membership.Fit) error {
	for k, d := range c.drifts[0] {
		lineage, err := fit.Lineage(uint32(k))
		if err != nil {
			return err
		}
		for level := 1; level < len(c.drifts); level++ {
			above := &c.drifts[level][lineage[level]]
			above.changed += d.changed
			above.ends += d.ends
		}
	}
	return nil
}

// Turnover is change that all communities of a large graph have alike, and that leaves each with as many of its links inside.
const (
	// turnoverCounts is what it counts for. A split by such changes alone moves about a third of the inner links, and
	// each move is two changes, so it still reaches ReopenDrift.
	turnoverCounts = 1.0 / 4
	// leastTurnover, as a share of all link ends, would otherwise reopen the whole graph within a few refreshes.
	leastTurnover = ReopenDrift / 4
)

func totalOf(drifts []drift) (changed, ends float64) {
	for _, d := range drifts {
		changed += d.changed
		ends += d.ends
	}
	return changed, ends
}

// discount lets a community's changes count in full only as far as they exceed the turnover, or pull one way, by more
// than two standard deviations. A link inside counts at both ends, so a count of n has a variance of up to 2n.
func discount(drifts []drift, turnover float64) {
	for k := range drifts {
		d := &drifts[k]
		expected := turnover * d.ends
		usual := min(d.changed, expected+2*math.Sqrt(2*expected))
		pull := max(0, math.Abs(d.pull)-2*math.Sqrt(d.changed/2)) // x has a variance of at most ¼
		d.changed -= max(0, (1-turnoverCounts)*usual-pull)
	}
}

// earlyDrift returns the least drift among the most drifted communities, which together have so many link ends.
// They take their turn early, or else steady turnover would bring all to ReopenDrift in the same refresh.
func earlyDrift(e *engine.Engine, drifts []drift, ends float64) (float32, error) {
	order, err := engine.NewTable[uint32](e, len(drifts), changeMemory)
	if err != nil {
		return 0, err
	}
	defer engine.FreeTable(e, order)
	for k := range order {
		order[k] = uint32(k)
	}
	slices.SortFunc(order, func(a, b uint32) int { return cmp.Compare(drifts[b].share(), drifts[a].share()) })
	least := float32(ReopenDrift)
	for _, k := range order {
		ends -= drifts[k].ends
		if ends < 0 || drifts[k].share() == 0 {
			break
		}
		least = min(least, drifts[k].share())
	}
	return least, nil
}
