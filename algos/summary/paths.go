package summary

// This file gives each node its path: its strongest community on every level. For most that is the lineage of their
// first community. The others are strays.

import (
	"math/bits"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/keyed"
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

// A strayFinder is the protocol in which strays send their paths. Those with one path share a place, which a hash table
// finds.
type strayFinder struct {
	*describer
	slots []uint32 // an index into the strays plus 1, or 0; twice as many as those have room for
	full  bool
}

// findStrays gives each stray a place, as its label. If they have more paths than expected, it begins again.
func (d *describer) findStrays() error {
	for room := 1 << bits.Len(uint(d.k/2+64)); len(d.tiers) > 1; room *= 4 {
		if done, err := d.placeStrays(room); done || err != nil {
			return err
		}
	}
	return nil
}

func (d *describer) placeStrays(room int) (done bool, err error) {
	e, f := d.Engine, &strayFinder{describer: d}
	engine.FreeTable(e, d.strays)
	d.strays, err = engine.NewTable[membership.Lineage](e, room, summaryMemory)
	if err != nil {
		return false, err
	}
	d.strays = d.strays[:0]
	f.slots, err = engine.NewTable[uint32](e, 2*room, summaryMemory)
	if err != nil {
		return false, err
	}
	defer engine.FreeTable(e, f.slots)
	x, err := engine.NewExchange(e, e.Nodes(d.Links.Nodes()), f)
	if err != nil {
		return false, err
	}
	defer x.Close()
	err = x.Run()
	return !f.full, err
}

func (*strayFinder) Needs() engine.Needs { return rowNeeds }

func (f *strayFinder) Sender() func(*engine.Span, *engine.Outbox[uint32, membership.Lineage]) {
	reader := f.rows.Reader()
	var (
		node   uint32
		stored membership.Row
		of     membership.Lineages
		path   [1]membership.Lineage
	)
	return func(s *engine.Span, out *engine.Outbox[uint32, membership.Lineage]) {
		rows := reader.Of(s)
		for i := range rows {
			r := &rows[i]
			if r.length < 2 || r.entries[0].Weight >= membership.Majority {
				continue
			}
			r.store(&stored)
			for slot, e := range r.used() {
				of[slot] = f.lineages[e.Community]
			}
			path[0] = stored.Path(&of, len(f.tiers))
			if path[0] != of[0] {
				node = s.First + uint32(i)
				out.Send(&node, path[:])
			}
		}
	}
}

func (f *strayFinder) Receive(in engine.Inbox[uint32, membership.Lineage]) {
	for node, path := range in.All() {
		slot := f.find(&path[0])
		if *slot == 0 && len(f.strays) < cap(f.strays) {
			f.strays = append(f.strays, path[0])
			*slot = uint32(len(f.strays))
		}
		f.full = f.full || *slot == 0
		f.labels.Set(*node, uint32(len(f.lineages))+*slot-1)
	}
}

// find returns the slot of a path, by linear probing.
func (f *strayFinder) find(path *membership.Lineage) *uint32 {
	hash := uint64(0)
	for _, group := range path {
		hash = keyed.With(hash, uint64(group))
	}
	for ; ; hash++ {
		if slot := &f.slots[hash&uint64(len(f.slots)-1)]; *slot == 0 || f.strays[*slot-1] == *path {
			return slot
		}
	}
}
