package sbm

// This file has the M-step for links.

import (
	"math"

	"github.com/kithdb/kithdb/internal/special"
	"github.com/kithdb/kithdb/internal/vec"
)

// background is the share ε of the null rate in every cell. Without it an empty cell would bar a block for ever.
// Fits hardly differ for any ε from 0.002 to 0.1.
const background = 0.02

// leastArcs keeps the floor finite on a graph without links.
const leastArcs = 1e-9

// rates are the M-step's ω_kl = (1 − ε) E_kl/P_kl + f, for P_kl pairs, with the floor f = ε ω₀.
type rates struct {
	*stats
	out, in []float64 // P_kl = out_k in_l − Q_kl
	floor   float64
}

func (f *fit) rates() rates {
	out, in := f.stats.margins()
	arcs := max(sum(out), leastArcs)
	if f.law == degreeCorrected {
		return rates{f.stats, out, in, background / arcs}
	}
	sizes := f.stats.sizes
	nodes := max(sum(sizes), 1)
	return rates{f.stats, sizes, sizes, background * arcs / (nodes * nodes)}
}

// of returns ω_kl − f.
func (r *rates) of(k, l int) float64 {
	e := r.links[k*r.k+l]
	pairs := r.out[k] * r.in[l]
	if e <= 0 || pairs <= 0 {
		return 0
	}
	if len(r.selves) > 0 {
		pairs = max(pairs-r.selves[k*r.k+l], e)
	}
	return (1 - background) * e / pairs
}

// tables hold all that a node's scores are a sum of, as vectors over the blocks, so that one kernel adds them up.
type tables struct {
	k, width int
	values   []float32
	near     []mixture // by side and block: the blocks that link most with it, for the shortlist
	// The first vector of each part. The bias is the last vector.
	gains, costs, attributes, fields, bias uint32
}

// layTables returns tables that lack only their values.
func layTables(k, sides, attributes int) tables {
	t := tables{k: k, width: vec.Padded(k)}
	t.costs = t.gains + uint32(sides*k)
	t.attributes = t.costs + uint32(sides*k)
	t.fields = t.attributes + uint32(attributes)
	t.bias = t.fields + uint32(sides)
	return t
}

// size returns the number of values.
func (t *tables) size() int { return int(t.bias+1) * t.width }

func (t *tables) vector(i uint32) []float32 { return t.values[int(i)*t.width:][:t.width] }

// barred is the bias of the padding after the last block, which must never score best.
const barred = -1e30

// maximise is the M-step. A block's bias is b_k = ln(n_k + ½), plus the term of the attributes that a node lacks.
func (f *fit) maximise(t *tables) {
	clear(t.values)
	f.weighLinks(t)
	absent := f.weighAttributes(t)
	bias := t.vector(t.bias)
	for block := range bias {
		bias[block] = barred
	}
	for block, size := range f.stats.sizes {
		bias[block] = float32(absent[block] + math.Log(size+0.5))
	}
	if t.k > mostDense {
		f.findNear(t)
	}
}

// weighLinks sets the cost of a pair and the gain of a link, both of which are 0 where E is:
//
//	C = ω − f                      W = ln(ω/f)
//	C = ln(1 − f) − ln(1 − ω)      W = ln(ω/f) + C      for bernoulli
//
// Vector l of a side has them for a neighbour in block l.
func (f *fit) weighLinks(t *tables) {
	r := f.rates()
	gains, costs := t.values[int(t.gains)*t.width:], t.values[int(t.costs)*t.width:]
	for from := range t.k {
		for to, e := range r.links[from*t.k:][:t.k] {
			if e <= 0 {
				continue
			}
			cost := r.of(from, to)
			gain := special.Ln(1 + cost/r.floor)
			if f.law == bernoulli {
				cost = math.Log1p(-r.floor) - math.Log1p(-r.floor-cost)
				gain += cost
			}
			in := ((f.sides-1)*t.k+from)*t.width + to // when undirected the tables are symmetric, and this is the one side
			gains[in], costs[in] = float32(gain), float32(cost)
			if f.Directed {
				out := to*t.width + from
				gains[out], costs[out] = float32(gain), float32(cost)
			}
		}
	}
}

// nearRatio is the factor by which the links with a near block may fall short of those with the nearest.
const nearRatio = 8

// findNear lists, for each side of each block, the blocks with which it has most links.
func (f *fit) findNear(t *tables) {
	t.near = t.near[:0]
	var chances []chance
	for side := range f.sides {
		for l := range t.k {
			chances = chances[:0]
			for k := range t.k {
				cell := l*t.k + k
				if f.Directed && side == 0 {
					cell = k*t.k + l
				}
				if e := f.stats.links[cell]; e > 0 {
					chances = append(chances, chance{uint32(k), float32(e)})
				}
			}
			near := truncate(chances)
			for i, e := range near {
				if e.weight < near[0].weight/nearRatio {
					near[i] = entry{}
				}
			}
			t.near = append(t.near, near)
		}
	}
}
