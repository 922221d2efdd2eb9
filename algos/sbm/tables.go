package sbm

import (
	"math"

	"github.com/kithdb/kithdb/internal/special"
	"github.com/kithdb/kithdb/internal/vec"
)

// background is the share ε of the null rate in every cell. Without it an empty cell would bar a block for ever.
const background = 0.02

// rates are the M-step's ω_kl = (1 − ε) E_kl/P_kl + f, with the floor f = ε ω₀.
type rates struct {
	*stats
	out, in []float64 // P_kl = out_k in_l − Q_kl
	floor   float64
}

func (f *fit) rates() rates {
	r := rates{stats: f.stats}
	r.out, r.in = r.margins()
	arcs, nodes := max(sum(r.out), 1e-9), max(sum(r.sizes), 1)
	if r.floor = background / arcs; f.link != degreeCorrected {
		r.out, r.in, r.floor = r.sizes, r.sizes, background*arcs/(nodes*nodes)
	}
	return r
}

// of returns ω_kl − f.
func (r *rates) of(k, l int) float64 {
	e, pairs := r.links[k*r.k+l], r.out[k]*r.in[l]
	if e <= 0 || pairs <= 0 {
		return 0
	} else if len(r.selves) > 0 {
		pairs = max(pairs-r.selves[k*r.k+l], e)
	}
	return (1 - background) * e / pairs
}

// tables hold all that a node's scores are a sum of, as rows over the blocks, so that one kernel adds them up.
type tables struct {
	k, width int
	values   []float32
	near     []mixture // by side and block: the blocks that link most with it, for the shortlist
	// The first row of each part.
	gains, costs, attributes, fields, bias uint32
}

func (f *fit) layTables() (t tables, rows int) {
	k, sides := uint32(f.stats.k), uint32(f.sides)
	t = tables{k: int(k), width: vec.Padded(int(k)), costs: sides * k, attributes: 2 * sides * k}
	t.fields = t.attributes + uint32(len(f.columns))
	t.bias = t.fields + sides
	return t, int(t.bias) + 1
}

func (t *tables) row(r uint32) []float32 { return t.values[int(r)*t.width:][:t.width] }

// maximise is the M-step. The cost of a pair is C = ω − f, or ln(1 − f) − ln(1 − ω) for bernoulli. The gain of a link
// is W = ln(ω/f), plus C for bernoulli. Row l of a side has them for a neighbour in block l.
func (f *fit) maximise(t *tables) {
	r, k := f.rates(), t.k
	clear(t.values)
	gains, costs := t.values[int(t.gains)*t.width:], t.values[int(t.costs)*t.width:]
	for from := range k {
		for to, e := range r.links[from*k:][:k] {
			if e <= 0 {
				continue
			}
			cost := r.of(from, to)
			gain := special.Ln(1 + cost/r.floor)
			if f.link == bernoulli {
				cost = math.Log1p(-r.floor) - math.Log1p(-r.floor-cost)
				gain += cost
			}
			in := ((f.sides-1)*k+from)*t.width + to // when undirected the tables are symmetric, and this is the one side
			if gains[in], costs[in] = float32(gain), float32(cost); f.directed {
				gains[to*t.width+from], costs[to*t.width+from] = float32(gain), float32(cost)
			}
		}
	}
	bias := f.weighAttributes(t)
	for block := range t.width {
		if t.row(t.bias)[block] = -1e30; block < k {
			t.row(t.bias)[block] = float32(bias[block] + math.Log(r.sizes[block]+0.5))
		}
	}
	if k > mostDense {
		f.findNear(t)
	}
}

// weighAttributes fills the rows of the attributes, and returns for each block the term of the absent ones.
//
//	binary: β = (F_ak + 1)/(n_k + 1/β⁰_a); its row has ln(β/(1 − β)), and each block gets ln(1 − β)
//	categorical with V values: ln((F_vk + 1)/(Σ_u F_uk + V))
func (f *fit) weighAttributes(t *tables) []float64 {
	s, absent, nodes := f.stats, make([]float64, t.k), sum(f.stats.sizes)
	known := f.known()
	for a, column := range f.columns {
		counts, row := s.attributes[a*t.k:][:t.k], t.row(t.attributes+uint32(a))
		prior := priorOf(counts, nodes)
		for block, count := range counts {
			if column >= 0 {
				row[block] = float32(special.Ln((count + 1) / (known[column*t.k+block] + f.values[column])))
				continue
			}
			lacking := special.Above0(s.sizes[block]-count) + prior
			row[block] = float32(special.Ln((count + 1) / lacking))
			absent[block] += special.Ln(lacking / (lacking + count + 1))
		}
	}
	return absent
}

// priorOf returns u = 1/β⁰ − 1, where β⁰ = (F + 1)/(N + 2) is the share of all nodes that have a binary attribute.
func priorOf(counts []float64, nodes float64) float64 { return (nodes+2)/(sum(counts)+1) - 1 }

// known returns Σ_v F_vk for each categorical column and block.
func (f *fit) known() []float64 {
	k := f.stats.k
	known := make([]float64, len(f.values)*k)
	for a, column := range f.columns {
		for block := 0; block < k && column >= 0; block++ {
			known[column*k+block] += f.stats.attributes[a*k+block]
		}
	}
	return known
}

func (f *fit) findNear(t *tables) {
	t.near = t.near[:0]
	var chances []chance
	for side := range f.sides {
		for l := range t.k {
			chances = chances[:0]
			for k := range t.k {
				cell := l*t.k + k
				if f.directed && side == 0 {
					cell = k*t.k + l
				}
				if e := f.stats.links[cell]; e > 0 {
					chances = append(chances, chance{uint32(k), float32(e)})
				}
			}
			t.near = append(t.near, truncate(chances))
		}
	}
}
