package index

// This file finds the weighted files that list every edge both ways, whose weights must not be doubled.

import (
	"math"

	"github.com/kithdb/kithdb/internal/keyed"
)

// mirrorSums has an antisymmetric checksum for each file: Σ h(a, b, w) − h(b, a, w) over its rows, modulo 2⁶⁴.
// It is 0 if every row has a mirror image, and otherwise only by a chance of 2⁻⁶⁴. It needs no sort and no memory.
type mirrorSums []uint64

// add takes rows as two keys and a weight each.
func (m *mirrorSums) add(file int, keys []uint64, weights []float32) {
	for len(*m) <= file {
		*m = append(*m, 0)
	}
	sum := (*m)[file]
	for i, weight := range weights {
		if weight > 0 {
			sum += mirrorTerm(keys[2*i], keys[2*i+1], weight)
		}
	}
	(*m)[file] = sum
}

func mirrorTerm(from, to uint64, weight float32) uint64 {
	return hashRow(from, to, weight) - hashRow(to, from, weight)
}

func hashRow(from, to uint64, weight float32) uint64 {
	return keyed.With(keyed.Mix(from)+uint64(math.Float32bits(weight))<<32, to)
}

// fileScales returns the factor on each file's weights.
func (b *Builder) fileScales() []float32 {
	scales := make([]float32, len(b.interner.mirrors))
	b.counts.Mirrored = 0
	for file, sum := range b.interner.mirrors {
		scales[file] = b.counts.scaleOf(&b.info, b.mayMirror[file] && sum == 0)
	}
	return scales
}

// scaleOf returns the factor on the weights of a file: ½ if it is mirrored, which it then counts, and otherwise 1.
func (c *Counts) scaleOf(g *Info, symmetric bool) float32 {
	if !symmetric || !g.Weighted || g.Directed {
		return 1
	}
	c.Mirrored++
	return 0.5
}
