package multilevel

import (
	"iter"

	"github.com/kithdb/kithdb/algos/engine"
)

// A Descent says that so many nodes of a new group were in an earlier one, which is None for new nodes.
type Descent struct {
	Group, Earlier uint32
	Nodes          uint32
}

// ancestorsOf returns for each of so many groups the earlier one that most of its nodes were in, or None if all are new.
// If none has a majority, it is one of them (Boyer and Moore 1991).
func ancestorsOf(e *engine.Engine, groups int, descents iter.Seq[Descent]) (Labels, error) {
	ancestors, err := NewLabels(e, uint32(groups), func(uint32) (uint32, error) { return None, nil })
	if err != nil {
		return ancestors, err
	}
	leads, err := engine.NewTable[int64](e, groups, labelMemory)
	if err != nil {
		return ancestors, err
	}
	defer engine.FreeTable(e, leads)
	for d := range descents {
		switch nodes := int64(d.Nodes); {
		case d.Earlier == None:
		case d.Earlier == ancestors.At(d.Group):
			leads[d.Group] += nodes
		case leads[d.Group] >= nodes:
			leads[d.Group] -= nodes
		default:
			ancestors.Set(d.Group, d.Earlier)
			leads[d.Group] = nodes - leads[d.Group]
		}
	}
	return ancestors, nil
}

// Heirs returns for each of so many groups the earlier number that it takes over, or None. Where several have one
// ancestor, its number goes to the one that has most of its nodes. Descents is read twice.
func Heirs(e *engine.Engine, groups, earlier int, descents iter.Seq[Descent]) (Labels, error) {
	numbers, err := ancestorsOf(e, groups, descents)
	if err != nil {
		return numbers, err
	}
	counts, err := engine.NewTable[uint32](e, groups+earlier, labelMemory)
	if err != nil {
		return numbers, err
	}
	defer engine.FreeTable(e, counts)
	kept, most := counts[:groups], counts[groups:]
	for d := range descents {
		if d.Earlier != None && d.Earlier == numbers.At(d.Group) {
			kept[d.Group] += d.Nodes
			most[d.Earlier] = max(most[d.Earlier], kept[d.Group])
		}
	}
	for group, number := range numbers.All() {
		switch {
		case number == None:
		case kept[group] < most[number]:
			numbers.Set(group, None)
		default:
			most[number]++ // so that a later group of the same size has fewer
		}
	}
	return numbers, nil
}

// Renumber gives the groups of p the earlier numbers that they are heirs to, and the others new ones from earlier up.
// Was has each node's earlier label.
func Renumber(e *engine.Engine, p *Partition, was Labels, earlier int) error {
	numbers, err := Heirs(e, p.K, earlier, func(yield func(Descent) bool) {
		for node, label := range p.Labels.All() {
			if label != None && !yield(Descent{label, was.At(node), 1}) {
				return
			}
		}
	})
	if err != nil {
		return err
	}
	defer numbers.Close()
	p.K = earlier
	for group, number := range numbers.All() {
		if number == None {
			numbers.Set(group, uint32(p.K))
			p.K++
		}
	}
	lift(p.Labels, numbers)
	return nil
}
