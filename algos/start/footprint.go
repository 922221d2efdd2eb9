package start

import (
	"github.com/kithdb/kithdb/algos/belief"
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/algos/spectral"
	"github.com/kithdb/kithdb/internal/flat"
)

// Footprints returns what the start takes where the groups are plain, and in each stage that doubt adds.
func Footprints(s model.Size) (plain model.Footprint, doubtful []model.Footprint) {
	plain.Between = multilevel.Bytes(s.Nodes, s.Arcs)
	// Each of these two holds one guess, and makes an array: of the labels found, and of the degrees.
	labels := int64(flat.Size[uint32]()) * s.Nodes
	iterating := model.Footprint{Resident: labels, Between: labels, Entries: s.Arcs, Longest: engine.Bounded(s.Longest)}
	propagating := iterating
	iterating.Needs = spectral.Needs
	iterating.RowBytes = spectral.RowBytes
	propagating.Resident += int64(belief.BytesPerGroup * s.K)
	propagating.Needs = belief.Needs(s.K)
	propagating.RowBytes = belief.RowBytes
	return plain, []model.Footprint{iterating, propagating}
}
