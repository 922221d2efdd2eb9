package sbm

// This file has the memory and time of a fit.

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/internal/flat"
)

// The time of a fit on one core, as measured on graphs of many shapes.
const (
	secondsPerArc  = 5e-9  // in a pass, for each doubling of the blocks
	secondsPerNode = 60e-9 // in a pass
	passesPerRound = 15    // with those of the doublings, and twice as many if K is not given
	// A search on a sample is followed by so many passes over the whole graph.
	passesAfterSample = 3
)

// Footprint returns what a fit by any algorithm will take.
func Footprint(s model.Size, _ Algorithm) model.Footprint {
	asked := s.K * flat.Count(!s.Guessed)
	held := min(mostHeld(asked, s.Arcs/2), 2*int(s.Nodes))
	if s.Guessed { // the search holds the communities of a start, and a split doubles them
		held = min(held, 4*s.K)
		s.K = held
	}
	at := layoutOf(held, s.Attributes, laws[s.Link])
	sides := (&model.Arcs{Directed: s.Directed}).Sides()
	t := layTables(held, sides, s.Attributes)
	const labelArrays = 3 // a fit's, and the two best of its search
	longest := min(s.Longest, sides*engine.LongestList) + s.Attributes
	searching := int64(flat.Size[float64]()*at.end+flat.Size[float32]()*t.size()) + s.Nodes*int64(labelArrays*flat.Size[uint16]())
	return model.Footprint{
		K:             s.K,
		Resident:      searching,
		Freed:         searching - int64(flat.Size[model.Cell]()*s.K*s.K),
		Needs:         needsOf(&t, at),
		RowBytes:      flat.Size[row](),
		Summaries:     true,
		Longest:       longest,
		LikelyLongest: longest,
		Seconds:       seconds(s, asked, held),
	}
}

func seconds(s model.Size, asked, held int) float64 {
	pass := func(share float64) float64 {
		return share * (share*float64(s.Arcs)*secondsPerArc*math.Log2(float64(held+1)) + float64(s.Nodes)*secondsPerNode)
	}
	share := sampleShare(s.Nodes, s.Arcs/2, asked)
	e := effortFor(int64(share * share * float64(s.Arcs/2)))
	passes := passesPerRound * e.attempts * e.rounds * (1 + flat.Count(asked == 0))
	return float64(passes)*pass(share) + passesAfterSample*pass(1)
}
