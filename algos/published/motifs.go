package published

// This file has the start that PTM and MMTM share.

import (
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/algos/triangle"
	"github.com/kithdb/kithdb/internal/flat"
)

// trianglePrior is α of a row and λ of a class, as in the sparse form.
const trianglePrior = 0.1

// A motif is a centre and two leaves.
type motif struct {
	nodes  [3]uint32
	closed uint32 // 1 or 0
}

// beginTriangles returns a run of a triangle model, and all motifs.
//
// The papers take the motifs as given, so a link is no evidence of a shared role. A fit that has nothing to do with the
// communities can therefore have the higher bound, as it does on the karate club.
func beginTriangles(p *model.Problem, v triangle.Variant) (*run, []motif, error) {
	motifs, err := p.Motifs()
	if err != nil {
		return nil, nil, err
	}
	r, err := begin(p, func(*run) (multilevel.Partition, error) { return triangle.Start(p, v) })
	if err != nil {
		return nil, nil, err
	}
	p.Notef("the published form explains only the shapes of motifs, and may end far below its start; the sparse form does better")
	all := table[motif](r.memory, int(motifs.Len()))[:0]
	if err := r.memory.err(); err != nil {
		return nil, nil, err
	}
	err = motifs.Each(func(centre, a, b uint32, closed bool) {
		all = append(all, motif{[3]uint32{centre, a, b}, uint32(flat.Count(closed))})
	})
	return r, all, err
}
