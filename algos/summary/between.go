package summary

// This file counts the links between the communities of every level.

import (
	"github.com/kithdb/kithdb/algos/engine"
)

// countBetween stores the counts, and takes those links out of what the census has put inside.
func (d *describer) countBetween(whole *engine.Graph, balances [][]balance) error {
	weighted := d.Links.Graph.Weighted
	err := d.eachBetween(whole, true, func(level int, from, to uint32, links float64) error {
		communities := d.draft.Levels[level].Communities
		communities[from].Links -= int64(links)
		if !weighted {
			balances[level][from].leave(links)
		}
		if int(to) == len(communities) {
			return nil
		}
		return d.draft.Between.Add(&communities[from], to, int64(links))
	})
	if err != nil || !weighted {
		return err
	}
	return d.eachBetween(whole, false, func(level int, from, _ uint32, weight float64) error {
		balances[level][from].leave(weight)
		return nil
	})
}

// eachBetween passes the number or the weight of the links from each group to each other of its level. It contracts the
// nodes that have one path, and then that small graph once for each level. Nodes without a community are in a group
// beyond the others, which links lead to but not from.
func (d *describer) eachBetween(whole *engine.Graph, counting bool, each func(level int, from, to uint32, weight float64) error) error {
	byPath, err := d.contractPaths(whole, counting)
	if err != nil {
		return err
	}
	defer byPath.Close()
	labels, err := engine.NewArray[uint32](d.Engine, int(byPath.Nodes), summaryMemory)
	if err != nil {
		return err
	}
	defer labels.Close()
	for level := 0; err == nil && level < len(d.draft.Levels); level++ {
		none := uint32(d.draft.Levels[level].Numbers)
		labels.Update(func(place, _ uint32) uint32 {
			if int(place) == d.paths() {
				return none
			}
			return d.pathOf(place)[level]
		})
		err = d.Engine.SumArcs(byPath, engine.Contraction{Labels: labels, Count: int(none) + 1}, func(from, to uint32, weight float64) error {
			if from == none {
				return nil
			}
			return each(level, from, to, weight)
		})
	}
	return err
}

func (d *describer) contractPaths(whole *engine.Graph, counting bool) (*engine.Graph, error) {
	places, err := engine.NewArray[uint32](d.Engine, int(whole.Nodes), summaryMemory)
	if err != nil {
		return nil, err
	}
	defer places.Close()
	err = d.rows.Each(func(node uint32, r *row) error {
		places.Set(node, r.path)
		if r.length == 0 {
			places.Set(node, uint32(d.paths()))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return d.Engine.Contract(whole, engine.Contraction{Labels: places, Count: d.paths() + 1, Counting: counting})
}
