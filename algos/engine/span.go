package engine

import (
	"cmp"
	"slices"
)

// spanEntries bounds the entries of a span, unless it is one list with tags. So many stay in the processor's cache.
const spanEntries = 1 << 13

// MostInSpan bounds the nodes of a span.
const MostInSpan = mostInChunk

// Bounded returns the most entries that a pass sees at once, if the longest list without tags has so many.
func Bounded(longest int) int { return min(longest, spanEntries) }

// spanLimit makes the spans of a small graph shorter, so that the threads of a wave end at about the same time.
func (s *Schedule) spanLimit() int { return min(max(int(s.Nodes)/32, spanEntries/4), spanEntries) }

// A List is what a pass reads about one node.
type List struct {
	To     []uint32  // the nodes whose state it reads
	Weight []float32 // one for each To, or empty when all are 1
	Tag    []uint32  // whatever else the model needs, such as attributes or motifs
}

// WeightAt returns the weight of entry i.
func (l *List) WeightAt(i int) float32 {
	if i < len(l.Weight) {
		return l.Weight[i]
	}
	return 1
}

// Degree returns the sum of the weights.
func (l *List) Degree() float64 {
	if len(l.Weight) == 0 {
		return float64(len(l.To))
	}
	sum := 0.0
	for _, w := range l.Weight {
		sum += float64(w)
	}
	return sum
}

// A Span is the lists of consecutive nodes of one chunk: the unit of a thread's work.
type Span struct {
	First  uint32   // node First+i has the entries from Off[i] to Off[i+1]
	Off    []uint32 // into To and Weight
	TagOff []uint32 // into Tag; empty if Tag is
	List
	// Part counts the parts of a hub's list. What belongs to the node and not to its links is added with part 0.
	Part int
	// Hub is the length of the list that this span is a sample of, or 0.
	Hub int

	index int   // in its wave
	err   error // that a worker has met
}

// Fail makes the pass end with an error, unless that is nil.
func (s *Span) Fail(err error) { s.err = cmp.Or(s.err, err) }

// Links returns the length of the list of node First+i, which for a hub is not that of its sample.
func (s *Span) Links(i int) int { return max(s.Hub, int(s.Off[i+1]-s.Off[i])) }

// DegreeOf returns the weight of that list.
func (s *Span) DegreeOf(i int) float64 {
	if len(s.Weight) == 0 {
		return float64(s.Links(i))
	}
	return (&List{Weight: s.Weight[s.Off[i]:s.Off[i+1]]}).Degree()
}

// Len returns the number of nodes.
func (s *Span) Len() int { return len(s.Off) - 1 }

// At sets l to the list of node First+i.
func (s *Span) At(i int, l *List) {
	lo, hi := s.Off[i], s.Off[i+1]
	*l = List{}
	if len(s.To) > 0 {
		l.To = s.To[lo:hi]
	}
	if len(s.Weight) > 0 {
		l.Weight = s.Weight[lo:hi]
	}
	if len(s.Tag) > 0 {
		l.Tag = s.Tag[s.TagOff[i]:s.TagOff[i+1]]
	}
}

// Copies counts node First+i and the duplicate nodes that follow it: those with its links, and its state as alike
// judges it. One piece of work serves them all. The pages of a web site are often like that.
func (s *Span) Copies(i int, alike func(i, next int) bool) int {
	next := i + 1
	for next < s.Len() && s.repeats(next) && alike(i, next) {
		next++
	}
	return next - i
}

// repeats reports whether node First+i has the list of the node before it.
func (s *Span) repeats(i int) bool {
	lo, mid, hi := s.Off[i-1], s.Off[i], s.Off[i+1]
	if lo == mid || mid == hi || s.To[mid-1] != s.To[hi-1] || len(s.Tag) > 0 {
		return false
	}
	return slices.Equal(s.To[lo:mid], s.To[mid:hi]) && (len(s.Weight) == 0 || slices.Equal(s.Weight[lo:mid], s.Weight[mid:hi]))
}
