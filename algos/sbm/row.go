package sbm

// This file has a node's row, and the sparse sums of rows.

import "github.com/kithdb/kithdb/algos/model"

// unit is a whole weight. Weights are multiples of 1/unit, so that sums of their products are exact.
const unit = 1024

type entry struct{ block, weight uint16 }

func (e entry) share() float32 { return float32(e.weight) / unit }

// A mixture lists blocks by falling weight. The zero mixture is a node that has not been placed.
type mixture [model.Slots]entry

// A row is a node's unknowns.
type row struct {
	theta [2]float32 // the degree out and in for dc, and otherwise 1
	now   mixture    // τ, as neighbours read it
	mean  mixture    // SAEM's running mean of posteriors
}

func pure(block uint16) mixture { return mixture{{block, unit}} }

func (m *mixture) placed() bool { return m[0].weight > 0 }

func (m *mixture) used() []entry {
	for i, e := range m {
		if e.weight == 0 {
			return m[:i]
		}
	}
	return m[:]
}

// answer returns the mixture that a user gets.
func (f *fit) answer(r *row) *mixture {
	if f.algorithm == SAEM {
		return &r.mean
	}
	return &r.now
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

// A profile is a sparse sum of mixtures.
type profile struct {
	weights []float32 // by block
	used    []uint32
}

func (p *profile) reset() {
	for _, block := range p.used {
		p.weights[block] = 0
	}
	p.used = p.used[:0]
}

func (p *profile) addBlock(block uint16, weight float32) {
	if p.weights[block] == 0 {
		p.used = append(p.used, uint32(block))
	}
	p.weights[block] += weight
}

func (p *profile) add(m *mixture, scale float32) {
	scale /= unit
	for _, e := range m {
		if e.weight == 0 {
			return
		}
		p.addBlock(e.block, scale*float32(e.weight))
	}
}
