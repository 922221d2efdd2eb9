package summary

import (
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/flat"
)

// Footprint returns what Describe will take beside the model's result. The degrees take the place of the row summaries.
func Footprint(s model.Size) model.Footprint {
	summaries := int64(s.K * flat.Size[membership.Summary]())
	return model.Footprint{
		K:             s.K,
		Resident:      summaries,
		Between:       summaries + int64(2*s.K*flat.Size[uint32]()), // the same in their final order, and that order both ways
		Needs:         linkCounter(s.K).Needs(),
		RowBytes:      flat.Size[cover](),
		Summaries:     true,
		Entries:       s.Arcs,
		Longest:       s.Longest,
		LikelyLongest: s.Longest,
	}
}
