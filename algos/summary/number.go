package summary

// This file counts the members of every level, and gives the communities their final numbers.

import (
	"slices"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/flat"
)

// A count is what the rows say about one group.
type count struct {
	size, primary uint32
	mass          mass
}

// number makes the levels of the draft, and gives the rows and the paths their final numbers.
func (d *describer) number() (err error) {
	if err := d.tracePaths(); err != nil {
		return err
	}
	counts, err := d.countMembers()
	if err != nil {
		return err
	}
	numbers := make([][]uint32, len(d.tiers))
	for level := range d.tiers {
		if numbers[level], err = d.numberLevel(level, counts); err != nil {
			return err
		}
		defer engine.FreeTable(d.Engine, numbers[level])
		defer engine.FreeTable(d.Engine, counts[level])
	}
	d.setRates(counts, numbers)
	if err := d.renumber(numbers); err != nil {
		return err
	}
	return d.setCells(counts[0], numbers[0])
}

// tracePaths sets the lineage of each community. An empty one gets group 0 on every level.
func (d *describer) tracePaths() (err error) {
	if d.lineages, err = engine.NewTable[membership.Lineage](d.Engine, d.k, summaryMemory); err != nil {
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

// paths returns the number of places that a row's path may have.
func (d *describer) paths() int { return len(d.lineages) + len(d.strays) }

// pathOf returns a node's path, from the place that its row gives.
func (d *describer) pathOf(place uint32) *membership.Lineage {
	if int(place) < len(d.lineages) {
		return &d.lineages[place]
	}
	return &d.strays[int(place)-len(d.lineages)]
}

// memberships appends lineages that together have every group that a node is a member of. The first is its path.
func (d *describer) memberships(to []*membership.Lineage, r *row) []*membership.Lineage {
	to = append(to, d.pathOf(r.path))
	for slot, e := range r.used() {
		if r.isMember(slot) && e.Community != r.path {
			to = append(to, &d.lineages[e.Community])
		}
	}
	return to
}

// agreement has a bit for each level on which two lineages name the same group. The bits beyond the levels are set.
func agreement(a, b *membership.Lineage) (levels uint) {
	for level := range a {
		levels |= uint(flat.Count(a[level] == b[level])) << level
	}
	return levels
}

// novelty has a bit for each level on which the last of some lineages names a group that none of the others does.
func (d *describer) novelty(lineages []*membership.Lineage) uint {
	levels := uint(1)<<len(d.tiers) - 1
	last := len(lineages) - 1
	for _, other := range lineages[:last] {
		levels &^= agreement(lineages[last], other)
	}
	return levels
}

// countMembers finds each node's path, and counts the groups of every level.
func (d *describer) countMembers() (counts [][]count, err error) {
	counts = make([][]count, len(d.tiers))
	for level, t := range d.tiers {
		if counts[level], err = engine.NewTable[count](d.Engine, t.count, summaryMemory); err != nil {
			return nil, err
		}
	}
	var room [membership.Slots + 1]*membership.Lineage
	err = d.rows.Update(func(node uint32, r *row) error {
		if r.length == 0 {
			return nil
		}
		if err := d.findPath(r); err != nil {
			return err
		}
		for _, e := range r.used() {
			counts[0][e.Community].mass.add(d.massOf(node, r.in*e.Weight))
		}
		lineages := d.memberships(room[:0], r)
		for i, lineage := range lineages {
			for level := range levelsOf(d.novelty(lineages[:i+1])) {
				c := &counts[level][lineage[level]]
				c.size++
				c.primary += uint32(flat.Count(i == 0))
			}
		}
		return nil
	})
	for k, c := range counts[0] {
		for level := 1; level < len(counts); level++ {
			counts[level][d.lineages[k][level]].mass.add(c.mass)
		}
	}
	return counts, err
}

// findPath sets the place of a node's path, and keeps the path if it strays from the lineage of its first community.
func (d *describer) findPath(r *row) error {
	r.path = r.entries[0].Community
	if r.length == 1 || len(d.tiers) == 1 || r.entries[0].Weight >= membership.Majority {
		return nil
	}
	var stored membership.Row
	var of membership.Lineages
	r.store(&stored)
	for slot, e := range r.used() {
		of[slot] = d.lineages[e.Community]
	}
	path := stored.Path(&of, len(d.tiers))
	if path == of[0] {
		return nil
	}
	if len(d.strays) == cap(d.strays) {
		more, err := engine.NewTable[membership.Lineage](d.Engine, 2*len(d.strays)+1, summaryMemory)
		if err != nil {
			return err
		}
		more = more[:copy(more, d.strays)]
		engine.FreeTable(d.Engine, d.strays)
		d.strays = more
	}
	r.path = uint32(d.paths())
	d.strays = append(d.strays, path)
	return nil
}

// numberLevel adds a level to the draft, and returns the number of each of its groups that has members, or None.
// They are numbered from the largest down, with any remainder last. A warm start keeps every earlier number in its
// place, with members or without.
func (d *describer) numberLevel(level int, counts [][]count) ([]uint32, error) {
	t := &d.tiers[level]
	numbers, taken, err := d.inheritNumbers(level, counts[0])
	if err != nil {
		return nil, err
	}
	keys, err := engine.NewTable[uint64](d.Engine, 2*t.count, summaryMemory)
	if err != nil {
		return nil, err
	}
	defer engine.FreeTable(d.Engine, keys)
	bySize := keys[:0]
	for group, c := range counts[level] {
		switch {
		case c.size == 0:
			numbers[group] = multilevel.None
		case numbers[group] != multilevel.None:
		case t.remainder != nil && uint32(group) == *t.remainder:
			bySize = append(bySize, uint64(^uint32(0))<<32|uint64(group))
		default:
			bySize = append(bySize, uint64(^c.size)<<32|uint64(group))
		}
	}
	extsort.Radix(bySize, keys[t.count:], 1)
	for i, key := range bySize {
		numbers[uint32(key)] = uint32(taken + i)
	}
	l := membership.DraftLevel{Level: membership.Level{Level: level, Numbers: taken + len(bySize), Resolution: t.resolution, Price: t.price}}
	l.Default = t.isDefault || level == 0 && !slices.ContainsFunc(d.tiers, func(t tier) bool { return t.isDefault })
	if l.Communities, err = engine.NewTable[membership.Summary](d.Engine, l.Numbers, summaryMemory); err != nil {
		return nil, err
	}
	for group, c := range counts[level] {
		if c.size == 0 {
			continue
		}
		l.Communities[numbers[group]] = membership.Summary{Size: c.size, Primary: c.primary, Drift: d.Changes.Drift(level, numbers[group])}
		l.Memberships += int64(c.size)
		if t.remainder != nil && uint32(group) == *t.remainder {
			l.Remainder = new(int(numbers[group]))
			continue
		}
		l.K++
		l.Largest = max(l.Largest, int(c.size))
	}
	d.draft.Levels = append(d.draft.Levels, l)
	return numbers, nil
}

// inheritNumbers returns the earlier number of each group of a level, or None, and the count of earlier numbers.
func (d *describer) inheritNumbers(level int, finest []count) (numbers []uint32, taken int, err error) {
	if numbers, err = engine.NewTable[uint32](d.Engine, d.tiers[level].count, summaryMemory); err != nil {
		return nil, 0, err
	}
	for group := range numbers {
		numbers[group] = multilevel.None
	}
	if d.Earlier == nil || level >= d.Earlier.Fit.Levels {
		return numbers, 0, nil
	}
	earlier, err := d.earlierLineages()
	if err != nil {
		return nil, 0, err
	}
	defer engine.FreeTable(d.Engine, earlier)
	taken = d.Earlier.Fit.Hierarchy[level].Numbers
	heirs, err := multilevel.Heirs(d.Engine, len(numbers), taken, func(yield func(multilevel.Descent) bool) {
		for k, was := range earlier {
			if size := finest[k].size; size > 0 && !yield(multilevel.Descent{Group: d.lineages[k][level], Earlier: was[level], Nodes: size}) {
				return
			}
		}
	})
	if err != nil {
		return nil, 0, err
	}
	defer heirs.Close()
	for group, number := range heirs.All() {
		numbers[group] = number
	}
	return numbers, taken, nil
}

// renumber gives the lineages, the paths and the rows their final numbers, and the communities their parents.
// A share in a community without members goes to the node's other communities.
func (d *describer) renumber(numbers [][]uint32) error {
	final := func(l membership.Lineage) (renumbered membership.Lineage) {
		for level := range numbers {
			renumbered[level] = numbers[level][l[level]]
		}
		return renumbered
	}
	lineages, err := engine.NewTable[membership.Lineage](d.Engine, d.draft.Levels[0].Numbers, summaryMemory)
	if err != nil {
		return err
	}
	for k, number := range numbers[0] {
		if number == multilevel.None {
			continue
		}
		lineages[number] = final(d.lineages[k])
		for level := 1; level < len(numbers); level++ {
			d.draft.Levels[level-1].Communities[lineages[number][level-1]].Parent = lineages[number][level]
		}
	}
	for i, path := range d.strays {
		d.strays[i] = final(path)
	}
	engine.FreeTable(d.Engine, d.lineages)
	d.lineages = lineages
	d.draft.Lineages = lineages
	return d.rows.Update(func(_ uint32, r *row) error {
		if r.length == 0 {
			return nil
		}
		if int(r.path) < d.k {
			r.path = numbers[0][r.path]
		} else {
			r.path += uint32(len(lineages) - d.k)
		}
		r.rename(func(_ int, k uint32) (uint32, bool) { return numbers[0][k], numbers[0][k] != multilevel.None })
		d.draft.Entries += int64(r.length)
		return nil
	})
}
