package published

// This file has the stopping rule of the edge models.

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

// The stopping rule is svinet's: after the first passes, L has risen by too small a part of itself or has kept falling.
const (
	leastPasses = 10
	leastRise   = 1e-5
	mostFalls   = 3
)

// A probability is held within these, so that its logarithms are finite.
const (
	leastProbability = 1e-30
	mostProbability  = 1 - 1e-9
)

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
		for _, b := range g.after(a) {
			m.links = append(m.links, model.Pair{A: uint32(a), B: b})
			x, y := draws.Below(g.nodes()), draws.Below(g.nodes())
			if x != y && !g.linked(x, y) {
				m.others = append(m.others, model.Pair{A: uint32(x), B: uint32(y)})
			}
		}
	}
	return m, nil
}

// check returns L after a pass, and whether to stop.
func (m *monitor) check(probability func(a, b int) float64) (objective float64, stop bool) {
	of := func(p model.Pair) float64 {
		return min(max(probability(int(p.A), int(p.B)), leastProbability), mostProbability)
	}
	for _, p := range m.links {
		objective += m.density * math.Log(of(p)) / float64(len(m.links))
	}
	for _, p := range m.others {
		objective += (1 - m.density) * math.Log1p(-of(p)) / float64(len(m.others))
	}
	s := &m.state[0]
	rise := objective - s.last
	s.last = objective
	s.passes++
	s.fell++
	if rise >= 0 || s.passes == 1 {
		s.fell = 0
	}
	flat := rise >= 0 && rise < leastRise*math.Abs(objective)
	return objective, m.heldOut && s.passes > leastPasses && (flat || s.fell >= mostFalls)
}

// restart makes the rule count afresh.
func (m *monitor) restart() { m.state[0] = monitorState{} }
