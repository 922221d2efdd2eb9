package summary

// This file sets what a link's probability follows from, on every level.

import (
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/internal/special"
)

// setRates sets the strengths. Those of level 0 are the model's. The links that it leaves to its background ε are shared
// out among the groups in which their ends first meet, in proportion to the links between those groups' children:
//
//	rate = f · (I − Σ I_child + 1) / (T² − Σ T_child² + 1/rate_parent),    f = ε W² / (V − Σ I_0)
//
// The 1 leans a group with few pairs towards its parent. A group's strength is its rate less its parent's, and the
// background becomes the rate of the pairs that never meet. All are divided by the mean worth, to count links again.
func (d *describer) setRates(counts [][]count, numbers [][]uint32) {
	r := d.result
	if r.Strength == nil {
		return
	}
	perWorth := 1.0
	if d.volume > 0 {
		perWorth = d.arcs / d.volume
	}
	var all mass
	for k, origin := range d.origins {
		own := counts[0][k].mass
		all.add(own)
		if origin != multilevel.None {
			c := &d.draft.Levels[0].Communities[k]
			c.Mass, c.Rate = float32(own.all), r.Strength(origin)
			c.Strength = float32(float64(c.Rate) * perWorth * d.acrossKinds(own, own))
		}
	}
	state := &d.draft.State
	state.Background, state.Popularity = r.Background, all.all
	state.PerWorth, state.Worths = perWorth, d.Links.Worths
	r.Background *= perWorth * d.acrossKinds(all, all)
	top := len(d.tiers) - 1
	if top == 0 {
		return
	}
	whole := meeting{links: d.volume, pairs: d.pairs(all, all)}
	finest := 0.0
	for k := range counts[0] {
		finest += d.tiers[0].inside[k]
	}
	share := r.Background * whole.pairs / (special.Above0(d.volume-finest) + 1)
	for group, c := range counts[top] {
		whole.subtract(d.tiers[top].inside[group], d.pairs(c.mass, c.mass))
	}
	r.Background = min(r.Background, whole.rate(share, r.Background))
	above := []float64{r.Background}
	for level := top; level > 0; level-- {
		above = d.rateLevel(level, counts, above, share, numbers[level])
	}
}

// A meeting is the link ends and the weighted pairs of nodes that first meet in one group.
type meeting struct{ links, pairs float64 }

func (m *meeting) subtract(inside, pairs float64) {
	m.links -= inside
	m.pairs -= pairs
}

func (m *meeting) rate(share, parent float64) float64 {
	return (share*special.Above0(m.links) + 1) / (special.Above0(m.pairs) + 1/parent)
}

// rateLevel sets the strengths of a level from the rates of the one above, and returns its own rates.
func (d *describer) rateLevel(level int, counts [][]count, above []float64, share float64, numbers []uint32) []float64 {
	meetings := make([]meeting, len(numbers))
	parents := make([]uint32, len(numbers))
	seen := make([]bool, len(counts[level-1]))
	for k, lineage := range d.lineages {
		if child := lineage[level-1]; counts[0][k].size > 0 && !seen[child] {
			seen[child] = true
			own := counts[level-1][child].mass
			meetings[lineage[level]].subtract(d.tiers[level-1].inside[child], d.pairs(own, own))
			if level+1 < len(d.tiers) {
				parents[lineage[level]] = lineage[level+1]
			}
		}
	}
	rates := make([]float64, len(numbers))
	for group, m := range meetings {
		own := counts[level][group].mass
		m.links += d.tiers[level].inside[group]
		m.pairs += d.pairs(own, own)
		parent := above[parents[group]]
		rates[group] = max(parent, m.rate(share, parent))
		if numbers[group] != multilevel.None {
			d.draft.Levels[level].Communities[numbers[group]].Strength = float32(rates[group] - parent)
		}
	}
	return rates
}
