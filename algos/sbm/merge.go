package sbm

// This file has the merging of blocks.

import (
	"cmp"
	"math"
	"slices"

	"github.com/kithdb/kithdb/algos/model"
)

// A merger joins the cheapest pair of blocks again and again, the agglomerative heuristic of Peixoto (2014). It works on
// the counted tables alone, and uses them up.
type merger struct {
	*code
	alive  []uint32 // the blocks that have nodes, in rising order
	owns   []float64
	offers []offer // by block
	into   []uint16
	reach  []float64 // scratch, by block
}

// An offer is the cheapest merge that a block has found. Its price may be stale, and its partner merged away.
type offer struct {
	partner int
	price   float64
}

func (f *fit) newMerger() *merger {
	k := f.stats.k
	m := &merger{code: f.code(), owns: make([]float64, k), offers: make([]offer, k), into: make([]uint16, k), reach: make([]float64, k)}
	for a, size := range m.sizes {
		m.into[a] = uint16(a)
		m.owns[a] = m.own(a)
		if size > 0 {
			m.alive = append(m.alive, uint32(a))
		}
	}
	for _, a := range m.alive {
		m.findOffer(int(a))
	}
	return m
}

// strides returns the steps in E from one block to the next, and from one of its cells on a side to the next.
func (m *merger) strides(side int) (own, other int) {
	if side == 1 {
		return 1, m.k
	}
	return m.k, 1
}

// price returns the change in length if a and b were one block, but for the global term. Under the Poisson laws, a third
// block matters only if both have links with it.
func (m *merger) price(a, b int) float64 {
	k := m.k
	e := m.links
	n := m.sizes
	change := m.block(n[a]+n[b], e[a*k+a]+e[a*k+b]+e[b*k+a]+e[b*k+b], m.out[a]+m.out[b], m.in[a]+m.in[b])
	change += m.described(a, b) - m.owns[a] - m.owns[b]
	for side := range m.sides {
		own, other := m.strides(side)
		change -= m.cell(e[a*own+b*other], n[a]*n[b])
		for _, block := range m.alive {
			l := int(block)
			x, y := e[a*own+l*other], e[b*own+l*other]
			if (x*y > 0 || m.law == bernoulli && x+y > 0) && l != a && l != b {
				change += m.cell(x+y, (n[a]+n[b])*n[l]) - m.cell(x, n[a]*n[l]) - m.cell(y, n[b]*n[l])
			}
		}
	}
	return change
}

// findOffer prices the partners of a. Each of them takes the offer too, if it has none so cheap.
func (m *merger) findOffer(a int) {
	m.offers[a] = offer{a, math.Inf(1)}
	for _, partner := range m.partners(a) {
		b := int(partner)
		if b == a {
			continue
		}
		price := m.price(a, b)
		if price < m.offers[a].price {
			m.offers[a] = offer{b, price}
		}
		if price < m.offers[b].price {
			m.offers[b] = offer{a, price}
		}
	}
}

// tolerance is the rise in a price, in nats, that is too small to look for a cheaper pair.
const tolerance = 1e-3

// next returns the cheapest pair. A merge changes all prices a little, so they are evaluated lazily (Minoux 1978): only
// the cheapest is priced again, until it stays the cheapest.
func (m *merger) next() (a, b int, price float64) {
	for {
		a = int(slices.MinFunc(m.alive, func(a, b uint32) int { return cmp.Compare(m.offers[a].price, m.offers[b].price) }))
		b = m.offers[a].partner
		if b != a && m.sizes[b] > 0 {
			price = m.price(a, b)
			if price <= m.offers[a].price+tolerance {
				return min(a, b), max(a, b), price
			}
		}
		m.findOffer(a)
	}
}

// pour moves one value into another.
func pour(values []float64, to, from int) {
	values[to] += values[from]
	values[from] = 0
}

// join makes b part of a.
func (m *merger) join(a, b int) {
	k := m.k
	for l := range k {
		pour(m.links, a*k+l, b*k+l)
	}
	for _, table := range [][]float64{m.links, m.sizes, m.attributes, m.known, m.out, m.in} {
		for byBlock := range slices.Chunk(table, k) {
			pour(byBlock, a, b)
		}
	}
	m.owns[a] = m.own(a)
	for l, to := range m.into {
		if to == uint16(b) {
			m.into[l] = uint16(a)
		}
	}
	m.alive = slices.DeleteFunc(m.alive, func(block uint32) bool { return int(block) == b })
	m.findOffer(a)
}

// planMerges returns the block that each joins, to leave target of them or, for 0, the stage of least length.
// That is sought all the way down to one block, because halves that are fitted to noise make the length rise at first.
func (f *fit) planMerges(target int) (into []uint16, err error) {
	m := f.newMerger()
	into = slices.Clone(m.into)
	var change, least float64
	for left := len(m.alive); err == nil && left > max(target, 1); left-- {
		a, b, price := m.next()
		change += price + m.global(float64(left-1)) - m.global(float64(left))
		m.join(a, b)
		if target > 0 || change < least {
			least = change
			copy(into, m.into)
		}
		err = f.engine.Err()
	}
	return into, err
}

// merge joins blocks as planMerges says, and counts the result.
func (f *fit) merge(target int) error {
	into, err := f.planMerges(target)
	if err != nil {
		return err
	}
	numbers, k := renumber(len(into), func(block int) bool { return int(into[block]) == block })
	f.relabel(func(_ uint32, label uint16) uint16 { return numbers[into[label]] })
	return f.count(k)
}

// nestStep is the least factor by which the blocks of two levels differ.
const nestStep = 2

// nest merges the blocks down to two, and returns the stages at even steps of the logarithm of their number.
// It uses up the statistics.
func (f *fit) nest() (merges [][]uint32, err error) {
	m := f.newMerger()
	left := len(m.alive)
	step := max(nestStep, math.Pow(float64(left)/2, 1.0/(model.MostLevels-1)))
	for target := float64(left) / step; math.Round(target) >= 2 && err == nil; target /= step {
		for ; left > int(math.Round(target)); left-- {
			a, b, _ := m.next()
			m.join(a, b)
		}
		into := make([]uint32, m.k)
		for block, to := range m.into {
			into[block] = uint32(to)
		}
		merges = append(merges, into)
		err = f.engine.Err()
	}
	return merges[:min(len(merges), model.MostLevels-1)], err
}
