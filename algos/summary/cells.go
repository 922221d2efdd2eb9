package summary

// This file has the block matrix of every level.

import (
	"slices"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/index/membership"
)

// setCells gives each level of a block model its matrix. A higher one adds up the links of the fitted blocks.
func (d *describer) setCells(counts []count) error {
	r := d.result
	if r.Cell == nil {
		return nil
	}
	counts = slices.Clone(counts) // the cells are asked for later
	finest := &d.draft.Levels[0]
	finest.Cell = func(from, to uint32) membership.Cell {
		if finest.Communities[from].Size == 0 || finest.Communities[to].Size == 0 {
			return membership.Cell{}
		}
		cell := r.Cell(d.origins[from], d.origins[to])
		if !r.Directed { // with directions, the model already sees that only one kind has links out
			cell.Omega *= float32(d.acrossKinds(counts[from].mass, counts[to].mass))
		}
		return cell
	}
	for level := 1; level < len(d.draft.Levels); level++ {
		l := &d.draft.Levels[level]
		links, err := engine.NewTable[float64](d.Engine, l.Numbers*l.Numbers, summaryMemory)
		if err != nil {
			return err
		}
		sizes := make([]float64, l.Numbers)
		for k, from := range d.lineages {
			sizes[from[level]] += float64(finest.Communities[k].Primary)
			for other, to := range d.lineages {
				weight := float64(finest.Cell(uint32(k), uint32(other)).Links)
				if k == other && !r.Directed {
					weight *= 2
				}
				links[int(from[level])*l.Numbers+int(to[level])] += weight
			}
		}
		l.Cell = func(from, to uint32) membership.Cell {
			return model.NewCell(links[int(from)*l.Numbers+int(to)], sizes[from], sizes[to], from == to, r.Directed)
		}
	}
	return nil
}
