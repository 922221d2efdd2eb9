package multilevel

import "math"

// modularity is the objective of Newman and Girvan (2004) at a resolution γ (Reichardt and Bornholdt 2006):
//
//	Q = Σ_groups (I − γ v²/V)/V
//
// Gains are in links, which is V/2 times their change of Q. A higher γ gives smaller groups.
type modularity struct {
	pressure float64 // γ/V
}

func (o *Optimiser) modularity(resolution float64) objective {
	return modularity{resolution / o.Volume}
}

func (q modularity) gain(to, self totals, x float64) float64 {
	return x - q.pressure*to.volume*self.volume
}

func (modularity) alone(totals, float64) float64                { return 0 }
func (modularity) resistance(_, _ totals, _, _ float64) float64 { return math.Inf(-1) }
func (modularity) bounds() (ofOwn, perLink float64)             { return 0, 1 }

// Modular returns groups of the graph itself with a high modularity. It stops merging at k groups.
func (o *Optimiser) Modular(k int) (*Level, error) { return o.modular(1, k) }

// pieceSweeps let propagation make pieces so small that few mix two groups, however faint those are.
var pieceSweeps = []sweep{{limit: 2, window: 64}, {limit: 4, window: 64}}

// modular is Modular at any resolution. The totals of a large graph's single nodes would take more memory than anything
// else in a fit, so there it begins with small pieces.
func (o *Optimiser) modular(resolution float64, k int) (*Level, error) {
	r := rule{objective: o.modularity(resolution), floor: k}
	if o.Linked < manyNodes {
		l, err := o.singletons(o.fine, false)
		if err != nil {
			return nil, err
		}
		return l, l.optimise(r)
	}
	l := &Level{Optimiser: o, graph: o.fine}
	p, err := l.newPropagation(k)
	if err == nil {
		err = p.run(pieceSweeps, 0, func(int) error { return l.engine.Err() })
	}
	if err != nil {
		return nil, err
	}
	top, err := l.above()
	if err != nil {
		return nil, err
	}
	levels := stack{l, top}
	if err := levels.climb(r); err != nil {
		return nil, err
	}
	return l, levels.descend(&r)
}

// manyNodes is where the totals of single nodes take a tenth of the least budget.
const manyNodes = 1 << 17
