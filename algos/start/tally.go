package start

import (
	"math/bits"

	"github.com/kithdb/kithdb/internal/flat"
)

// A tally sums link weights by label, in a hash table sized to the list, so that no thread needs an array of length N.
type tally struct {
	slots []uint32 // an index in votes, plus 1
	votes []vote   // in the order first met
}

type vote struct {
	label  uint32
	weight float32
}

// tallyBytes is a tally's memory for each entry of a list, with the labels that it is given.
const tallyBytes = 48

// count returns the weight on each label but own. Weights is empty if all are 1.
func (t *tally) count(labels []uint32, weights []float32, own uint32) []vote {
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
		w := float64(weights[i])
		if all += w; label == own {
			inside += w
		}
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
