package multilevel

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/special"
)

// A group is a set of nodes of the graph itself, as it is stored: 12 bytes.
type group struct {
	inside, volume uint32 // its link ends that stay inside, and all of them, in units
	size           uint32
}

func (g group) appendTo(tag []uint32) []uint32 { return append(tag, g.inside, g.volume, g.size) }

// groups are the totals by label.
type groups = engine.Array[group]

// totals are a group widened for arithmetic: I, v and n.
type totals struct{ inside, volume, size float64 }

// A unit is the fixed point of a graph's groups: the least power of two with which all its link ends fit 32 bits.
// Links of weight 1 are thus counted exactly up to 2³² ends, where a float32 would stop at 2²⁴.
type unit struct{ size, inverse float64 }

func unitFor(volume float64) unit {
	const rounding = 1.01 // leaves room for volumes that are rounded up
	_, exponent := math.Frexp(rounding * volume)
	return unit{math.Ldexp(1, exponent-32), math.Ldexp(1, 32-exponent)}
}

func (u unit) widen(g group) totals {
	return totals{float64(g.inside) * u.size, float64(g.volume) * u.size, float64(g.size)}
}

// narrow rounds to units. A group with members keeps at least one.
func (u unit) narrow(t totals) group {
	volume := max(u.round(t.volume), min(1, uint32(t.size)))
	return group{min(u.round(t.inside), volume), volume, uint32(t.size)}
}

func (u unit) groupOf(m engine.Members) group {
	return u.narrow(totals{m.Inside, m.Volume, float64(m.Count)})
}

func (u unit) round(x float64) uint32 { return uint32(min(int64(x*u.inverse+0.5), math.MaxUint32)) }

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
