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
	// entriesPerMotif is what a motif adds to the views of its three members, on average.
	entriesPerMotif = 5
	// secondsPerMotif is for all passes, as measured on one core.
	secondsPerMotif = 1e-6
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
	return model.Footprint{
		K:         s.K,
		Resident:  int64(flat.Size[float32]()*l.weightCells + flat.Size[float64]()*l.end),
		Between:   s.Nodes * int64(flat.Size[uint32]()), // the labels of the start
		Needs:     l.needs(s.K),
		RowBytes:  flat.Size[row](),
		Summaries: true,
		Entries:   s.Arcs + entriesPerMotif*motifs,
		// A link brings a hub at most δ − 1 motifs and as many partners. Usually its neighbours are too small for half that.
		Longest:       s.Delta*s.Delta + s.Longest*(2*s.Delta+1),
		LikelyLongest: s.Delta*s.Delta + s.Longest*(s.Delta/2+2),
		Seconds:       float64(motifs) * secondsPerMotif,
	}
}
