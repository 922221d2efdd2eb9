package engine

import (
	"math"

	"github.com/kithdb/kithdb/internal/flat"
)

// fewLabels keeps a matrix of the arcs between all labels within the processor's cache.
const fewLabels = 256

// contractFew is Contract by such a matrix, which needs no shuffle. A row has a further cell for the members.
func (e *Engine) contractFew(g *Graph, by Contraction) (_ *Graph, err error) {
	stride := by.Count + 1
	w := e.NewGraphWriter(uint32(by.Count))
	tallied := e.Tally(g, Needs{Cells: by.Count * stride, BytesPerEntry: 4}, func(sums Sums) func(*Span) {
		var around []uint32
		return func(s *Span) {
			around = by.labelsOf(around, s.To)
			for i := range s.Len() {
				if lo, hi := s.Off[i], s.Off[i+1]; lo < hi {
					row := sums[int(by.labelOf(s.First+uint32(i)))*stride:][:stride]
					row[by.Count] += int64(flat.Count(s.Part == 0))
					for at := lo; at < hi; at++ {
						units := int64(arcUnit)
						if len(s.Weight) > 0 && !by.Counting {
							units = unitsOf(math.Float32bits(s.Weight[at]), false)
						}
						row[around[at]] += units
					}
				}
			}
		}
	}, func(sums Sums) {
		for label := 0; err == nil && label < by.Count; label++ {
			err = w.addRow(uint32(label), sums[label*stride:][:stride], &by)
		}
	})
	if tallied != nil {
		return nil, tallied
	}
	if err != nil {
		return nil, err
	}
	return w.Finish()
}

func (w *GraphWriter) addRow(own uint32, row []int64, by *Contraction) error {
	volume := int64(0)
	for _, sum := range row[:by.Count] {
		volume += sum
	}
	tag, least := by.describe(own, Members{int(row[by.Count]), float64(row[own]) / arcUnit, float64(volume) / arcUnit}, nil)
	var others []uint32
	for label, sum := range row[:by.Count] {
		if sum >= least && uint32(label) != own {
			others = append(others, uint32(label))
		}
	}
	return w.addSums(others, row, tag, new(List))
}
