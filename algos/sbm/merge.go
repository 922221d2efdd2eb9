package sbm

import (
	"math"
	"slices"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/parallel"
)

// A merger joins blocks on the counted tables alone, which it uses up.
type merger struct {
	*ruler
	owns     []float64
	prices   []float64 // of the pair a < b at b(b−1)/2 + a; a price may be stale
	cheapest []int     // the a of least price for each b, or −1
	into     []uint16
}

// price returns the change in length if a and b were one block, but for the global term.
func (m *merger) price(a, b int) float64 {
	k, e, n := m.k, m.links, m.sizes
	change := m.block(n[a]+n[b], e[a*k+a]+e[a*k+b]+e[b*k+a]+e[b*k+b], m.out[a]+m.out[b], m.in[a]+m.in[b])
	change += m.described(a, b) - m.owns[a] - m.owns[b]
	for side := range m.sides {
		block, other := k, 1
		if side == 1 {
			block, other = 1, k
		}
		change -= m.cell(e[a*block+b*other], n[a]*n[b])
		for l, i, j := 0, a*block, b*block; l < k; l, i, j = l+1, i+other, j+other {
			if x, y := e[i], e[j]; (x*y > 0 || m.link == bernoulli && x+y > 0) && l != a && l != b {
				change += m.cell(x+y, (n[a]+n[b])*n[l]) - m.cell(x, n[a]*n[l]) - m.cell(y, n[b]*n[l])
			}
		}
	}
	return change
}

func (m *merger) row(b int) []float64 { return m.prices[b*(b-1)/2:][:b] }

func (m *merger) findCheapest(b int) {
	m.cheapest[b] = -1
	least := math.Inf(1)
	for a, price := range m.row(b) {
		if price < least && m.sizes[a] > 0 && m.sizes[b] > 0 {
			m.cheapest[b], least = a, price
		}
	}
}

// next returns the cheapest pair, whose price it has made sure of.
func (m *merger) next() (a, b int, price float64) {
	for {
		price = math.Inf(1)
		for y, x := range m.cheapest {
			if x >= 0 && m.row(y)[x] < price {
				a, b, price = x, y, m.row(y)[x]
			}
		}
		if m.row(b)[a] = m.price(a, b); m.row(b)[a] <= price+1e-3 {
			return a, b, m.row(b)[a]
		}
		m.findCheapest(b)
	}
}

// join makes b part of a.
func (m *merger) join(a, b int) {
	k := m.k
	pour := func(values []float64, a, b int) { values[a], values[b] = values[a]+values[b], 0 }
	for l := range k {
		pour(m.links, a*k+l, b*k+l)
	}
	for _, table := range [][]float64{m.links, m.sizes, m.attributes, m.known, m.out, m.in} {
		for row := range slices.Chunk(table, k) {
			pour(row, a, b)
		}
	}
	m.owns[a] = m.own(a)
	for l := range k {
		if m.into[l] == uint16(b) {
			m.into[l] = uint16(a)
		}
		if l != a && m.sizes[l] > 0 {
			m.row(max(a, l))[min(a, l)] = m.price(a, l)
		}
	}
	for l := a; l < k; l++ {
		if was := m.cheapest[l]; l == a || l == b || was == a || was == b {
			m.findCheapest(l)
		} else if was >= 0 && m.row(l)[a] < m.row(l)[was] {
			m.cheapest[l] = a
		}
	}
}

// planMerges returns the block that each joins, to leave target of them or, for 0, the stage of least length.
// That is sought all the way down to one block, because halves that are fitted to noise make the length rise at first.
func (f *fit) planMerges(target int) (into []uint16, err error) {
	k := f.stats.k
	m := &merger{ruler: f.ruler(), owns: make([]float64, k), cheapest: make([]int, k), into: make([]uint16, k)}
	if m.prices, err = engine.NewTable[float64](f.engine, k*(k-1)/2, tableMemory); err != nil {
		return nil, err
	}
	defer engine.FreeTable(f.engine, m.prices)
	for a := range k {
		m.into[a], m.owns[a] = uint16(a), m.own(a)
	}
	err = parallel.For(1, k, func(_, b int) error {
		for a := range b {
			m.row(b)[a] = m.price(a, b)
		}
		m.findCheapest(b)
		return f.engine.Err()
	})
	into = slices.Clone(m.into)
	change, least := 0.0, 0.0
	for left := k; err == nil && left > max(target, 1); left-- {
		a, b, price := m.next()
		change += price + m.global(float64(left-1)) - m.global(float64(left))
		if m.join(a, b); target > 0 || change < least {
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
	f.relabel(func(_ int, label uint16) uint16 { return into[label] })
	return f.count(true)
}
