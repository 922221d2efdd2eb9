package multilevel

import (
	"math"

	"github.com/kithdb/kithdb/internal/special"
)

// A code describes a graph of N nodes and V link ends by a degree-corrected planted partition (Karrer and Newman 2011)
// in which each group has a link rate of its own.
type code struct {
	volume, perVolume, lnVolume, lnSize float64
	naming                              float64   // the weight of the cost of naming members
	table                               *logTable // nil unless all totals are whole numbers
}

func newCode(volume, size, naming float64) code {
	return code{volume, 1 / volume, special.Ln(volume), special.Ln(size), naming, nil}
}

// description is the objective of the start: the length that a partition saves under a code.
type description struct {
	code
	hidden   float64 // see Optimiser.Hidden
	cautious bool    // two groups join only if the pair by itself shows no sign of being two
	// assortative adds that they must have more links than chance gives. A graph with a loose core would otherwise save
	// the cost of naming by making one group of most of its nodes.
	assortative bool
}

// description returns the objective for the graph itself or a coarse graph. Single nodes move for the links alone,
// since no pair of them could pay for its name.
func (o *Optimiser) description(coarse bool) *description {
	if o.table == nil && !o.Weighted {
		o.table = newLogTable(o.Volume)
	}
	d := &description{code: newCode(o.Volume, float64(o.Linked), 0)}
	d.table = o.table
	d.hidden = o.Hidden
	if coarse {
		d.naming = 1
		d.cautious = true
	}
	return d
}

func (d *description) alone(self totals, lnGroups float64) float64 {
	return d.saving(self) + self.credit(lnGroups)
}

func (d *description) resistance(to, self totals, x, lnGroups float64) float64 {
	if !d.cautious {
		return math.Inf(-1)
	}
	if d.assortative && x < to.volume*self.volume*d.perVolume {
		return math.Inf(1)
	}
	return d.separation(self, to, x, lnGroups)
}

// bounds lets a candidate have half as many of a node's links as its own group. The most that a node of the graph
// itself gains for a link is ln V, the whole cost of naming the link's other end. That needs a large graph whose links
// weigh 1, and a node of a coarse graph also shares the cost of naming its members.
func (d *description) bounds() (ofOwn, perLink float64) {
	if d.naming > 0 || d.table == nil || d.volume < Small {
		return 0.5, math.MaxFloat64
	}
	return 0.5, d.lnVolume
}

// tiny keeps V − v above 0 for a group that is the whole graph.
const tiny = 1e-9

// saving is the description length, in nats, that a group saves by having a link rate of its own, less the cost of
// naming its members. With O = v − I, and the first term only if I/v > v/V:
//
//	½ (I ln(IV/v²) + O ln(OV/(v(V − v)))) − naming · n ln(N/n)
//
// The first term is the log-likelihood ratio against the configuration model, as in Surprise (Traag, Aldecoa and
// Delvenne 2015) but group by group. The second is the entropy of the labels.
func (c *code) saving(t totals) (saving float64) {
	if t.inside > t.volume*t.volume*c.perVolume {
		scale := c.volume / t.volume
		outside := special.Above0(t.volume - t.inside)
		saving = 0.5 * (t.inside*special.Ln(t.inside*scale/t.volume) + outside*special.Ln(outside*scale/(c.volume-t.volume+tiny)))
	}
	if c.naming > 0 {
		saving -= c.naming * t.size * (c.lnSize - special.Ln(t.size))
	}
	return saving
}

// gain is the rise in the saving of t when a joins it over links of weight x.
func (c *code) gain(t, a totals, x float64) float64 {
	joined := t.with(a, x)
	if c.table == nil || joined.volume >= tabled {
		return c.saving(joined) - c.saving(t)
	}
	gain := c.linkSaving(joined) - c.linkSaving(t)
	if c.naming > 0 {
		gain -= a.size*c.lnSize - 2*(c.table.at(joined.size).entropy-c.table.at(t.size).entropy)
	}
	return gain
}

// credit is the benefit of the doubt that one of G groups earns by keeping its links inside: 2 (I/v) ln G.
// It is kithdb's own. Without it, the cost of naming dissolves small clear groups such as the halves of the karate club.
func (t totals) credit(lnGroups float64) float64 { return 2 * lnGroups * t.inside / t.volume }

const (
	// Two groups are each other's main contact above this share of their outside link ends.
	mainContact = 1.0 / 3
	// mainMargin is the evidence for each node that such a pair needs to stay apart: its label paid for a second time.
	// Two classes of one school year have that. The two halves of one loose community do not.
	mainMargin = math.Ln2
)

// separation is the evidence that a and b, with link weight x between them, are two communities. They are valued as if
// the pair were the whole graph, which lifts the resolution limit (Fortunato and Barthélemy 2007): in a large graph,
// any two linked groups are closer than chance.
func (d *description) separation(a, b totals, x, lnGroups float64) float64 {
	if b.size < a.size {
		a, b = b, a
	}
	pair := newCode(a.inside+b.inside+2*x, a.size+b.size, 1)
	both := pair.saving(totals{a.inside, a.inside + x, a.size}) + pair.saving(totals{b.inside, b.inside + x, b.size})
	if 2/mainContact*x > (1+d.hidden)*(a.volume+b.volume)-a.inside-b.inside {
		return both - mainMargin*(a.size+b.size)
	}
	return both + a.credit(lnGroups)
}

// tabled is the volume below which logarithms are looked up. The table then fits the processor's cache.
const tabled = 1 << 13

// A logTable holds the logarithms that the saving of a small group is made of.
type logTable [tabled]logs

type logs struct {
	entropy         float64 // ½ x ln x
	inside, outside float64 // ½ ln(V/v²) and ½ ln(V/(v(V − v)))
}

func newLogTable(volume float64) *logTable {
	table := new(logTable)
	for i := 1; i < min(tabled, int(volume)+1); i++ {
		v := float64(i)
		table[i] = logs{v * special.Ln(v) / 2, special.Ln(volume/(v*v)) / 2, special.Ln(volume/(v*(volume-v+tiny))) / 2}
	}
	return table
}

// at looks up a whole number below tabled. The mask only spares the check of the bounds.
func (t *logTable) at(x float64) *logs { return &t[int(x)&(tabled-1)] }

// linkSaving looks up the first term of saving.
func (c *code) linkSaving(t totals) float64 {
	if t.inside <= t.volume*t.volume*c.perVolume {
		return 0
	}
	v := c.table.at(t.volume)
	outside := t.volume - t.inside
	return c.table.at(t.inside).entropy + c.table.at(outside).entropy + t.inside*v.inside + outside*v.outside
}
