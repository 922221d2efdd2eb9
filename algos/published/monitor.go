package published

import (
	"math"

	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/internal/keyed"
)

// A monitor follows an edge model by L = D·mean(ln P over links) + (1 − D)·mean(ln(1 − P) over non-links).
// On held-out pairs it also stops the fit. Without any it watches the training links, and only reports.
type monitor struct {
	links, others []model.Pair
	density       float64
	heldOut       bool
	state         []monitorState // one, as a slice for the checkpoint
}

type monitorState struct {
	last         float64
	passes, fell int
}

func newMonitor(r *run) (m *monitor, err error) {
	g := r.graph
	m = &monitor{density: g.density(), state: make([]monitorState, 1)}
	if r.Links.Holdout > 0 {
		m.links, m.others, err = r.Links.HeldOut()
		m.heldOut = len(m.links) > 0
		return m, err
	}
	draws := keyed.Stream(r.Engine.Seed())
	for a := range g.nodes() {
		for _, b := range g.of(a) {
			if a > int(b) {
				continue
			}
			m.links = append(m.links, model.Pair{A: uint32(a), B: b})
			if x, y := draws.Below(g.nodes()), draws.Below(g.nodes()); x != y && !g.linked(x, y) {
				m.others = append(m.others, model.Pair{A: uint32(x), B: uint32(y)})
			}
		}
	}
	return m, nil
}

// watch returns L, and from the eleventh pass on whether it has risen by under 1e-5·|L| or fallen three times in a row.
func (m *monitor) watch(probability func(a, b int) float64) (objective float64, stop bool) {
	of := func(p model.Pair) float64 { return min(max(probability(int(p.A), int(p.B)), 1e-30), 1-1e-9) }
	for _, p := range m.links {
		objective += m.density * math.Log(of(p)) / float64(len(m.links))
	}
	for _, p := range m.others {
		objective += (1 - m.density) * math.Log1p(-of(p)) / float64(len(m.others))
	}
	s := &m.state[0]
	rise := objective - s.last
	if s.last, s.passes, s.fell = objective, s.passes+1, s.fell+1; rise >= 0 || s.passes == 1 {
		s.fell = 0
	}
	return objective, m.heldOut && s.passes > 10 && (s.fell >= 3 || rise >= 0 && rise < 1e-5*math.Abs(objective))
}
