package sbm

// This file has the choice of the blocks with which a merge is worth pricing.

import "github.com/kithdb/kithdb/algos/model"

const (
	// While at most allPartners blocks are left, every pair is priced.
	allPartners = 32
	// Otherwise a block tries so many by their links. A price takes K steps, so all of them would take K³.
	linkedPartners = 8
	// Two steps lead through so many blocks.
	strongestLinks = 8
	// It also tries the smallest blocks, which are the cheapest where links say nothing.
	smallPartners = 2
)

type rankedBlock = model.Share[float64]

// partners returns the blocks that a might join.
func (m *merger) partners(a int) (blocks []uint32) {
	if len(m.alive) <= allPartners {
		return m.alive
	}
	m.walk(a)
	linked := make([]rankedBlock, 0, linkedPartners)
	small := make([]rankedBlock, 0, smallPartners)
	for _, b := range m.alive {
		if int(b) == a {
			continue
		}
		small = model.Insert(small, rankedBlock{Community: b, Weight: -m.sizes[b]})
		if m.reach[b] > 0 {
			linked = model.Insert(linked, rankedBlock{Community: b, Weight: m.reach[b] / m.volume(b)})
		}
	}
	for _, b := range append(linked, small...) {
		blocks = append(blocks, b.Community)
	}
	return blocks
}

func (m *merger) volume(block uint32) float64 { return m.out[block] + m.in[block] }

// walk sets the reach to where a link of a and then one back lead, Σ_l E_al E_bl/T_l, as in the proposals of Peixoto
// (2014). That finds the blocks that link as a does, whether or not they link with a.
func (m *merger) walk(a int) {
	clear(m.reach)
	for side := range m.sides {
		own, other := m.strides(side)
		strongest := make([]rankedBlock, 0, strongestLinks)
		for _, l := range m.alive {
			if e := m.links[a*own+int(l)*other]; e > 0 {
				strongest = model.Insert(strongest, rankedBlock{Community: l, Weight: e})
			}
		}
		back, across := m.strides(m.sides - 1 - side)
		for _, l := range strongest {
			links := m.links[int(l.Community)*back:]
			share := l.Weight / m.volume(l.Community)
			for _, b := range m.alive {
				m.reach[b] += float64(share * links[int(b)*across])
			}
		}
	}
}
