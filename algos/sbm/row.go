package sbm

import (
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/flat"
)

// unit is a whole weight. Weights are multiples of 1/unit, so that sums of their products are exact.
const unit = 1024

// RowBytes is the size of a row.
var RowBytes = flat.Size[row]()

type entry struct{ block, weight uint16 }

func (e entry) share() float32 { return float32(e.weight) / unit }

// A mixture lists blocks by falling weight. The zero mixture is a node that has not been placed.
type mixture [membership.Slots]entry

type row struct {
	theta [2]float32 // the degree out and in for dc, and otherwise 1
	now   mixture    // τ, as neighbours read it
	mean  mixture    // SAEM's running mean of posteriors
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

// truncate keeps the largest chances. It rounds their weights down, and gives the remainder to the first.
func truncate(chances []chance) (m mixture) {
	var top [membership.Slots]chance
	for _, c := range chances {
		if at := len(top) - 1; c.weight > top[at].weight {
			for ; at > 0 && c.weight > top[at-1].weight; at-- {
				top[at] = top[at-1]
			}
			top[at] = c
		}
	}
	total := float32(0)
	for _, c := range top {
		total += c.weight
	}
	if total == 0 {
		return m
	}
	m[0] = entry{uint16(top[0].block), unit}
	for i := 1; i < len(top); i++ {
		weight := uint16(top[i].weight / total * unit)
		if weight == 0 {
			break
		}
		m[i], m[0].weight = entry{uint16(top[i].block), weight}, m[0].weight-weight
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

func (p *profile) add(m *mixture, scale float32) {
	scale /= unit
	for _, e := range m {
		if e.weight == 0 {
			return
		} else if p.weights[e.block] == 0 {
			p.used = append(p.used, uint32(e.block))
		}
		p.weights[e.block] += scale * float32(e.weight)
	}
}
