package triangle

// This file has the memory and time of a fit.

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/internal/flat"
)

const (
	// bytesPerRole is an updater's vote, place and pure row of each role.
	bytesPerRole = 9
	// bytesPerEntry is its scratch for each word of a node's view: a partner's row, or a bundle and its message.
	bytesPerEntry = 184
	// wordsPerArc is about what a link end adds to the views, beside its motifs.
	wordsPerArc = 4
	// diskPerMotif is for the index and the messages from which the views are made, for each motif that the graph could have.
	diskPerMotif = 5
	// The time on one core, for each motif that the graph could have.
	secondsToGather = 40e-9
	secondsToSort   = 80e-9 // one thread sends and receives all messages about motifs
	secondsInAPass  = 50e-9
)

func (l *layout) needs(k int) engine.Needs {
	return engine.Needs{Cells: l.counted + progressCells, BytesPerThread: bytesPerRole * k, BytesPerEntry: bytesPerEntry}
}

// Footprint returns what a fit will take.
func Footprint(s model.Size, v Variant) model.Footprint {
	if v == MMTM {
		s.K = min(s.K, MostMMTM)
	}
	l := layoutOf(v, s.K)
	motifs := s.Motifs()
	passes := usualPasses
	if motifs > 3*manyMotifs { // most graphs have a third of the bound
		passes = 3
	}
	tables := int64(flat.Size[float32]()*l.weightCells + flat.Size[float64]()*l.end)
	return model.Footprint{
		K:             s.K,
		Resident:      tables,
		Freed:         tables,
		Between:       s.Nodes * int64(flat.Size[uint32]()), // the labels of the start
		Scratch:       diskPerMotif * motifs,
		Needs:         l.needs(s.K),
		RowBytes:      flat.Size[row](),
		Summaries:     true,
		Entries:       wordsPerArc*s.Arcs + motifs,
		Longest:       s.LongestView(),
		LikelyLongest: s.LongestView(),
		Seconds:       float64(motifs) * (secondsToGather + secondsInAPass*float64(passes)),
		Serial:        float64(motifs) * secondsToSort,
	}
}
