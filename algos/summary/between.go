package summary

// This file counts the links between the communities of every level.

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/multilevel"
)

// countBetween contracts the nodes that have one path, and then that small graph once for each level.
// Nodes without a community get a path and a group beyond the others, whose links are not kept.
func (d *describer) countBetween(whole *engine.Graph) error {
	paths := len(d.lineages) + len(d.strays)
	places, err := engine.NewArray[uint32](d.Engine, int(whole.Nodes), summaryMemory)
	if err != nil {
		return err
	}
	err = d.rows.Each(func(node uint32, r *row) error {
		places.Set(node, r.path)
		if r.length == 0 {
			places.Set(node, uint32(paths))
		}
		return nil
	})
	if err != nil {
		return err
	}
	byPath, err := d.Engine.Contract(whole, engine.Contraction{Labels: places, Count: paths + 1, Counting: true})
	places.Close()
	if err != nil {
		return err
	}
	defer byPath.Close()
	for level := 0; err == nil && level < len(d.draft.Levels); level++ {
		err = d.countLevel(byPath, level)
	}
	return err
}

func (d *describer) countLevel(byPath *engine.Graph, level int) error {
	communities := d.draft.Levels[level].Communities
	none := uint32(len(communities))
	labels, err := multilevel.NewLabels(d.Engine, byPath.Nodes, func(place uint32) (uint32, error) {
		if place == byPath.Nodes-1 {
			return none, nil
		}
		return d.pathOf(place)[level], nil
	})
	if err != nil {
		return err
	}
	defer labels.Close()
	return d.Engine.SumArcs(byPath, engine.Contraction{Labels: labels, Count: len(communities) + 1}, func(from, to uint32, links float64) error {
		if from == none || to == none {
			return nil
		}
		return d.draft.Between.Add(&communities[from], to, int64(links))
	})
}
