package start

import (
	"math"
	"math/bits"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/work"
)

// A tally sums link weights by label. Where the budget has room for it, it keeps a sum for every label, which needs no
// branch. Otherwise it uses a hash table sized to the list. Both give the same votes in the same order.
type tally struct {
	sums  []float32 // by label, or nil
	slots []uint32  // an index in votes, plus 1
	votes []vote    // in the order first met
}

// tallyNeeds returns the memory of a tally over so many labels, and how many it may keep sums for.
func tallyNeeds(s *work.Space, labels int) (needs engine.Needs, sums int) {
	if labels <= 1<<20 && int64(4*labels*s.Threads) <= s.Budget.Free()/8 {
		sums = labels
	}
	return engine.Needs{BytesPerEntry: BytesPerEntry, BytesPerThread: 4 * sums}, sums
}

type vote struct {
	label  uint32
	weight float32
}

// BytesPerEntry is a tally's memory for each entry of a list, with the labels that it is given.
const BytesPerEntry = 48

// count returns the weight on each label but own. Weights is empty if all are 1.
func (t *tally) count(labels []uint32, weights []float32, own uint32) []vote {
	if len(t.sums) > 0 {
		return t.countDensely(labels, weights, own)
	}
	shift := uint(bits.LeadingZeros32(uint32(len(labels)|3))) - 2
	t.slots, t.votes = flat.Resize(t.slots, 1<<(32-shift)), flat.Resize(t.votes, len(labels))
	slots, votes, n, weight := t.slots, t.votes, uint32(0), float32(1)
	clear(slots)
	for i, label := range labels {
		if label == own {
			continue
		} else if len(weights) > 0 {
			weight = weights[i]
		}
		for h := label * 0x9e3779b1 >> (shift % 32); ; h = (h + 1) & uint32(len(slots)-1) {
			if at := slots[h]; at == 0 {
				votes[n] = vote{label, weight}
				n++
				slots[h] = n
				break
			} else if votes[at-1].label == label {
				votes[at-1].weight += weight
				break
			}
		}
	}
	return votes[:n]
}

func (t *tally) countDensely(labels []uint32, weights []float32, own uint32) []vote {
	t.votes = flat.Resize(t.votes, len(labels)+1)
	sums, votes, n, weight := t.sums, t.votes, 0, float32(1)
	sums[own] = 1 // as if it had been met
	for i, label := range labels {
		if len(weights) > 0 {
			weight = weights[i]
		}
		sum := sums[label]
		sums[label], votes[n].label = sum+weight, label
		n += int((math.Float32bits(sum) - 1) >> 31) // 1 if the sum was 0
	}
	sums[own] = 0
	for i := range votes[:n] {
		v := &votes[i]
		v.weight, sums[v.label] = sums[v.label], 0
	}
	return votes[:n]
}

// weigh returns the weight of the links to label own, and of all links.
func weigh(labels []uint32, weights []float32, own uint32) (inside, all float64) {
	if len(weights) == 0 {
		n := 0
		for _, label := range labels {
			if label == own {
				n++
			}
		}
		return float64(n), float64(len(labels))
	}
	for i, label := range labels {
		mine := math.Float32bits(weights[i])
		if label != own {
			mine = 0
		}
		inside, all = inside+float64(math.Float32frombits(mine)), all+float64(weights[i])
	}
	return inside, all
}

// gather looks up the label of each node in one loop, so that the cache misses overlap.
func gather(buf, labels, nodes []uint32) []uint32 {
	buf = flat.Resize(buf, len(nodes))
	for i, j := range nodes {
		buf[i] = labels[j]
	}
	return buf
}
