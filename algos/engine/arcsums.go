package engine

import (
	"math/bits"
	"slices"

	"github.com/kithdb/kithdb/internal/flat"
)

// arcUnit is the fixed point in which the weights of repeated arcs add, so that their order does not matter.
const arcUnit = 1 << 24

// arcSums add up the arcs from one node in a dense table: the sparse accumulator of Gilbert, Moler and Schreiber (1992).
type arcSums struct {
	sums    []int64  // by label, and 0 between nodes
	touched []uint32 // the labels with a sum
	// A bit for each label, and a bit for each word of those, put the labels in order.
	bits, words []uint64
}

// arcSumsBytes is their memory for so many labels.
func arcSumsBytes(labels int) int { return 12*labels + labels/7 }

func newArcSums(labels int) *arcSums {
	return &arcSums{flat.Zeros[int64](labels), make([]uint32, 0, labels+1), make([]uint64, labels/64+1), make([]uint64, labels/64/64+1)}
}

// add adds arcs whose weights are words of a record, or empty if all are 1.
func (a *arcSums) add(to, weights []uint32, whole bool) (total int64) {
	sums, touched, n := a.sums, a.touched[:cap(a.touched)], len(a.touched)
	weight := int64(arcUnit)
	for i, label := range to {
		if i < len(weights) {
			weight = unitsOf(weights[i], whole)
		}
		touched[n] = label
		n += flat.Count(sums[label] == 0)
		sums[label] += weight
		total += weight
	}
	a.touched = touched[:n]
	return total
}

// subtract takes away other sums, and clears those.
func (a *arcSums) subtract(other *arcSums) {
	for _, label := range other.touched {
		a.sums[label] = max(0, a.sums[label]-other.sums[label])
		other.sums[label] = 0
	}
	other.touched = other.touched[:0]
}

// drop forgets the labels whose sums are under a bound.
func (a *arcSums) drop(least int64) {
	n := 0
	for _, label := range a.touched {
		keep := flat.Count(a.sums[label] >= least)
		a.sums[label] *= int64(keep)
		a.touched[n] = label
		n += keep
	}
	a.touched = a.touched[:n]
}

// order sorts the touched labels. The bits pay unless the labels are few, or few for the words to be searched.
func (a *arcSums) order() {
	if n := len(a.touched); n <= 8 || 16*n < len(a.words) {
		slices.Sort(a.touched)
		return
	}
	for _, label := range a.touched {
		a.bits[label/64] |= 1 << (label % 64)
		a.words[label/64/64] |= 1 << (label / 64 % 64)
	}
	touched := a.touched[:0]
	for high, words := range a.words {
		for ; words != 0; words &= words - 1 {
			word := high*64 + bits.TrailingZeros64(words)
			for set := a.bits[word]; set != 0; set &= set - 1 {
				touched = append(touched, uint32(word*64+bits.TrailingZeros64(set)))
			}
			a.bits[word] = 0
		}
		a.words[high] = 0
	}
}
