package engine

import (
	"cmp"
	"slices"

	"github.com/kithdb/kithdb/internal/flat"
)

// filterNeeds allows for the label and the copy of each entry, and for the span as it is written.
var filterNeeds = Needs{BytesPerEntry: 20}

// Inside returns g without the links between nodes of different labels. The nodes keep their tags.
func (e *Engine) Inside(g *Graph, labels Array[uint32]) (*Graph, error) {
	workers, err := e.newWorkers(filterNeeds, g.Longest)
	if err != nil {
		return nil, err
	}
	defer workers.release()
	inside := e.newGraph(g.Nodes)
	scratch := make([]struct {
		span          Span
		around, words []uint32
	}, workers.threads)
	err = e.pass(g, &plan{threads: workers.threads, work: func(thread int, s *Span, out []uint32) (_ []uint32, err error) {
		t := &scratch[thread]
		t.around = flat.Resize(t.around, len(s.To))
		labels.Gather(t.around, s.To)
		t.span.keepInside(s, labels, t.around)
		t.words, err = inside.write(&t.span, g.Longest, t.words)
		return out, err
	}})
	inside.sortSpans()
	return inside, err
}

// keepInside sets s to the entries of a span whose label, as around has it, is that of their node.
func (s *Span) keepInside(from *Span, labels Array[uint32], around []uint32) {
	s.First, s.TagOff, s.Tag = from.First, from.TagOff, from.Tag
	s.Off = append(s.Off[:0], 0)
	s.To, s.Weight = s.To[:0], s.Weight[:0]
	for i := range from.Len() {
		own := labels.At(from.First + uint32(i))
		for at := from.Off[i]; at < from.Off[i+1]; at++ {
			if around[at] != own {
				continue
			}
			s.To = append(s.To, from.To[at])
			if len(from.Weight) > 0 {
				s.Weight = append(s.Weight, from.Weight[at])
			}
		}
		s.Off = append(s.Off, uint32(len(s.To)))
	}
}

// sortSpans puts in order the spans that several threads have written.
func (g *Graph) sortSpans() {
	for _, spans := range g.spans {
		slices.SortFunc(spans, func(a, b spanRef) int { return cmp.Compare(a.first, b.first) })
	}
}
