package multilevel

import (
	"math"
	"math/bits"
	"slices"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/flat"
)

// A tally sums link weights by label, in a hash table that is so empty that its loop hardly ever branches.
type tally struct {
	slots []slot // all 0 between calls
	used  []uint32
}

// A slot has a label above its sum, so that one read gives both. The sum is a count, or the bits of a weight.
type slot uint64

func (s slot) label() uint32 { return uint32(s >> 32) }
func (s slot) sum() uint32   { return uint32(s) }

// takes reports whether the slot has the label or is empty, with one branch for both.
func (s slot) takes(label uint32) bool { return uint64(s.label()^label)*uint64(s.sum()) == 0 }

// A vote is the link weight from a node to one label.
type vote struct {
	label  uint32
	weight float32
}

const (
	// tallyBytesPerEntry is a tally's memory for each entry of a list, with the labels that it is given and the votes.
	tallyBytesPerEntry = 48
	// tallyBytes bounds the table of a short list, which has 16 slots for each entry while they fit the cache.
	tallyBytes = 8 << 13
)

// count appends the weight on each label but own that has at least so much, in the order first met.
// Weights is empty if all are 1.
func (t *tally) count(votes []vote, labels []uint32, weights []float32, own uint32, least float32) []vote {
	size := 1 << bits.Len(uint(max(2*len(labels), min(16*len(labels), tallyBytes/8-1), 1<<10)))
	if len(t.slots) < size {
		t.slots = flat.Zeros[slot](size)
	}
	t.used = flat.Resize(t.used, len(labels))
	slots := t.slots[:size]
	var used []uint32
	if len(weights) == 0 {
		used = countOnes(slots, t.used, labels)
	} else {
		used = addWeights(slots, t.used, labels, weights)
	}
	n := len(votes)
	votes = slices.Grow(votes, len(used))[:n+len(used)]
	for _, h := range used {
		label, sum := slots[h].label(), slots[h].sum()
		slots[h] = 0
		if len(weights) == 0 {
			sum = math.Float32bits(float32(int64(sum)))
		}
		votes[n] = vote{label, math.Float32frombits(sum)}
		n += flat.Count(sum >= math.Float32bits(least)) & flat.Count(label != own) // positive floats order as their bits do
	}
	return votes[:n]
}

// find returns the place of a label by Fibonacci hashing and linear probing, and what it holds.
func find(slots []slot, label uint32) (h uint64, s slot) {
	const golden = 0x9e3779b1
	for h = uint64(label*golden) * uint64(len(slots)) >> 32; ; h = (h + 1) & uint64(len(slots)-1) {
		if s := slots[h]; s.takes(label) {
			return h, s
		}
	}
}

func countOnes(slots []slot, used, labels []uint32) []uint32 {
	n := 0
	for _, label := range labels {
		h, s := find(slots, label)
		slots[h] = slot(label)<<32 | s + 1
		used[n] = uint32(h)
		n += flat.Count(s == 0)
	}
	return used[:n]
}

func addWeights(slots []slot, used, labels []uint32, weights []float32) []uint32 {
	n := 0
	for i, label := range labels {
		h, s := find(slots, label)
		slots[h] = slot(label)<<32 | slot(math.Float32bits(math.Float32frombits(s.sum())+weights[i]))
		used[n] = uint32(h)
		n += flat.Count(s == 0)
	}
	return used[:n]
}

// Links returns the weight of a list's links to label own, and of all, from the label of each entry.
func Links(labels []uint32, weights []float32, own uint32) (inside, all float64) {
	if len(weights) == 0 {
		n := 0
		for _, label := range labels {
			n += flat.Count(label == own)
		}
		return float64(n), float64(len(labels))
	}
	for i, label := range labels {
		inside += float64(weights[i] * float32(flat.Count(label == own))) // a branch here would be mispredicted
		all += float64(weights[i])
	}
	return inside, all
}

// LinksInside returns for every node the weight of its links to its own label.
func LinksInside(e *engine.Engine, g *engine.Graph, labels Labels) (engine.Array[float32], error) {
	return engine.Measure(e, g, labelMemory, func(node uint32, l *engine.List) float32 {
		inside, _ := Links(labels.Gather(nil, l.To), l.Weight, labels.At(node))
		return float32(inside)
	})
}
