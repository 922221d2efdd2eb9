package fitting

// This file learns how to blend the model with the short paths between two nodes, by a weighted logistic regression on
// the sample of sample.go. The odds are a sum of powers, so each kind of evidence can carry a link alone.

import (
	"math"

	"gonum.org/v1/gonum/optimize"

	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/index/paths"
)

// The unknowns of a term. Logarithms keep the weight and the power positive.
const (
	lnWeight = iota
	lnPower
	degreePower
	perTerm
)

// The prior on the unknowns is normal, and is centred on the model with a trace of the paths. So a graph too small to
// learn from keeps the probabilities of its model.
var (
	priorMean  = [membership.Kinds][perTerm]float64{{0, 0, 0}, {-2, 0, 0}, {-2, 0, 0}, {-2, 0, 0}}
	priorWidth = [perTerm]float64{lnWeight: 3, lnPower: 0.5, degreePower: 0.25}
)

// staleChange is the share by which the number of links may change before a fit from an earlier one learns anew.
const staleChange = 0.1

// blend returns the blend for a stored fit, or nil if the model is to stand alone.
func (j *Job) blend(fit *membership.Fit, lists paths.Source) (*membership.Blend, error) {
	if fit.Form == "" || j.Published {
		return nil, nil
	}
	if j.Earlier != nil {
		was := j.Earlier.Fit.Blend
		if was != nil && math.Abs(float64(j.Graph.Edges-was.Edges)) <= staleChange*float64(was.Edges) {
			return was, nil
		}
	}
	examples, err := drawExamples(j.Space, j.Graph, lists, fit, j.Seed)
	if err != nil {
		return nil, err
	}
	b := regress(examples)
	if b != nil {
		b.Edges = j.Graph.Edges
	}
	return b, nil
}

// An example is a pair of nodes with or without a link.
type example struct {
	membership.Evidence
	linked bool
	weight float64 // how many pairs it stands for, where a link stands for about one
}

// regress returns the most probable blend, or nil unless there are examples of both kinds.
func regress(examples []example) *membership.Blend {
	b := new(membership.Blend)
	r := regression{examples: examples}
	for _, e := range examples {
		logs := logEvidence{degrees: math.Log(max(1, e.Degrees))}
		for kind, x := range e.Of {
			logs.of[kind] = math.Log(x)
		}
		r.logs = append(r.logs, logs)
		if e.linked {
			b.Links++
		}
	}
	if b.Links == 0 || b.Links == len(examples) {
		return nil
	}
	var start []float64
	for _, term := range priorMean {
		start = append(start, term[:]...)
	}
	problem := optimize.Problem{
		Func: func(x []float64) float64 { return r.at(x).loss },
		Grad: func(slope, x []float64) { copy(slope, r.at(x).slope[:]) },
	}
	const flatSlope = 0.05 // a slope at which no unknown is a tenth of its standard error from the optimum
	// An error says only that the line search has stalled, and the result is the best point all the same.
	best, _ := optimize.Minimize(problem, start, &optimize.Settings{GradientThreshold: flatSlope, MajorIterations: 100}, &optimize.BFGS{})
	b.Terms = termsAt(best.X)
	return b
}

func termsAt(x []float64) (terms [membership.Kinds]membership.Term) {
	for kind := range terms {
		own := x[kind*perTerm:]
		terms[kind] = membership.Term{Weight: math.Exp(own[lnWeight]), Power: math.Exp(own[lnPower]), Degrees: own[degreePower]}
	}
	return terms
}

type logEvidence struct {
	of      [membership.Kinds]float64 // −∞ where there is none
	degrees float64
}

type unknowns = [membership.Kinds * perTerm]float64

// A point is the loss and its slope for some unknowns.
type point struct {
	x, slope unknowns
	loss     float64
}

type regression struct {
	examples []example
	logs     []logEvidence
	last     *point // the optimiser asks for the loss and then for the slope
}

// at returns the negative log posterior, Σ w (ln(1 + o) − y ln o) + Σ (x − mean)²/2 width², where o are an example's
// odds, and y is 1 for a link.
func (r *regression) at(x []float64) *point {
	if r.last != nil && r.last.x == unknowns(x) {
		return r.last
	}
	p := &point{x: unknowns(x)}
	terms := termsAt(x)
	for i, e := range r.examples {
		logs := &r.logs[i]
		var parts [membership.Kinds]float64
		odds := 0.0
		for kind, t := range terms {
			if e.Of[kind] > 0 {
				parts[kind] = t.Weight * math.Exp(t.Power*logs.of[kind]+t.Degrees*logs.degrees)
				odds += parts[kind]
			}
		}
		loss, slope := math.Log1p(odds), 1/(1+odds)
		if e.linked {
			loss -= math.Log(odds)
			slope -= 1 / odds
		}
		p.loss += e.weight * loss
		for kind, part := range parts {
			if part > 0 {
				pull := e.weight * slope * part
				p.slope[kind*perTerm+lnWeight] += pull
				p.slope[kind*perTerm+lnPower] += pull * terms[kind].Power * logs.of[kind]
				p.slope[kind*perTerm+degreePower] += pull * logs.degrees
			}
		}
	}
	p.slope[membership.ByModel*perTerm+degreePower] = 0 // it stays 0, so that recommend can bound the model's term
	for i, v := range x {
		width := priorWidth[i%perTerm]
		z := (v - priorMean[i/perTerm][i%perTerm]) / width
		p.loss += z * z / 2
		p.slope[i] += z / width
	}
	r.last = p
	return p
}
