package start

import (
	"math"

	"github.com/kithdb/kithdb/internal/special"
)

// A group is a set of nodes of the graph itself, as it is stored: 12 bytes.
type group struct {
	inside, volume float32 // its link ends that stay inside, and all of them
	size           uint32
}

// totals are a group widened for arithmetic: I, v and n.
type totals struct{ inside, volume, size float64 }

func (g group) widen() totals  { return totals{float64(g.inside), float64(g.volume), float64(g.size)} }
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

// credit is the benefit of the doubt that one of G groups earns by keeping its links inside: 2 (I/v) ln G.
func (t totals) credit(lnGroups float64) float64 { return 2 * lnGroups * t.inside / t.volume }

// A world is the set of N nodes and V link ends within which groups are valued.
type world struct {
	volume, perVolume, lnSize float64
	naming                    float64 // the weight of the cost of naming members
}

func newWorld(volume, size, naming float64) world {
	return world{volume, 1 / volume, special.Ln(size), naming}
}

// worth is the description length that a group saves by having a link rate of its own, less the cost of naming its
// members. With O = v − I, and the first term only if I/v > v/V:
//
//	½ (I ln(IV/v²) + O ln(OV/(v(V − v)))) − naming · n ln(N/n)
func (w *world) worth(t totals) (worth float64) {
	if t.inside > t.volume*t.volume*w.perVolume {
		scale, outside := w.volume/t.volume, special.Above0(t.volume-t.inside)
		worth = 0.5 * (t.inside*special.Ln(t.inside*scale/t.volume) + outside*special.Ln(outside*scale/(w.volume-t.volume+1e-9)))
	}
	if w.naming > 0 {
		worth -= w.naming * t.size * (w.lnSize - special.Ln(t.size))
	}
	return worth
}

// gain is the rise in the worth of t when a joins it over links of weight x.
func (w *world) gain(t, a totals, x float64) float64 { return w.worth(t.with(a, x)) - w.worth(t) }

// apart is the evidence that a and b, with link weight x between them, are two communities. Groups that are each
// other's main contact are never apart. Others are valued as if the pair were the whole graph, with spread, the
// squared mean of the squared weights, discounting chance heavy links.
func apart(a, b totals, x, lnGroups, spread float64) float64 {
	if 6*x > a.volume-a.inside+b.volume-b.inside {
		return math.Inf(-1)
	}
	if b.size < a.size {
		a, b = b, a
	}
	pair := newWorld(a.inside+b.inside+2*x, a.size+b.size, spread)
	return (pair.worth(totals{a.inside, a.inside + x, a.size})+pair.worth(totals{b.inside, b.inside + x, b.size}))/spread + a.credit(lnGroups)
}
