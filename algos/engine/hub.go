package engine

// This file keeps the memory of a pass from growing with the largest degree. A hub is a node whose list is longer than
// a span. Sums over its links take them in parts, on any threads. What is decided about the hub itself is a few shares
// or one label, which a sample of some thousand links gives within a percent.

import (
	"math"

	"github.com/kithdb/kithdb/internal/keyed"
)

// LongestList bounds the entries of a list without tags, and of a HubSample.
const LongestList = spanEntries

// A HubSample is a stratified sample of a list, with chances in proportion to weight. The list is cut into runs of
// about equal weight. One entry stands for each run and takes its weight, so the sum stays exact, and a heavy entry
// stands for itself. The runs double whenever there are too many, so the list's length need not be known.
type HubSample struct {
	List
	grain float64 // the weight at which a run ends
	open  float64 // the weight of the last run
	draws keyed.Stream
}

// Begin empties the sample, for the list of a node that starts with some entries.
func (h *HubSample) Begin(node uint32, first *List) {
	h.To, h.Weight = h.To[:0], h.Weight[:0]
	h.grain = max(first.Degree()/float64(len(first.To)), math.SmallestNonzeroFloat32)
	h.draws = keyed.Stream(keyed.Mix(uint64(node)))
}

// Add takes more entries.
func (h *HubSample) Add(l *List) {
	for i, j := range l.To {
		for len(h.To) == spanEntries {
			h.thin()
		}
		h.take(j, l.WeightAt(i))
	}
}

// thin doubles the grain, and samples the sample.
func (h *HubSample) thin() {
	old := h.List
	h.To, h.Weight = h.To[:0], h.Weight[:0]
	h.grain *= 2
	for i, j := range old.To {
		h.take(j, old.Weight[i])
	}
}

// take adds an entry to the last run or begins the next, by weighted reservoir sampling (Chao 1982).
func (h *HubSample) take(j uint32, weight float32) {
	last := len(h.To) - 1
	if last < 0 || h.open >= h.grain || float64(weight) >= h.grain {
		h.To = append(h.To, j)
		h.Weight = append(h.Weight, weight)
		h.open = float64(weight)
		return
	}
	h.open += float64(weight)
	h.Weight[last] = float32(h.open)
	if h.draws.Unit()*h.open < float64(weight) {
		h.To[last] = j
	}
}
