package sbm

// This file has the M-step for the attributes of nodes.

import (
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/internal/special"
)

// weighAttributes is the M-step for attributes, which are independent given the block. It fills their vectors, and
// returns for each block the term of the absent ones. A missing categorical value adds nothing.
//
//	binary: β = (F_ak + 1)/(n_k + 1/β⁰_a); its vector has ln(β/(1 − β)), and each block gets ln(1 − β)
//	categorical with V values: ln((F_vk + 1)/(Σ_u F_uk + V))
func (f *fit) weighAttributes(t *tables) (absent []float64) {
	s := f.stats
	absent = make([]float64, t.k)
	nodes := sum(s.sizes)
	known := f.known()
	for a, column := range f.Columns {
		counts := s.attributes[a*t.k:][:t.k]
		vector := t.vector(t.attributes + uint32(a))
		prior := priorOf(counts, nodes)
		for block, count := range counts {
			if column != model.Binary {
				vector[block] = float32(special.Ln((count + 1) / (known[column*t.k+block] + f.Values[column])))
				continue
			}
			lacking := special.Above0(s.sizes[block]-count) + prior
			vector[block] = float32(special.Ln((count + 1) / lacking))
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
	known := make([]float64, len(f.Values)*k)
	for a, column := range f.Columns {
		if column == model.Binary {
			continue
		}
		for block, count := range f.stats.attributes[a*k:][:k] {
			known[column*k+block] += count
		}
	}
	return known
}
