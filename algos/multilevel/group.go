package multilevel

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/special"
)

// A group is a set of nodes of the graph itself, as it is stored: 12 bytes.
type group struct {
	inside, volume float32 // its link ends that stay inside, and all of them
	size           uint32
}

// groups are the totals by label.
type groups = engine.Array[group]

// totals are a group widened for arithmetic: I, v and n.
type totals struct{ inside, volume, size float64 }

func (g group) widen() totals { return totals{float64(g.inside), float64(g.volume), float64(g.size)} }

func (t totals) narrow() group { return group{float32(t.inside), float32(t.volume), uint32(t.size)} }

// with joins a to t, and without takes it out. The link weight between a and the rest is x.
func (t totals) with(a totals, x float64) totals {
	return totals{t.inside + a.inside + 2*x, t.volume + a.volume, t.size + a.size}
}

func (t totals) without(a totals, x float64) totals {
	if t.size == a.size {
		return totals{}
	}
	return totals{special.Above0(t.inside - a.inside - 2*x), special.Above0(t.volume - a.volume), t.size - a.size}
}
