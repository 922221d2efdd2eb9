package summary

// This file counts the link ends of the communities of every level, in one pass. It takes all of a node's ends to lie
// inside the groups of its path, and between.go then takes out those that leave. Only a node with further memberships
// has to look at its neighbours.

import (
	"iter"
	"math/bits"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/index/membership"
)

// levelsOf passes the levels whose bits are set.
func levelsOf(set uint) iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; set != 0 && yield(bits.TrailingZeros(set)); set &= set - 1 {
		}
	}
}

// A balance has the weights of a group's link ends. Its core is the nodes whose strongest it is.
type balance struct {
	volume, inside         float64 // of its members, and of the links between them
	coreVolume, coreInside float64
}

// leave takes out link ends that lead from the core to another's.
func (b *balance) leave(weight float64) {
	b.inside -= weight
	b.coreInside -= weight
}

// The cells of a path, for the nodes that have it, and of a group, for its further members.
const (
	cellVolume = iota
	cellEnds   // inside
	cellInside // the weight of those
	cells
)

func censusNeeds(paths, groups int) engine.Needs {
	return engine.Needs{Cells: 1 + cells*(paths+groups)}
}

// A census is the kernel of the pass. It also gives each row its degree. The first cell has the weight of all ends.
type census struct {
	*describer
	first []int // the place of each level's group 0, after the paths; and then the number of all
}

func (c *census) Needs() engine.Needs {
	return censusNeeds(c.paths(), c.first[len(c.first)-1]-c.paths())
}
func (*census) Anonymous() {}

func (c *census) Worker(int) engine.Update[row] {
	var own [membership.Slots + 1]*membership.Lineage
	return func(n *engine.Node[row], next *row, sums engine.Sums) bool {
		if len(n.To) == 0 {
			return false
		}
		next.degree = uint32(len(n.To))
		volume := n.Degree()
		sums.AddTimes(0, volume, n.Copies)
		if n.Row.length == 0 { // all its links were held out
			return true
		}
		add := func(place int, ends, inside float64) {
			to := sums[1+cells*place:]
			to.AddTimes(cellVolume, volume, n.Copies)
			to.AddTimes(cellEnds, ends, n.Copies)
			to.AddTimes(cellInside, inside, n.Copies)
		}
		add(int(n.Row.path), float64(len(n.To)), volume)
		lineages := c.memberships(own[:0], n.Row)
		for i := 1; i < len(lineages); i++ {
			levels := c.novelty(lineages[:i+1])
			ends, inside := c.meet(n, lineages[i], levels)
			for level := range levelsOf(levels) {
				add(c.first[level]+int(lineages[i][level]), ends[level], inside[level])
			}
		}
		return true
	}
}

// meet returns, for some levels of a further lineage, the link ends that the node adds to that group, and their weight.
// A link to the core adds both its ends. Another further member adds its own.
func (c *census) meet(n *engine.Node[row], lineage *membership.Lineage, levels uint) (ends, inside [membership.MostLevels]float64) {
	var room [membership.Slots + 1]*membership.Lineage
	for i, summary := range n.Summaries {
		var core, member uint
		switch {
		case summary < engine.Mixed:
			core = agreement(lineage, &c.lineages[summary]) & levels
			member = core
		case n.Rows[n.To[i]].length > 0:
			others := c.memberships(room[:0], &n.Rows[n.To[i]])
			core = agreement(lineage, others[0]) & levels
			member = core
			for _, other := range others[1:] {
				member |= agreement(lineage, other) & levels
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

// takeCensus returns the balance of every group and the weight of all link ends. It leaves the number of a group's
// ends inside in its Links.
func (d *describer) takeCensus(whole *engine.Graph) (balances [][]balance, total float64, err error) {
	c := &census{describer: d, first: []int{d.paths()}}
	for level, l := range d.draft.Levels {
		c.first = append(c.first, c.first[level]+l.Numbers)
		table, err := engine.NewTable[balance](d.Engine, l.Numbers, summaryMemory)
		if err != nil {
			return nil, 0, err
		}
		balances = append(balances, table)
	}
	err = runPass(d.rows, whole, c, func(sums engine.Sums) {
		total = sums.At(0)
		for level := range balances {
			c.read(sums[1:], level, balances[level])
		}
	})
	return balances, total, err
}

func (c *census) read(sums engine.Sums, level int, balances []balance) {
	communities := c.draft.Levels[level].Communities
	for k := range balances {
		from := sums[cells*(c.first[level]+k):]
		balances[k] = balance{volume: from.At(cellVolume), inside: from.At(cellInside)}
		communities[k].Links = int64(from.At(cellEnds))
	}
	for place := range c.paths() {
		from := sums[cells*place:]
		k := c.pathOf(uint32(place))[level]
		volume := from.At(cellVolume)
		b := &balances[k]
		*b = balance{b.volume + volume, b.inside + volume, b.coreVolume + volume, b.coreInside + volume}
		communities[k].Links += int64(from.At(cellEnds))
	}
}

// countLinks sets each community's links and totals, and each level's modularity, on the whole graph.
func (d *describer) countLinks(whole *engine.Graph) error {
	balances, total, err := d.takeCensus(whole)
	if err != nil {
		return err
	}
	if err := d.countBetween(whole, balances); err != nil {
		return err
	}
	state := &d.draft.State
	state.Volume = total
	for level := range balances {
		l := &d.draft.Levels[level]
		var inside, squares float64
		for k, b := range balances[level] {
			c := &l.Communities[k]
			c.Links /= 2
			c.Volume, c.Inside, c.CoreVolume = float32(b.volume), float32(b.inside), float32(b.coreVolume)
			inside += b.coreInside
			squares += b.coreVolume * b.coreVolume
		}
		state.Inside = append(state.Inside, inside)
		state.Squares = append(state.Squares, squares)
		l.Modularity = new(state.Modularity(level))
		engine.FreeTable(d.Engine, balances[level])
	}
	return nil
}
