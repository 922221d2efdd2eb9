package sbm

import (
	"math"
	"sync"

	"github.com/kithdb/kithdb/internal/special"
)

var factorials = sync.OnceValue(func() *[1 << 12]float64 {
	var table [1 << 12]float64
	for i := range table {
		table[i] = special.LnGamma(float64(i + 1))
	}
	return &table
})

// A ruler measures the flat microcanonical description length of Peixoto (2017), in nats, less the terms that no
// partition changes. It therefore compares partitions, and neither links nor graphs.
type ruler struct {
	*graph
	*stats
	table       *[1 << 12]float64
	out, in     []float64
	known       []float64 // Σ_v F_vk, by column and block
	priors      []float64 // u, by attribute
	nodes, arcs float64
}

func (f *fit) ruler() *ruler {
	r := &ruler{graph: f.graph, stats: f.stats, table: factorials(), known: f.known(), nodes: sum(f.stats.sizes)}
	r.out, r.in = r.margins()
	r.arcs = sum(r.out)
	for a := range f.columns {
		r.priors = append(r.priors, priorOf(r.attributes[a*r.k:][:r.k], r.nodes))
	}
	return r
}

// factorial returns ln x!.
func (r *ruler) factorial(x float64) float64 {
	if i := int(x) & (len(r.table) - 1); float64(i) == x {
		return r.table[i]
	}
	return special.LnGamma(special.Above0(x) + 1)
}

func (r *ruler) choose(n, k float64) float64 {
	return r.factorial(n) - r.factorial(k) - r.factorial(n-k)
}

// cell is the length of e links among some pairs: ln (pairs; e) for bernoulli, and otherwise −ln e!.
func (r *ruler) cell(e, pairs float64) float64 {
	if e > 0 && r.link == bernoulli {
		return r.choose(pairs, e)
	}
	return -r.factorial(e)
}

// block is the length of what depends on one block alone: −ln n!, its own cell, and its degrees, which cost
// ln T^out! + ln T^in! for dc and (T^out + T^in) ln n for poisson.
func (r *ruler) block(n, e, out, in float64) float64 {
	length, pairs := -r.factorial(n), n*(n-1)
	if !r.directed {
		if e, pairs, in = e/2, pairs/2, 0; r.link != bernoulli {
			length -= e * math.Ln2
		}
	}
	switch r.link {
	case degreeCorrected:
		length += r.factorial(out) + r.factorial(in)
	case poisson:
		length += (out + in) * special.Ln(n)
	}
	return length + r.cell(e, pairs)
}

// global is the length that depends only on K: ln N! + ln (N − 1; K − 1) + ln (B + M − 1; M), for M links in B cells.
func (r *ruler) global(k float64) float64 {
	cells, links := k*k, r.arcs
	if !r.directed {
		cells, links = k*(k+1)/2, links/2
	}
	return r.factorial(r.nodes) + r.choose(r.nodes-1, k-1) + r.choose(cells+links-1, links)
}

// described is the length of the attributes of blocks a and b together, or of a alone if b is negative.
//
//	binary: ln Γ(n + 1 + u) − ln F! − ln Γ(n − F + u) − ln u       categorical: ln Γ(Σ F + V) − ln Γ(V) − Σ ln F!
func (r *ruler) described(a, b int) (length float64) {
	both := func(values []float64) float64 {
		if b < 0 {
			return values[a]
		}
		return values[a] + values[b]
	}
	n := both(r.sizes)
	for x, column := range r.columns {
		count, u := both(r.attributes[x*r.k:]), r.priors[x]
		if length -= r.factorial(count); column >= 0 {
			continue
		} else if count == 0 { // the two gamma functions differ by one factor
			length += special.Ln((n + u) / u)
			continue
		}
		length += special.LnGamma(n+1+u) - special.LnGamma(special.Above0(n-count)+u) - special.Ln(u)
	}
	for column, values := range r.values {
		length += r.factorial(both(r.known[column*r.k:])+values-1) - r.factorial(values-1)
	}
	return length
}

// own is the length that goes when block a is merged away.
func (r *ruler) own(a int) float64 {
	return r.block(r.sizes[a], r.links[a*r.k+a], r.out[a], r.in[a]) + r.described(a, -1)
}

// length returns the description length of the statistics. Lower is better.
func (f *fit) length() float64 {
	r := f.ruler()
	length := r.global(float64(r.k))
	for k := range r.k {
		length += r.own(k)
		for l, e := range r.links[k*r.k:][:r.k] {
			if e > 0 && (l > k || r.directed && l != k) {
				length += r.cell(e, r.sizes[k]*r.sizes[l])
			}
		}
	}
	return length
}
