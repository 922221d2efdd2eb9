package sbm

// This file has the merging of blocks.

import (
	"math"
	"slices"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/internal/flat"
)

// A merger joins the cheapest pair of blocks again and again, the agglomerative heuristic of Peixoto (2014). It works on
// the counted tables alone, and uses them up.
type merger struct {
	*code
	owns     []float64
	prices   engine.Array[float64] // by pair; a price may be stale
	cheapest []int                 // for each b, the a < b of least price, or −1
	into     []uint16
}

// pairs returns the number of pairs among k blocks.
func pairs(k int) int { return k * (k - 1) / 2 }

// pair numbers the pair a < b.
func pair(a, b int) uint32 { return uint32(pairs(b) + a) }

// unpair is the inverse of pair.
func unpair(number uint32) (a, b int) {
	b = int((1 + math.Sqrt(float64(1+8*number))) / 2)
	return int(number) - pairs(b), b
}

// newMerger prices every pair.
func (f *fit) newMerger() (m *merger, err error) {
	k := f.stats.k
	m = &merger{code: f.code(), owns: make([]float64, k), cheapest: make([]int, k), into: make([]uint16, k)}
	m.prices, err = engine.NewArray[float64](f.engine, pairs(k), tableMemory)
	if err != nil {
		return nil, err
	}
	for a := range k {
		m.into[a] = uint16(a)
		m.owns[a] = m.own(a)
	}
	m.prices.Update(func(number uint32, _ float64) float64 {
		if f.engine.Err() != nil { // all prices take K³ steps, which is too long to wait
			return 0
		}
		return m.price(unpair(number))
	})
	for b := range k {
		m.findCheapest(b)
	}
	return m, f.engine.Err()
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
		own, other := k, 1 // the strides of E
		if side == 1 {
			own, other = other, own
		}
		change -= m.cell(e[a*own+b*other], n[a]*n[b])
		for l, i, j := 0, a*own, b*own; l < k; l, i, j = l+1, i+other, j+other {
			x, y := e[i], e[j]
			if (x*y > 0 || m.law == bernoulli && x+y > 0) && l != a && l != b {
				change += m.cell(x+y, (n[a]+n[b])*n[l]) - m.cell(x, n[a]*n[l]) - m.cell(y, n[b]*n[l])
			}
		}
	}
	return change
}

func (m *merger) lastPrice(a, b int) float64 { return m.prices.At(pair(a, b)) }

func (m *merger) findCheapest(b int) {
	m.cheapest[b] = -1
	least := math.Inf(1)
	for a := range b {
		if price := m.lastPrice(a, b); price < least && m.sizes[a] > 0 && m.sizes[b] > 0 {
			m.cheapest[b] = a
			least = price
		}
	}
}

// tolerance is the rise in a price, in nats, that is too small to look for a cheaper pair.
const tolerance = 1e-3

// next returns the cheapest pair. A merge changes all prices a little, so they are evaluated lazily (Minoux 1978): only
// the cheapest is priced again, until it stays the cheapest.
func (m *merger) next() (a, b int, price float64) {
	for {
		least := math.Inf(1)
		for y, x := range m.cheapest {
			if x >= 0 && m.lastPrice(x, y) < least {
				a, b = x, y
				least = m.lastPrice(x, y)
			}
		}
		price = m.price(a, b)
		m.prices.Set(pair(a, b), price)
		if price <= least+tolerance {
			return a, b, price
		}
		m.findCheapest(b)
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
	for l := range k {
		if m.into[l] == uint16(b) {
			m.into[l] = uint16(a)
		}
		if l != a && m.sizes[l] > 0 {
			m.prices.Set(pair(min(a, l), max(a, l)), m.price(a, l))
		}
	}
	for l := a; l < k; l++ {
		was := m.cheapest[l]
		switch {
		case l == a || l == b || was == a || was == b:
			m.findCheapest(l)
		case was >= 0 && m.lastPrice(a, l) < m.lastPrice(was, l):
			m.cheapest[l] = a
		}
	}
}

// planMerges returns the block that each joins, to leave target of them or, for 0, the stage of least length.
// That is sought all the way down to one block, because halves that are fitted to noise make the length rise at first.
func (f *fit) planMerges(target int) (into []uint16, err error) {
	m, err := f.newMerger()
	if err != nil {
		return nil, err
	}
	defer m.prices.Close()
	into = slices.Clone(m.into)
	var change, least float64
	for left := m.k; err == nil && left > max(target, 1); left-- {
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
	f.relabel(func(_ uint32, label uint16) uint16 { return into[label] })
	return f.count()
}

// nestStep is the least factor by which the blocks of two levels differ.
const nestStep = 2

// nest merges the blocks down to two, and returns the stages at even steps of the logarithm of their number.
// It uses up the statistics.
func (f *fit) nest() (merges [][]uint32, err error) {
	m, err := f.newMerger()
	if err != nil {
		return nil, err
	}
	defer m.prices.Close()
	left := 0
	for _, size := range m.sizes {
		left += flat.Count(size > 0)
	}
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
