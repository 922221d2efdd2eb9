package summary

// This file counts the links inside the communities of every level, in one pass.

import (
	"iter"
	"math/bits"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/flat"
)

// levelsOf passes the levels whose bits are set.
func levelsOf(set uint) iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; set != 0 && yield(bits.TrailingZeros(set)); set &= set - 1 {
		}
	}
}

// The cells of one community. They follow one for each level, with the weight between nodes of one strongest community.
const (
	cellEnds       = iota // of links between its members
	cellVolume            // the weight of its members' links
	cellCoreVolume        // the same for the nodes whose strongest it is
	cellInside            // the weight of the links between its members; only in a graph with weights
)

func cellsPerCommunity(weighted bool) int { return cellInside + flat.Count(weighted) }

func censusNeeds(communities int, weighted bool) engine.Needs {
	return engine.Needs{Cells: membership.MostLevels + communities*cellsPerCommunity(weighted)}
}

// A census is the kernel of that pass. It also gives each row its degree.
type census struct {
	*describer
	weighted bool
	first    []int // the place of each level's community 0 among all, and then their number
}

func (c *census) cell(level int, k uint32) int {
	return membership.MostLevels + (c.first[level]+int(k))*cellsPerCommunity(c.weighted)
}

func (c *census) Needs() engine.Needs { return censusNeeds(c.first[len(c.first)-1], c.weighted) }
func (*census) Anonymous()            {}

// A spread is a sum for each level, most of whose terms count on all.
type spread struct {
	all     float64
	byLevel [membership.MostLevels]float64
}

func (s *spread) add(levels uint, v float64) {
	for level := range levelsOf(levels) {
		s.byLevel[level] += v
	}
}

func (s *spread) at(level int) float64 { return s.all + s.byLevel[level] }

func (c *census) Worker(int) engine.Update[row] {
	var own [membership.Slots + 1]*membership.Lineage
	return func(n *engine.Node[row], next *row, sums engine.Sums) bool {
		if len(n.To) == 0 {
			return false
		}
		next.degree = uint32(len(n.To))
		if n.Row.length == 0 { // all its links were held out
			return true
		}
		volume := n.Degree()
		lineages := c.memberships(own[:0], n.Row)
		for i, lineage := range lineages {
			levels := c.novelty(lineages[:i+1])
			ends, inside, core := c.meet(n, lineage, levels)
			for level := range levelsOf(levels) {
				cells := sums[c.cell(level, lineage[level]):]
				cells.AddTimes(cellEnds, ends.at(level), n.Copies)
				cells.AddTimes(cellVolume, volume, n.Copies)
				if c.weighted {
					cells.AddTimes(cellInside, inside.at(level), n.Copies)
				}
				if i == 0 {
					cells.AddTimes(cellCoreVolume, volume, n.Copies)
					sums.AddTimes(level, core.at(level), n.Copies)
				}
			}
		}
		return true
	}
}

// meet returns, for some levels of a lineage, a node's links to the members of that group, their weight, and the weight
// of those whose strongest it is.
func (c *census) meet(n *engine.Node[row], lineage *membership.Lineage, levels uint) (ends, inside, core spread) {
	var room [membership.Slots + 1]*membership.Lineage
	for i, summary := range n.Summaries {
		y := float64(n.WeightAt(i))
		var strongest, member uint
		switch {
		case summary >= engine.Mixed && n.Rows[n.To[i]].length == 0:
			continue
		case summary >= engine.Mixed:
			for at, other := range c.memberships(room[:0], &n.Rows[n.To[i]]) {
				member |= agreement(lineage, other) & levels
				if at == 0 {
					strongest = member
				}
			}
		case &c.lineages[summary] == lineage:
			ends.all++
			inside.all += y
			core.all += y
			continue
		default:
			strongest = agreement(lineage, &c.lineages[summary]) & levels
			member = strongest
		}
		ends.add(member, 1)
		core.add(strongest, y)
		if c.weighted {
			inside.add(member, y)
		}
	}
	return ends, inside, core
}

// countLinks sets each community's links and conductance, and each level's modularity, on the whole graph.
func (d *describer) countLinks(whole *engine.Graph) error {
	c := &census{describer: d, weighted: d.Links.Graph.Weighted, first: []int{0}}
	for level, l := range d.draft.Levels {
		c.first = append(c.first, c.first[level]+l.Numbers)
	}
	total := 0.0
	err := d.Engine.Tally(whole, engine.Needs{Cells: 1}, func(sums engine.Sums) func(*engine.Span) {
		return func(s *engine.Span) { sums.Add(0, s.Degree()) }
	}, func(sums engine.Sums) { total = sums.At(0) })
	if err != nil {
		return err
	}
	return runPass(d.rows, whole, c, func(sums engine.Sums) {
		for level := range d.draft.Levels {
			c.read(sums, level, total)
		}
	})
}

// read takes one level from the sums. Modularity is Σ I/V − (v/V)² (Newman and Girvan 2004), and conductance is
// (v − I)/min(v, V − v) (Kannan, Vempala and Vetta 2004).
func (c *census) read(sums engine.Sums, level int, total float64) {
	l := &c.draft.Levels[level]
	modularity := sums.At(level) / total
	for k := range l.Communities {
		cells := sums[c.cell(level, uint32(k)):]
		volume, inside := cells.At(cellVolume), cells.At(cellEnds)
		l.Communities[k].Links = int64(inside) / 2
		if c.weighted {
			inside = cells.At(cellInside)
		}
		if lesser := min(volume, total-volume); volume > inside && lesser > 0 {
			l.Communities[k].Conductance = float32(min(1, (volume-inside)/lesser))
		}
		share := cells.At(cellCoreVolume) / total
		modularity -= share * share
	}
	l.Modularity = &modularity
}
