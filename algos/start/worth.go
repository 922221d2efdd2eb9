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

// credit is the benefit of the doubt that one of G groups earns by keeping its links inside: 2 (I/v) ln G.
func (t totals) credit(lnGroups float64) float64 { return 2 * lnGroups * t.inside / t.volume }

// A world is the set of N nodes and V link ends within which groups are valued.
type world struct {
	volume, perVolume, lnVolume, lnSize float64
	naming                              float64   // the weight of the cost of naming members
	table                               *logTable // nil unless all totals are whole numbers
}

func newWorld(volume, size, naming float64) world {
	return world{volume, 1 / volume, special.Ln(volume), special.Ln(size), naming, nil}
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

const tabled = 1 << 13

// A logTable holds the logarithms that the worth of a small group is made of.
type logTable [tabled]struct {
	entropy         float64 // ½ x ln x
	inside, outside float64 // ½ ln(V/v²) and ½ ln(V/(v(V − v)))
}

func newLogTable(volume float64) *logTable {
	table := new(logTable)
	for i := 1; i < min(tabled, int(volume)+1); i++ {
		v, t := float64(i), &table[i]
		t.entropy, t.inside, t.outside = v*special.Ln(v)/2, special.Ln(volume/(v*v))/2, special.Ln(volume/(v*(volume-v+1e-9)))/2
	}
	return table
}

// links looks up the first term of worth.
func (w *world) links(t totals) float64 {
	if t.inside <= t.volume*t.volume*w.perVolume {
		return 0
	}
	v, outside := &w.table[int(t.volume)&(tabled-1)], t.volume-t.inside
	return w.table[int(t.inside)&(tabled-1)].entropy + w.table[int(outside)&(tabled-1)].entropy + t.inside*v.inside + outside*v.outside
}

// gain is the rise in the worth of t when a joins it over links of weight x.
func (w *world) gain(t, a totals, x float64) float64 {
	joined := t.with(a, x)
	if w.table == nil || joined.volume >= tabled {
		return w.worth(joined) - w.worth(t)
	}
	gain := w.links(joined) - w.links(t)
	if w.naming > 0 {
		gain -= a.size*w.lnSize - 2*(w.table[uint(int(joined.size))%tabled].entropy-w.table[uint(int(t.size))%tabled].entropy)
	}
	return gain
}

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
