package summary

// This file counts the members of every level, and gives the communities their final numbers.

import (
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

// number makes the levels of the draft, and gives the rows and the paths their final numbers. It returns that of each
// community of level 0, or None, in a table that the caller frees.
func (d *describer) number() ([]uint32, error) {
	if err := d.tracePaths(); err != nil {
		return nil, err
	}
	if err := d.findStrays(); err != nil {
		return nil, err
	}
	counts, err := d.countMembers()
	if err != nil {
		return nil, err
	}
	numbers := make([][]uint32, len(d.tiers))
	for level := range d.tiers {
		numbers[level], err = d.numberLevel(level, counts)
		if err != nil {
			return nil, err
		}
		if level > 0 {
			defer engine.FreeTable(d.Engine, numbers[level])
		}
		defer engine.FreeTable(d.Engine, counts[level])
	}
	d.setRates(counts, numbers)
	if err := d.renumber(numbers); err != nil {
		return nil, err
	}
	return numbers[0], d.setCells(counts[0], numbers[0])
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
	l.Communities, err = engine.NewTable[membership.Summary](d.Engine, l.Numbers, summaryMemory)
	if err != nil {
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
	numbers, err = engine.NewTable[uint32](d.Engine, d.tiers[level].count, summaryMemory)
	if err != nil {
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
	d.labels.Update(func(_, place uint32) uint32 {
		switch {
		case place == multilevel.None:
			return place
		case int(place) < d.k:
			return numbers[0][place]
		}
		return place + uint32(len(lineages)-d.k)
	})
	return d.rows.Rewrite(d.Engine.Nodes(d.Links.Nodes()), engine.Needs{}, func(engine.Sums) func(*engine.Span, []row) {
		return func(_ *engine.Span, rows []row) {
			for i := range rows {
				if rows[i].length > 0 {
					rows[i].rename(func(_ int, k uint32) (uint32, bool) { return numbers[0][k], numbers[0][k] != multilevel.None })
				}
			}
		}
	}, nil)
}
