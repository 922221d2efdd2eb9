package sbm

// This file has the memory and time of a fit.

import (
	"math"

	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/internal/flat"
)

// The time of a search, as measured on one core.
const (
	searchPasses   = 300
	secondsPerArc  = 5e-9   // in a pass
	secondsPerNode = 150e-9 // in a pass
	secondsPerCube = 40e-9  // of K, in all merges
)

// Footprint returns what a fit by any algorithm will take.
func Footprint(s model.Size, _ Algorithm) model.Footprint {
	if s.Guessed { // the description length resolves about √M blocks at most, and usually far fewer
		s.K = min(s.K, int(math.Sqrt(float64(s.Arcs)))/8+2, MostBlocks/4)
	}
	k := 2 * s.K // after a split
	at := layoutOf(k, s.Attributes, laws[s.Link])
	t := layTables(k, (&model.Arcs{Directed: s.Directed}).Sides(), s.Attributes)
	tables := flat.Size[float32]() * t.size()
	const labelArrays = 3 // a fit's, and the two best of its search
	return model.Footprint{
		K:             s.K,
		Resident:      int64(flat.Size[float64]()*at.end+tables) + s.Nodes*int64(labelArrays*flat.Size[uint16]()),
		Between:       s.Nodes * int64(multilevel.BytesPerNode-labelArrays*flat.Size[uint16]()),
		Needs:         needsOf(&t, at),
		RowBytes:      flat.Size[row](),
		Summaries:     true,
		Entries:       s.Arcs,
		Longest:       s.Longest,
		LikelyLongest: s.Longest,
		Seconds:       searchPasses*(float64(s.Arcs)*secondsPerArc+float64(s.Nodes)*secondsPerNode) + math.Pow(float64(s.K), 3)*secondsPerCube,
	}
}
