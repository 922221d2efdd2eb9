package engine

import (
	"errors"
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

// Reweigh is Inside, where a function also gives each link a new weight, or 0 to drop it.
// It must say the same of both ends. Threads call it at once.
func (e *Engine) Reweigh(g *Graph, labels Array[uint32], weigh func(a, b uint32, weight float32) float32) (*Graph, error) {
	workers, err := e.newWorkers(filterNeeds, g.Longest)
	if err != nil {
		return nil, err
	}
	defer workers.release()
	inside := e.newGraph(g.Nodes)
	short, hubs := g.splitHubs()
	err = e.pass(short, &plan{threads: workers.threads, work: workers.lazily(func(int) spanWork {
		f := &filter{labels: labels, weigh: weigh}
		var scratch spill.Scratch
		return func(s *Span, out []uint32) []uint32 {
			s.Fail(inside.write(f.apply(s), g.Longest, &scratch))
			return out
		}
	})})
	if err == nil {
		err = (&filter{labels: labels, weigh: weigh}).copyHubs(hubs, e.writerOf(inside))
	}
	if err != nil {
		return nil, err
	}
	return e.finish(inside)
}

// splitHubs returns the views of g without the hubs, and with only their parts.
func (g *Graph) splitHubs() (short, hubs *Graph) {
	isHub := g.hubs()
	return g.only(func(r spanRef) bool { return !isHub[r.first] }), g.only(func(r spanRef) bool { return isHub[r.first] })
}

// A filter is one thread's part of Reweigh.
type filter struct {
	labels Array[uint32]
	weigh  func(a, b uint32, weight float32) float32
	around []uint32
	kept   Span
}

// apply returns what is left of a span, until the next call.
func (f *filter) apply(s *Span) *Span {
	f.around = f.labels.Gather(f.around, s.To)
	f.kept.keepInside(s, f.labels, f.around)
	if f.weigh != nil {
		f.kept.reweigh(f.weigh)
	}
	return &f.kept
}

// copyHubs cuts what is left of each hub into parts and a sample anew.
func (f *filter) copyHubs(hubs *Graph, w *GraphWriter) error {
	var (
		part    Span
		scratch spanScratch
	)
	for wave, spans := range hubs.spans {
		for i, r := range spans {
			if err := hubs.read(wave, i, &part, &scratch); err != nil {
				return err
			}
			if r.part == 0 {
				w.seek(r.first)
				w.tag = slices.Clone(part.Tag)
			}
			kept := f.apply(&part)
			err := w.Append(&List{To: kept.To, Weight: kept.Weight})
			if err == nil && (i+1 == len(spans) || spans[i+1].part == 0) {
				err = errors.Join(w.endList(), w.flush())
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// keepInside sets s to the entries of a span whose label, as around has it, is that of their node.
func (s *Span) keepInside(from *Span, labels Array[uint32], around []uint32) {
	s.First, s.TagOff, s.Tag = from.First, from.TagOff, from.Tag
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
	for len(s.Weight) < len(s.To) {
		s.Weight = append(s.Weight, 1)
	}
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
