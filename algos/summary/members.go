package summary

// This file counts the members of every level.

import (
	"math/bits"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/flat"
)

// A count is what the rows say about one group.
type count struct {
	size, primary uint32
	mass          mass
}

// The cells of a community of level 0. After those of all, each group of every level has one for the other nodes.
const (
	cellPure = iota // the nodes that are members of its lineage alone
	cellMass
	cellLeftMass
	perCommunity
)

// A cell of members has their number above that of the primary ones.
const perMember = 1 << 32

func countNeeds(communities, groups int) engine.Needs {
	needs := rowNeeds
	needs.Cells = perCommunity*communities + groups + 1
	return needs
}

// countMembers counts the groups of every level.
func (d *describer) countMembers() (counts [][]count, err error) {
	counts = make([][]count, len(d.tiers))
	first := []int{perCommunity * d.k} // the cell of each level's group 0
	for level, t := range d.tiers {
		first = append(first, first[level]+t.count)
		counts[level], err = engine.NewTable[count](d.Engine, t.count, summaryMemory)
		if err != nil {
			return nil, err
		}
	}
	entries := first[len(d.tiers)]
	return counts, d.Engine.Tally(d.Engine.Nodes(d.Links.Nodes()), countNeeds(d.k, entries-first[0]), func(sums engine.Sums) func(*engine.Span) {
		reader := d.newRowReader()
		count := func(node, place uint32, r *membership.Row) {
			sums[entries] += int64(r.Len)
			d.countNode(sums, first, node, place, r)
		}
		return func(s *engine.Span) { reader.each(s, count) }
	}, func(sums engine.Sums) {
		d.draft.Entries = sums[entries]
		for level := range counts {
			for group := range counts[level] {
				members := uint64(sums[first[level]+group])
				counts[level][group] = count{size: uint32(members / perMember), primary: uint32(members % perMember)}
			}
			for k := range d.lineages {
				c, from := &counts[level][d.lineages[k][level]], sums[perCommunity*k:]
				c.size += uint32(from[cellPure])
				c.primary += uint32(from[cellPure])
				c.mass.add(mass{from.At(cellMass), from.At(cellLeftMass)})
			}
		}
	})
}

func (d *describer) countNode(sums engine.Sums, first []int, node, place uint32, r *membership.Row) {
	for _, e := range r.Entries() {
		m, to := d.massOf(node, r.In*e.Weight), sums[perCommunity*int(e.Community):]
		to.Add(cellMass, m.all)
		to.Add(cellLeftMass, m.left)
	}
	if r.Len == 0 {
		return
	}
	if r.Cover == 1 && place == r.Slots[0].Community {
		sums[perCommunity*int(place)+cellPure]++
		return
	}
	var room [membership.Slots + 1]*membership.Lineage
	lineages := d.memberships(room[:0], place, r.Entries(), uint(r.Cover))
	for i, lineage := range lineages {
		for level := range levelsOf(d.novelty(lineages[:i+1])) {
			sums[first[level]+int(lineage[level])] += perMember + int64(flat.Count(i == 0))
		}
	}
}

// finestSizes returns the members of each community of level 0, in a table that the caller frees.
func (d *describer) finestSizes() ([]uint32, error) {
	sizes, err := engine.NewTable[uint32](d.Engine, d.k, summaryMemory)
	if err != nil {
		return nil, err
	}
	needs := rowNeeds
	needs.Cells = d.k
	return sizes, d.Engine.Tally(d.Engine.Nodes(d.Links.Nodes()), needs, func(sums engine.Sums) func(*engine.Span) {
		reader := d.rows.Reader()
		return func(s *engine.Span) {
			rows := reader.Of(s)
			for i := range rows {
				if k := d.labels.At(s.First + uint32(i)); k != multilevel.None {
					sums[k]++
				}
				for further := uint(rows[i].cover) &^ 1; further != 0; further &= further - 1 {
					sums[rows[i].entries[bits.TrailingZeros(further)].Community]++
				}
			}
		}
	}, func(sums engine.Sums) {
		for k, size := range sums {
			sizes[k] = uint32(size)
		}
	})
}
