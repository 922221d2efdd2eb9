package engine

import (
	"slices"

	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/spill"
)

// filterNeeds allows for the label and the copy of each entry, and for the span as it is written.
var filterNeeds = Needs{BytesPerEntry: 20}

// Inside returns g without the links between nodes of different labels. The nodes keep their tags.
func (e *Engine) Inside(g *Graph, labels Array[uint32]) (*Graph, error) {
	return e.Reweigh(g, labels, nil)
}

// Reweigh is Inside for a weighted graph, in which a function also gives each link a new weight, or 0 to drop it.
// It must say the same of both ends. Threads call it at once.
func (e *Engine) Reweigh(g *Graph, labels Array[uint32], weigh func(a, b uint32, weight float32) float32) (*Graph, error) {
	workers, err := e.newWorkers(filterNeeds, g.Longest)
	if err != nil {
		return nil, err
	}
	defer workers.release()
	inside := e.newGraph(g.Nodes)
	err = e.pass(g.withSamples(), &plan{threads: workers.threads, work: workers.lazily(func(int) spanWork {
		var (
			kept    Span
			around  []uint32
			scratch spill.Scratch
		)
		return func(s *Span, out []uint32) []uint32 {
			around = flat.Resize(around, len(s.To))
			labels.Gather(around, s.To)
			kept.keepInside(s, labels, around)
			if weigh != nil {
				kept.reweigh(weigh)
			}
			s.Fail(inside.write(&kept, g.Longest, &scratch))
			return out
		}
	})})
	if err != nil {
		return nil, err
	}
	return e.finish(inside)
}

// withSamples returns the view of g that has both the parts and the sample of each hub.
func (g *Graph) withSamples() *Graph {
	view := g.Sampled().only(func(r spanRef) bool { return r.part == samplePart })
	for wave, spans := range g.spans {
		view.spans[wave] = slices.Concat(spans, view.spans[wave])
	}
	return view
}

// keepInside sets s to the entries of a span whose label, as around has it, is that of their node.
func (s *Span) keepInside(from *Span, labels Array[uint32], around []uint32) {
	s.First, s.TagOff, s.Tag = from.First, from.TagOff, from.Tag
	s.Part, s.Hub = from.Part, from.Hub
	s.Off = append(s.Off[:0], 0)
	to := flat.Resize(s.To, len(from.To))
	weight := flat.Resize(s.Weight, len(from.Weight))
	n := 0
	for i := range from.Len() {
		own := labels.At(from.First + uint32(i))
		for at := from.Off[i]; at < from.Off[i+1]; at++ {
			to[n] = from.To[at]
			if len(weight) > 0 {
				weight[n] = from.Weight[at]
			}
			n += flat.Count(around[at] == own)
		}
		s.Off = append(s.Off, uint32(n))
	}
	s.To, s.Weight = to[:n], weight[:min(n, len(weight))]
}

func (s *Span) reweigh(weigh func(a, b uint32, weight float32) float32) {
	n, at := 0, uint32(0)
	for i := range s.Len() {
		for ; at < s.Off[i+1]; at++ {
			s.To[n], s.Weight[n] = s.To[at], weigh(s.First+uint32(i), s.To[at], s.Weight[at])
			n += flat.Count(s.Weight[n] > 0)
		}
		s.Off[i+1] = uint32(n)
	}
	s.To, s.Weight = s.To[:n], s.Weight[:n]
}
