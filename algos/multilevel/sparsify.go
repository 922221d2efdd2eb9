package multilevel

// This file thins out coarse graphs.

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/keyed"
)

const (
	// A group is cohesive with this share of its link ends inside, beyond those of a tree. Groups that are cut from
	// a random graph stay under it.
	cohesive = 0.1
	// Such a group has no use for an arc that weighs under 1/faintArc of its inside.
	faintArc = 16
)

// leastArc returns the weight under which a group has no use for an arc. In a noisy graph that is most of them.
// A small group that would join it keeps its own arc.
func (o *Optimiser) leastArc(t totals) float64 {
	if tree := 2 * (t.size - 1) * o.Volume / o.Arcs; t.inside-tree < cohesive*t.volume {
		return 0
	}
	return t.inside / faintArc
}

// sampledArcs is about how many arcs a node of a dense coarse graph keeps. Those between large communities are mostly
// single links, which say little one by one.
const sampledArcs = 32

// isDense reports whether a coarse graph is worth sampling.
func (l *Level) isDense() bool { return l.graph.Arcs > max(Small, 4*sampledArcs*float64(l.count)) }

// sampleInside returns the arcs of a coarse graph that lie inside some groups. If it is dense, a light arc is kept
// with a chance in proportion to its weight, and then stands for the others (threshold sampling; Duffield, Lund and
// Thorup 2005). Each node of the level must be a group of its own.
func (l *Level) sampleInside(groups Labels) (*engine.Graph, error) {
	if !l.isDense() {
		return l.engine.Inside(l.graph, groups)
	}
	thresholds, err := engine.NewArray[float32](l.engine, l.groups.Len(), labelMemory)
	if err != nil {
		return nil, err
	}
	defer thresholds.Close()
	thresholds.Update(func(node uint32, _ float32) float32 {
		t := l.widen(l.groups.At(node))
		return float32(math.Floor((t.volume - t.inside) / sampledArcs))
	})
	key := l.engine.Key()
	return l.engine.Reweigh(l.graph, groups, func(a, b uint32, weight float32) float32 {
		threshold := min(thresholds.At(a), thresholds.At(b))
		if keyed.Unit(keyed.With(key, uint64(min(a, b))<<32|uint64(max(a, b))))*float64(threshold) < float64(weight) {
			return max(weight, threshold)
		}
		return 0
	})
}
