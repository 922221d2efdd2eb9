package sbm

// This file has the description length, by which partitions are compared.

import (
	"math"

	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/internal/special"
)

// A code measures the flat microcanonical description length of Peixoto (2017), in nats, less the terms that no
// partition changes. It therefore compares partitions, and neither laws nor graphs. It resolves at most about √M blocks.
type code struct {
	*graph
	*stats
	factorials  *special.Factorials
	out, in     []float64
	known       []float64 // Σ_v F_vk, by column and block
	priors      []float64 // u, by attribute
	nodes, arcs float64
}

func (f *fit) code() *code {
	c := &code{graph: f.graph, stats: f.stats, factorials: special.FactorialTable(), known: f.known(), nodes: sum(f.stats.sizes)}
	c.out, c.in = c.margins()
	c.arcs = sum(c.out)
	for a := range f.Columns {
		c.priors = append(c.priors, priorOf(c.attributes[a*c.k:][:c.k], c.nodes))
	}
	return c
}

// factorial returns ln x!.
func (c *code) factorial(x float64) float64 { return c.factorials.Ln(x) }

// choose returns the logarithm of the binomial coefficient (n; k).
func (c *code) choose(n, k float64) float64 {
	return c.factorial(n) - c.factorial(k) - c.factorial(n-k)
}

// cell is the length of e links among some pairs: ln (pairs; e) for bernoulli, and otherwise −ln e!.
func (c *code) cell(e, pairs float64) float64 {
	if e > 0 && c.law == bernoulli {
		return c.choose(pairs, e)
	}
	return -c.factorial(e)
}

// block is the length of what depends on one block alone: −ln n!, its own cell, and its degrees, which cost
// ln T^out! + ln T^in! for dc and (T^out + T^in) ln n for poisson.
func (c *code) block(n, e, out, in float64) float64 {
	length := -c.factorial(n)
	pairs := n * (n - 1)
	if !c.Directed {
		e /= 2
		pairs /= 2
		in = 0
		if c.law != bernoulli {
			length -= e * math.Ln2 // either end of a link may come first
		}
	}
	switch c.law {
	case degreeCorrected:
		length += c.factorial(out) + c.factorial(in)
	case poisson:
		length += (out + in) * special.Ln(n)
	}
	return length + c.cell(e, pairs)
}

// global is the length that depends only on K: ln N! + ln (N − 1; K − 1) + ln (B + M − 1; M), for M links in B cells.
func (c *code) global(k float64) float64 {
	cells := k * k
	links := c.arcs
	if !c.Directed {
		cells = k * (k + 1) / 2
		links /= 2
	}
	return c.factorial(c.nodes) + c.choose(c.nodes-1, k-1) + c.choose(cells+links-1, links)
}

// alone stands for the second block where there is none.
const alone = -1

// described is the length of the attributes of blocks a and b together, or of a alone.
//
//	binary: ln Γ(n + 1 + u) − ln F! − ln Γ(n − F + u) − ln u       categorical: ln Γ(Σ F + V) − ln Γ(V) − Σ ln F!
func (c *code) described(a, b int) (length float64) {
	both := func(values []float64) float64 {
		if b == alone {
			return values[a]
		}
		return values[a] + values[b]
	}
	n := both(c.sizes)
	for x, column := range c.Columns {
		count := both(c.attributes[x*c.k:])
		u := c.priors[x]
		length -= c.factorial(count)
		switch {
		case column != model.Binary:
		case count == 0: // the two gamma functions differ by one factor
			length += special.Ln((n + u) / u)
		default:
			length += special.LnGamma(n+1+u) - special.LnGamma(special.Above0(n-count)+u) - special.Ln(u)
		}
	}
	for column, values := range c.Values {
		length += c.factorial(both(c.known[column*c.k:])+values-1) - c.factorial(values-1)
	}
	return length
}

// own is the length that goes when block a is merged away.
func (c *code) own(a int) float64 {
	return c.block(c.sizes[a], c.links[a*c.k+a], c.out[a], c.in[a]) + c.described(a, alone)
}

// length returns the description length of the statistics. Lower is better.
func (f *fit) length() float64 {
	c := f.code()
	length := c.global(float64(c.k))
	for k := range c.k {
		length += c.own(k)
		for l, e := range c.links[k*c.k:][:c.k] {
			if e > 0 && (l > k || c.Directed && l != k) {
				length += c.cell(e, c.sizes[k]*c.sizes[l])
			}
		}
	}
	return length
}
