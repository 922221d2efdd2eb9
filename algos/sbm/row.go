package sbm

// This file has a node's row.

import "github.com/kithdb/kithdb/algos/model"

// unit is a whole weight in a mixture.
const unit = 1024

type entry struct{ block, weight uint16 }

func (e entry) share() float32 { return float32(e.weight) / unit }

// A mixture lists blocks by falling weight. The zero mixture is a node that has not been placed.
type mixture [model.Slots]entry

// A row is a node's unknowns in the last passes.
type row struct {
	place
	answer mixture // what a user gets: the posterior, its best block for CEM, or its running mean for SAEM
}

// set gives a row a mixture, and the stance of its first two blocks.
func (r *row) set(m mixture) {
	r.answer = m
	r.stance = 0
	if m[0].weight > 0 {
		r.stance = between(uint32(m[0].block), uint32(m[1].block), m[1].share()/m[0].share())
	}
}

func pure(block uint16) mixture { return mixture{{block, unit}} }

func (m *mixture) used() []entry {
	for i, e := range m {
		if e.weight == 0 {
			return m[:i]
		}
	}
	return m[:]
}

// A chance is a block with a weight of any scale.
type chance struct {
	block  uint32
	weight float32
}

// truncate keeps the largest chances, and of equal ones the earlier. It rounds their weights down, and gives the
// remainder to the first.
func truncate(chances []chance) (m mixture) {
	if len(chances) == 1 && chances[0].weight > 0 { // most nodes are sure of their block
		return pure(uint16(chances[0].block))
	}
	top := make([]model.Share[float32], 0, model.Slots)
	for position, c := range chances {
		top = model.Insert(top, model.Share[float32]{Community: uint32(position), Weight: c.weight})
	}
	total := float32(0)
	for _, s := range top {
		total += s.Weight
	}
	if total == 0 {
		return m
	}
	m = pure(uint16(chances[top[0].Community].block))
	for i, s := range top[1:] {
		weight := uint16(s.Weight / total * unit)
		if weight == 0 {
			break
		}
		m[i+1] = entry{uint16(chances[s.Community].block), weight}
		m[0].weight -= weight
	}
	return m
}
