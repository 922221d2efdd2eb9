package sbm

// This file has what a node shows its neighbours, and the sums of that.

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/flat"
)

// A stance is a node's two likeliest blocks and the share of the first, in one word. That is all that neighbours read,
// so it serves as the row's summary, and no row is ever mixed. The zero stance is a node that has not been placed.
type stance uint32

const (
	blockBits = 11 // for twice MostBlocks, as a split leaves them
	blockMask = 1<<blockBits - 1
	// whole is the share of a node that is sure. Shares are multiples of 1/whole, so sums of their products are exact.
	whole = 256
)

// sure returns the stance of a node that is wholly in one block.
func sure(block uint32) stance { return stance(block | whole<<(2*blockBits)) }

// between returns the stance of a node whose second block has these odds against the first, which are at most 1.
func between(first, second uint32, odds float32) stance {
	share := uint32(whole/(1+odds) + 0.5)
	if share == whole {
		return sure(first)
	}
	return stance(first | second<<blockBits | share<<(2*blockBits))
}

func (s stance) placed() bool   { return s != 0 }
func (s stance) first() uint32  { return uint32(s) & blockMask }
func (s stance) second() uint32 { return uint32(s) >> blockBits & blockMask }
func (s stance) share() float32 { return float32(s>>(2*blockBits)) / whole }

// each passes the blocks with their shares τ.
func (s stance) each(f func(block uint32, share float32)) {
	if !s.placed() {
		return
	}
	f(s.first(), s.share())
	if s.share() < 1 {
		f(s.second(), 1-s.share())
	}
}

// A place is all that a search keeps of a node.
type place struct {
	stance stance
	theta  [2]float32 // the degree out and in for dc, and otherwise 1
}

func (p *place) summary() uint32 { return uint32(p.stance) }

// addTo adds θτ to the totals U, or with sign −1 takes it out.
func (p *place) addTo(totals engine.Sums, sign int64) {
	p.stance.each(func(block uint32, share float32) {
		totals.AddTimes(int(block), float64(share)*float64(p.theta[0]), sign)
		if p.theta[1] > 0 {
			totals.AddTimes(len(totals)/2+int(block), float64(share)*float64(p.theta[1]), sign)
		}
	})
}

// A profile is a sparse sum of stances.
type profile struct {
	weights []float32 // by block
	used    []uint32  // with room for one more than all blocks
}

func newProfile(k int) profile { return profile{make([]float32, k), make([]uint32, 0, k+1)} }

func (p *profile) reset() {
	for _, block := range p.used {
		p.weights[block] = 0
	}
	p.used = p.used[:0]
}

// add adds a positive weight. Whether the block is new is too random for a branch.
func (p *profile) add(block uint32, weight float32) {
	n := len(p.used)
	p.used[:n+1][n] = block
	p.used = p.used[:n+flat.Count(math.Float32bits(p.weights[block]) == 0)]
	p.weights[block] += weight
}

// gather sets the profile to c_l = Σ_j A_ij τ_jl. Weights is empty if all are 1.
func (p *profile) gather(stances []uint32, weights []float32) {
	p.reset()
	sums, used := p.weights, p.used[:cap(p.used)]
	n := 0
	y := float32(1)
	for i, word := range stances {
		s := stance(word)
		if !s.placed() {
			continue
		}
		if i < len(weights) {
			y = weights[i]
		}
		first, second, share := s.first(), s.second(), s.share()
		used[n] = first
		n += flat.Count(math.Float32bits(sums[first]) == 0)
		sums[first] += float32(y * share)
		if s < sure(0) { // the share is in the top bits, so this means that it is below 1
			used[n] = second
			n += flat.Count(math.Float32bits(sums[second]) == 0)
			sums[second] += float32(y * (1 - share))
		}
	}
	p.used = used[:n]
}
