package summary

// This file counts what the members of a group add to its link ends, beyond its core: the nodes whose strongest it is.
// Only a node with further memberships has to look at its neighbours.

import (
	"iter"
	"math/bits"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/index/membership"
)

// levelsOf passes the levels whose bits are set.
func levelsOf(set uint) iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; set != 0 && yield(bits.TrailingZeros(set)); set &= set - 1 {
		}
	}
}

// The cells of a group.
const (
	cellVolume = iota
	cellEnds   // inside
	cellInside // the weight of those
	perGroup
)

func censusNeeds(groups int) engine.Needs {
	return engine.Needs{Cells: perGroup*groups + 1, BytesPerEntry: 4}
}

// A census is the kernel of the pass. Its last cell weighs the link ends whose nodes share a community of level 0, but
// not their strongest.
type census struct {
	*describer
	first []int // the place of each level's group 0; and then the number of all
}

func (c *census) Needs() engine.Needs { return censusNeeds(c.first[len(c.first)-1]) }
func (*census) Additive()             {}

func (c *census) Worker(longest int) engine.Update[row] {
	var own [membership.Slots + 1]*membership.Lineage
	places := make([]uint32, longest)
	return func(n *engine.Node[row], _ *row, sums engine.Sums) bool {
		if n.Row.length == 0 {
			return false
		}
		lineages := c.memberships(own[:0], c.labels.At(n.Number), n.Row.used(), uint(n.Row.cover))
		if len(lineages) == 1 {
			return false
		}
		c.labels.Gather(places, n.To)
		volume := n.Degree()
		for i := 1; i < len(lineages); i++ {
			levels := c.novelty(lineages[:i+1])
			ends, inside := c.meet(n, places, lineages[i], levels)
			for level := range levelsOf(levels) {
				to := sums[perGroup*(c.first[level]+int(lineages[i][level])):]
				to.Add(cellVolume, volume)
				to.Add(cellEnds, ends[level])
				to.Add(cellInside, inside[level])
			}
		}
		if n.Row.overlaps() {
			sums.Add(len(sums)-1, c.overlap(n, places))
		}
		return false
	}
}

// meet returns, for some levels of a further lineage, the link ends that the node adds to that group, and their weight.
// A link to the core adds both its ends. Another further member adds its own.
func (c *census) meet(n *engine.Node[row], places []uint32, lineage *membership.Lineage, levels uint) (ends, inside [membership.MostLevels]float64) {
	for i, summary := range n.Summaries {
		place := places[i]
		if place == multilevel.None {
			continue
		}
		path := c.pathOf(place)
		var core, member uint
		if int(place) < len(c.lineages) {
			core = kinship(lineage, path, levels)
		} else { // a stray is also a member of its first community's lineage
			core = agreement(lineage, path, levels)
			member = kinship(lineage, &c.lineages[path[0]], levels)
		}
		member |= core
		if summary >= engine.Mixed {
			other := n.Peek(i)
			for further := uint(other.cover) &^ 1; further != 0; further &= further - 1 {
				member |= kinship(lineage, &c.lineages[other.entries[bits.TrailingZeros(further)].Community], levels)
			}
		}
		for level := range levelsOf(member) {
			times := float64(1 + core>>level&1)
			ends[level] += times
			inside[level] += times * float64(n.WeightAt(i))
		}
	}
	return ends, inside
}

// overlap returns an overlapping node's part of the last cell. It counts for the other end too, unless that overlaps.
func (c *census) overlap(n *engine.Node[row], places []uint32) (weight float64) {
	for i, summary := range n.Summaries {
		if places[i] == multilevel.None {
			continue
		}
		switch first := c.pathOf(places[i])[0]; {
		case first == n.Row.entries[0].Community:
		case summary < engine.Mixed && n.Row.belongsTo(first):
			weight += 2 * float64(n.WeightAt(i))
		case summary >= engine.Mixed && share(n.Row, n.Peek(i)):
			weight += float64(n.WeightAt(i))
		}
	}
	return weight
}

// share reports whether two nodes are members of one community.
func share(a, b *row) bool {
	for slot, e := range a.used() {
		if a.isMember(slot) && b.belongsTo(e.Community) {
			return true
		}
	}
	return false
}

// takeCensus sets each community's totals and the number of its link ends inside, as far as they are not those of its
// core, and chooses the default level.
func (d *describer) takeCensus(whole *engine.Graph) error {
	c := &census{describer: d, first: []int{0}}
	for level, l := range d.draft.Levels {
		c.first = append(c.first, c.first[level]+l.Numbers)
	}
	defer d.rows.EndPasses()
	pass, err := engine.NewRowPass(d.rows, whole, c)
	if err != nil {
		return err
	}
	defer pass.Close()
	sums, err := pass.Run()
	if err != nil {
		return err
	}
	for level, l := range d.draft.Levels {
		for k := range l.Communities {
			from, to := sums[perGroup*(c.first[level]+k):], &l.Communities[k]
			to.Volume, to.Inside, to.Links = float32(from.At(cellVolume)), float32(from.At(cellInside)), int64(from.At(cellEnds))
		}
	}
	d.draft.Levels[d.defaultLevel(sums.At(len(sums)-1)/whole.Volume)].Default = true
	return nil
}
