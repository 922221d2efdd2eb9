package summary

// This file makes the levels above a model's communities.

import (
	"slices"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/index/membership"
)

// This does not compile if the optimiser may make more levels than a fit can store.
const _ = uint(membership.MostLevels - multilevel.MostLevels)

// A tier is a level before its groups are numbered.
type tier struct {
	count      int
	groups     []uint32  // of each community, or None for an empty one; nil on level 0
	inside     []float64 // the link ends inside each group, by the strongest communities; nil for blocks
	resolution float64
	price      float64
	remainder  *uint32
}

// nestBlocks takes the levels from a block model's merges, or from the fit whose blocks it has kept.
func (d *describer) nestBlocks() error {
	if err := d.numberFinest(); err != nil {
		return err
	}
	merges := d.result.Merges
	if d.result.SameBlocks && d.Earlier.Fit.Levels > 1 {
		lineages, err := d.earlierLineages()
		if err != nil {
			return err
		}
		defer engine.FreeTable(d.Engine, lineages)
		merges = make([][]uint32, d.Earlier.Fit.Levels-1)
		for _, lineage := range lineages {
			for level := range merges {
				merges[level] = append(merges[level], lineage[level+1])
			}
		}
	}
	for _, byOrigin := range merges {
		groups := slices.Clone(d.origins)
		for k, origin := range d.origins {
			if origin != multilevel.None {
				groups[k] = byOrigin[origin]
			}
		}
		d.tiers = append(d.tiers, tier{count: d.result.K, groups: groups})
	}
	return nil
}

func (d *describer) earlierLineages() ([]membership.Lineage, error) {
	lineages, err := engine.NewTable[membership.Lineage](d.Engine, d.Earlier.K(), summaryMemory)
	for k := 0; err == nil && k < len(lineages); k++ {
		lineages[k], err = d.Earlier.Fit.Lineage(uint32(k))
	}
	return lineages, err
}

// nestCommunities connects the communities of an edge or triangle model, and nests them by modularity.
func (d *describer) nestCommunities() error {
	g, err := d.Links.Undirected()
	if err != nil {
		return err
	}
	if err := d.connect(g); err != nil {
		return err
	}
	if err := d.numberFinest(); err != nil {
		return err
	}
	o := multilevel.New(d.Engine, g)
	d.nested, err = d.contractFine(g, false, func(k uint32, m engine.Members, tag []uint32) []uint32 {
		return tagBalance(k, m, o.AppendTag(k, m, tag))
	})
	if err != nil {
		return err
	}
	h, err := o.NewHierarchy(d.nested)
	if err != nil {
		return err
	}
	defer h.Close()
	if d.Earlier != nil {
		err = d.inherit(h)
	} else {
		err = h.Build(d.K)
	}
	if err != nil {
		return err
	}
	d.tiers = nil
	for _, l := range h.Levels {
		if err := d.addTier(l); err != nil {
			return err
		}
	}
	d.volume, d.arcs = g.Volume, g.Arcs
	d.asked = h.Asked
	return nil
}

func (d *describer) addTier(l *multilevel.Level) (err error) {
	t := tier{count: l.Count(), resolution: l.Resolution(), price: l.Price(), remainder: l.Remainder()}
	if len(d.tiers) == 0 {
		t.count = d.k
	} else {
		t.groups, err = engine.NewTable[uint32](d.Engine, d.k, summaryMemory)
	}
	if err != nil {
		return err
	}
	for k := range t.groups {
		t.groups[k] = l.Label(uint32(k))
	}
	t.inside, err = engine.NewTable[float64](d.Engine, t.count, summaryMemory)
	for group := range t.inside {
		t.inside[group] = l.Inside(uint32(group))
	}
	d.tiers = append(d.tiers, t)
	d.merits = append(d.merits, l.Merit())
	return err
}

// inherit continues the levels of the earlier fit.
func (d *describer) inherit(h *multilevel.Hierarchy) error {
	lineages, err := d.earlierLineages()
	if err != nil {
		return err
	}
	defer engine.FreeTable(d.Engine, lineages)
	var earlier []multilevel.EarlierLevel
	for _, was := range d.Earlier.Fit.Hierarchy {
		earlier = append(earlier, multilevel.EarlierLevel{
			K: was.K, Numbers: was.Numbers, Resolution: was.Resolution, Price: was.Price, Remainder: was.Remainder,
			Default: was.Default, Capped: d.Earlier.IsCapped(was.Level),
			IsReopened: func(group uint32) bool { return d.Changes.IsReopened(was.Level, group) },
			Ancestor: func(k uint32) uint32 {
				if origin := d.origins[k]; int64(origin) < int64(len(lineages)) {
					return lineages[origin][was.Level]
				}
				return multilevel.None
			},
		})
	}
	d.keptDefault, err = h.Continue(earlier, d.Earlier.Fit.Asked)
	return err
}
