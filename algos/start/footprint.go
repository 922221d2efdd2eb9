package start

import (
	"github.com/kithdb/kithdb/algos/belief"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/algos/spectral"
	"github.com/kithdb/kithdb/internal/flat"
)

// mostGuesses is the number of partitions that wait while another is made.
const mostGuesses = 2

// Footprints returns what the start takes where the groups are plain, and in each stage that doubt adds.
func Footprints(s model.Size) (plain model.Footprint, doubtful []model.Footprint) {
	plain.Between = int64(multilevel.BytesPerNode*float64(s.Nodes)) + multilevel.Needs.PerThread(s.Longest)
	labels := int64(flat.Size[uint32]()) * s.Nodes
	moving := model.Footprint{Resident: mostGuesses * labels, Between: plain.Between}
	// Each of these two also makes an array: of the labels found, and of the degrees.
	iterating := model.Footprint{Resident: moving.Resident, Between: labels, Entries: s.Arcs, Longest: s.Longest}
	propagating := iterating
	iterating.Needs = spectral.Needs
	iterating.RowBytes = spectral.RowBytes
	propagating.Resident += int64(belief.BytesPerGroup * s.K)
	propagating.Needs = belief.Needs(s.K)
	propagating.RowBytes = belief.RowBytes
	return plain, []model.Footprint{moving, iterating, propagating}
}
