package summary

// This file gives the communities their final numbers: from the largest down, with any remainder last.
// A warm start keeps every earlier number in its place, with members or without.

import (
	"slices"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/extsort"
)

// numberFinest numbers level 0, in the labels and the rows. A share in a community without members goes to the node's
// other communities.
func (d *describer) numberFinest() error {
	sizes, err := d.finestSizes()
	if err != nil {
		return err
	}
	defer engine.FreeTable(d.Engine, sizes)
	numbers, kept, err := d.newNumbers(0, d.k)
	if err != nil {
		return err
	}
	defer engine.FreeTable(d.Engine, numbers)
	for k := range kept {
		numbers[k] = uint32(k)
	}
	d.k, err = d.numberBySize(numbers, kept, func(k int) uint32 { return sizes[k] }, nil)
	if err != nil {
		return err
	}
	origins := slices.Repeat([]uint32{multilevel.None}, d.k)
	for k, number := range numbers {
		if number != multilevel.None {
			origins[number] = d.origins[k]
		}
	}
	d.origins = origins
	d.tiers = []tier{{count: d.k}}
	return d.renameFinest(numbers)
}

func (d *describer) renameFinest(numbers []uint32) error {
	d.labels.Update(func(_, k uint32) uint32 {
		if k == multilevel.None {
			return k
		}
		return numbers[k]
	})
	return d.rows.Rewrite(d.Engine.Nodes(d.Links.Nodes()), engine.Needs{}, func(engine.Sums) func(*engine.Span, []row) {
		return func(_ *engine.Span, rows []row) {
			for i := range rows {
				if rows[i].length > 0 {
					rows[i].rename(func(_ int, k uint32) (uint32, bool) { return numbers[k], numbers[k] != multilevel.None })
				}
			}
		}
	}, nil)
}

// newNumbers returns None for each of a level's groups, and the count of the earlier fit's numbers on that level.
func (d *describer) newNumbers(level, groups int) (numbers []uint32, taken int, err error) {
	numbers, err = engine.NewTable[uint32](d.Engine, groups, summaryMemory)
	for group := range numbers {
		numbers[group] = multilevel.None
	}
	if d.Earlier != nil && level < d.Earlier.Fit.Levels {
		taken = d.Earlier.Fit.Hierarchy[level].Numbers
	}
	return numbers, taken, err
}

// numberBySize gives a number from taken on to each group that has members and no number, and None to the empty ones.
// It returns the count of all numbers.
func (d *describer) numberBySize(numbers []uint32, taken int, sizeOf func(group int) uint32, remainder *uint32) (int, error) {
	keys, err := engine.NewTable[uint64](d.Engine, 2*len(numbers), summaryMemory)
	if err != nil {
		return 0, err
	}
	defer engine.FreeTable(d.Engine, keys)
	bySize := keys[:0]
	for group := range numbers {
		switch size := sizeOf(group); {
		case size == 0:
			numbers[group] = multilevel.None
		case numbers[group] != multilevel.None:
		case remainder != nil && uint32(group) == *remainder:
			bySize = append(bySize, uint64(^uint32(0))<<32|uint64(group))
		default:
			bySize = append(bySize, uint64(^size)<<32|uint64(group))
		}
	}
	extsort.Radix(bySize, keys[len(numbers):], 1)
	for i, key := range bySize {
		numbers[uint32(key)] = uint32(taken + i)
	}
	return taken + len(bySize), nil
}

// numberLevels makes the levels of the draft, and numbers those above 0.
func (d *describer) numberLevels() error {
	if err := d.tracePaths(); err != nil {
		return err
	}
	if err := d.findStrays(); err != nil {
		return err
	}
	counts, err := d.countMembers()
	if err != nil {
		return err
	}
	numbers := make([][]uint32, len(d.tiers))
	for level := range d.tiers {
		numbers[level], err = d.addLevel(level, counts)
		if err != nil {
			return err
		}
		defer engine.FreeTable(d.Engine, numbers[level])
		defer engine.FreeTable(d.Engine, counts[level])
	}
	d.setRates(counts, numbers)
	d.renumberPaths(numbers)
	return d.setCells(counts[0])
}

// addLevel adds a level to the draft, and returns the number of each of its groups that has members, or None.
func (d *describer) addLevel(level int, counts [][]count) ([]uint32, error) {
	t := &d.tiers[level]
	numbers, taken, err := d.inheritNumbers(level, counts[0])
	if err != nil {
		return nil, err
	}
	l := membership.DraftLevel{Level: membership.Level{Level: level, Resolution: t.resolution, Price: t.price}}
	l.Numbers, err = d.numberBySize(numbers, taken, func(group int) uint32 { return counts[level][group].size }, t.remainder)
	if err != nil {
		return nil, err
	}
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

// inheritNumbers returns the number that each group of a level has already, or None, and the count of those that are taken.
func (d *describer) inheritNumbers(level int, finest []count) (numbers []uint32, taken int, err error) {
	numbers, taken, err = d.newNumbers(level, d.tiers[level].count)
	if level == 0 {
		for k := range numbers {
			numbers[k] = uint32(k)
		}
		return numbers, d.k, err
	}
	if err != nil || taken == 0 {
		return numbers, 0, err
	}
	earlier, err := d.earlierLineages()
	if err != nil {
		return nil, 0, err
	}
	defer engine.FreeTable(d.Engine, earlier)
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

// renumberPaths gives the lineages and the strays their final numbers, and the communities their parents.
func (d *describer) renumberPaths(numbers [][]uint32) {
	renumber := func(l *membership.Lineage) {
		for level := range numbers {
			l[level] = numbers[level][l[level]]
		}
	}
	for k := range d.lineages {
		if numbers[0][k] == multilevel.None {
			continue
		}
		lineage := &d.lineages[k]
		renumber(lineage)
		for level := 1; level < len(numbers); level++ {
			d.draft.Levels[level-1].Communities[lineage[level-1]].Parent = lineage[level]
		}
	}
	for i := range d.strays {
		renumber(&d.strays[i])
	}
	d.draft.Lineages = d.lineages
}
