package published

// This file has the cutting of dense rows to stored ones.

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
)

// result returns the fit whose memberships are in proportion to what shares fills in, on any thread. Member says
// whether a further entry of a row counts for the cover.
func (r *run) result(shares func(node int, to []float64), member func(row *model.Row, slot int) bool) *model.Result {
	rows := model.Rows{Reader: func() func(*engine.Span, func(uint32, *model.Row)) {
		all := make([]float64, r.K)
		return func(s *engine.Span, each func(uint32, *model.Row)) {
			for node := int(s.First); node < int(s.First)+s.Len(); node++ {
				row := model.Row{Out: 1, In: 1, Cover: 1, Links: float32(len(r.graph.of(node)))}
				if row.Links > 0 {
					shares(node, all)
					truncate(all, &row)
				}
				for slot := range row.Entries() {
					if member(&row, slot) {
						row.Cover |= 1 << slot
					}
				}
				each(uint32(node), &row)
			}
		}
	}}
	return &model.Result{K: r.K, Converged: r.Converged, Weak: r.Weak, Trace: r.Trace, Rows: rows}
}

// leastShare is the part of the largest share below which another is only the prior.
const leastShare = 1e-3

// truncate keeps the largest shares, as far as they amount to anything, scaled to sum to 1.
func truncate(shares []float64, row *model.Row) {
	top := make([]model.Share[float64], 0, model.Slots)
	for k, share := range shares {
		top = model.Insert(top, model.Share[float64]{Community: uint32(k), Weight: share})
	}
	total := 0.0
	for _, s := range top {
		if s.Weight > leastShare*top[0].Weight {
			total += s.Weight
			row.Len++
		}
	}
	for slot, s := range top[:row.Len] {
		row.Slots[slot] = model.Entry{Community: s.Community, Weight: float32(s.Weight / total)}
	}
}

// byLinks is the sparse edge models' rule for a further member, without its term for density: 2.5 links, and a third as
// many as in the strongest community.
func byLinks(row *model.Row, slot int) bool {
	w := row.Slots[slot].Weight
	return w*row.Links >= 2.5 && 3*w >= row.Slots[0].Weight
}

// byWeight asks for a tenth of the weight, as the sparse triangle models do.
func byWeight(row *model.Row, slot int) bool { return row.Slots[slot].Weight >= 0.1 }

// never leaves a node a member of its strongest block alone.
func never(*model.Row, int) bool { return false }
