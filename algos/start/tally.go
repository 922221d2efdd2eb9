package start

import (
	"math"
	"math/bits"
	"slices"

	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/vec"
)

// A tally sums link weights by label, in a hash table that is so empty that its loop hardly ever branches.
type tally struct {
	slots []uint64 // a label above its count, or the bits of its weight; all 0 between calls
	used  []uint32
}

type vote struct {
	label  uint32
	weight float32
}

// BytesPerEntry is a tally's memory for each entry of a list, with the labels that it is given and the votes.
const BytesPerEntry = 48

// tallyBytes bounds the table of a short list.
const tallyBytes = 8 << 15

// count appends the weight on each label but own that has at least so much, in the order first met.
// Weights is empty if all are 1.
func (t *tally) count(votes []vote, labels []uint32, weights []float32, own uint32, least float32) []vote {
	size := bits.Len(uint(max(2*len(labels), min(16*len(labels), tallyBytes/8-1), 1<<10)))
	if len(t.slots) < 1<<size {
		t.slots = make([]uint64, 1<<size)
	}
	t.used = flat.Resize(t.used, len(labels))
	slots := t.slots[:1<<size]
	var used []uint32
	if len(weights) == 0 {
		used = countOnes(slots, t.used, labels)
	} else {
		used = addWeights(slots, t.used, labels, weights)
	}
	n := len(votes)
	votes = slices.Grow(votes, len(used))[:n+len(used)]
	for _, h := range used {
		label, sum := uint32(slots[h]>>32), uint32(slots[h])
		if slots[h] = 0; len(weights) == 0 {
			sum = math.Float32bits(float32(int64(sum)))
		}
		votes[n] = vote{label, math.Float32frombits(sum)}
		n += flat.Count(sum >= math.Float32bits(least)) & flat.Count(label != own)
	}
	return votes[:n]
}

// find returns the slot of a label, and what it holds.
func find(slots []uint64, label uint32) (h, slot uint64) {
	for h = uint64(label*0x9e3779b1) * uint64(len(slots)) >> 32; ; h = (h + 1) & uint64(len(slots)-1) {
		if slot = slots[h]; (slot>>32^uint64(label))*uint64(uint32(slot)) == 0 {
			return h, slot
		}
	}
}

func countOnes(slots []uint64, used, labels []uint32) []uint32 {
	n := 0
	for _, label := range labels {
		h, slot := find(slots, label)
		slots[h], used[n] = uint64(label)<<32|slot+1, uint32(h)
		n += flat.Count(slot == 0)
	}
	return used[:n]
}

func addWeights(slots []uint64, used, labels []uint32, weights []float32) []uint32 {
	n := 0
	for i, label := range labels {
		h, slot := find(slots, label)
		slots[h], used[n] = uint64(label)<<32|uint64(math.Float32bits(math.Float32frombits(uint32(slot))+weights[i])), uint32(h)
		n += flat.Count(slot == 0)
	}
	return used[:n]
}

// weigh returns the weight of the links to label own, and of all links.
func weigh(labels []uint32, weights []float32, own uint32) (inside, all float64) {
	if len(weights) == 0 {
		n := 0
		for _, label := range labels {
			n += flat.Count(label == own)
		}
		return float64(n), float64(len(labels))
	}
	for i, label := range labels {
		mine := math.Float32bits(weights[i]) & -uint32(flat.Count(label == own))
		inside, all = inside+float64(math.Float32frombits(mine)), all+float64(weights[i])
	}
	return inside, all
}

// gather looks up the label of each node.
func gather(buf, labels, nodes []uint32) []uint32 {
	buf = flat.Resize(buf, len(nodes))
	vec.Gather(buf, labels, nodes)
	return buf
}
