package mmsb

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/internal/flat"
)

// secondsPerArc is for the one or two passes of a large graph, as measured on one core.
const secondsPerArc = 40e-9

// Footprint returns what a fit of any variant will take.
func Footprint(s model.Size, _ Variant) model.Footprint {
	f := &fit{state: state{K: s.K}}
	return model.Footprint{
		K:             s.K,
		Resident:      int64(flat.Size[int64]()*totalCells(s.K) + flat.Size[rate]()*s.K),
		Freed:         int64(flat.Size[int64]() * totalCells(s.K)),
		Needs:         f.Needs(),
		RowBytes:      flat.Size[row](),
		Summaries:     true,
		Entries:       s.Arcs,
		Longest:       engine.Bounded(s.Longest),
		LikelyLongest: engine.Bounded(s.Longest),
		Seconds:       float64(s.Arcs) * secondsPerArc,
	}
}
