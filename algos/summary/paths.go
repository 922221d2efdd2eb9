package summary

// This file gives each node its path: its strongest community on every level. For most that is the lineage of their
// first community. The others are strays (strays.go).

import (
	"math/bits"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/flat"
)

// tracePaths sets the lineage of each community. An empty one gets group 0 on every level.
func (d *describer) tracePaths() (err error) {
	d.lineages, err = engine.NewTable[membership.Lineage](d.Engine, d.k, summaryMemory)
	if err != nil {
		return err
	}
	for k := range d.lineages {
		d.lineages[k][0] = uint32(k)
	}
	for level, t := range d.tiers {
		for k, group := range t.groups {
			if group != multilevel.None {
				d.lineages[k][level] = group
			}
		}
		if t.inside != nil {
			engine.FreeTable(d.Engine, t.groups)
		}
	}
	return nil
}

// pathOf returns a node's path, from the place that its label gives.
func (d *describer) pathOf(place uint32) *membership.Lineage {
	if int(place) < len(d.lineages) {
		return &d.lineages[place]
	}
	return &d.strays[int(place)-len(d.lineages)]
}

// memberships appends lineages that together have every group that a node is a member of. The first is its path.
func (d *describer) memberships(to []*membership.Lineage, place uint32, entries []membership.Entry, cover uint) []*membership.Lineage {
	to = append(to, d.pathOf(place))
	for slot, e := range entries {
		if cover>>slot&1 != 0 && e.Community != place {
			to = append(to, &d.lineages[e.Community])
		}
	}
	return to
}

// agreement has a bit for each level on which two lineages name the same group, among some levels.
func agreement(a, b *membership.Lineage, among uint) (levels uint) {
	for level := range a {
		levels |= uint(flat.Count(a[level] == b[level])) << level
	}
	return levels & among
}

// kinship is agreement for the lineages of communities, which agree on all levels above the one where they meet.
func kinship(a, b *membership.Lineage, among uint) uint {
	if top := uint(bits.Len(among)-1) % membership.MostLevels; a[top] != b[top] {
		return 0
	}
	return agreement(a, b, among)
}

// novelty has a bit for each level on which the last of some lineages names a group that none of the others does.
func (d *describer) novelty(lineages []*membership.Lineage) uint {
	levels := uint(1)<<len(d.tiers) - 1
	last := len(lineages) - 1
	for _, other := range lineages[:last] {
		levels &^= agreement(lineages[last], other, levels)
	}
	return levels
}
