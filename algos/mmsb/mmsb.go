// Package mmsb fits the edge models in their sparse form: a-MMSB (Gopalan and others 2012), AMP (Gopalan, Wang and
// Blei 2013) and aHDPR (Kim, Gopalan, Blei and Sudderth 2013). Where links are rare all three are one Poisson model,
//
//	y_ij ~ Poisson(w_i w_j (ε + Σ_k π_ik π_jk β_k)),
//
// and they differ only in the popularities w, in the price of a membership, and in pruning.
//
// This file has the passes. One node's update is in update.go, which calls gather.go and share.go.
package mmsb

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/multilevel"
)

// A Variant is one of the three models.
type Variant int

// The variants.
const (
	AMMSB Variant = iota // w = 1
	AMP                  // w is learned
	AHDPR                // w = 1, with stick-breaking prices and pruning
)

const (
	// usualPasses is a bound that fits seldom meet: most converge within ten.
	usualPasses = 30
	// A fit has converged when at most this share of the link ends changes community in a pass.
	settled = 0.01
	// A large graph stops at settledLarge, unless over the share overlapping of that change has made further members.
	// More passes then find the memberships that show only through a neighbour's second community.
	settledLarge, overlapping = 0.18, 0.4
	// fullSteps is the number of passes that replace the rows outright, before the step falls as 1/√t.
	fullSteps = 4
)

// state is what a checkpoint holds beside the rows and the communities.
type state struct {
	K               int
	Weak, Converged bool
	Volume          float64 // 2M
	Background      float64 // ε, which is learned: with the customary 1e-30, every stray link forces a membership
	Trace           []model.Pass
}

type fit struct {
	state
	variant Variant
	step    float64 // ρ
	totals  engine.Sums
	rates   engine.Array[rate]
}

// Fit fits one variant.
func Fit(p *model.Problem, v Variant) (*model.Result, error) {
	g, err := p.Links.Undirected()
	if err != nil {
		return nil, err
	}
	f := &fit{variant: v}
	rows, err := f.begin(p, g)
	if err == nil {
		err = f.run(p, g, rows)
	}
	if err != nil {
		return nil, err
	}
	result := &model.Result{
		K: f.K, Converged: f.Converged, Weak: f.Weak, Trace: f.Trace, Rows: model.RowsOf(rows, f.convert),
		Form: model.FormRate, Background: f.Background,
		Strength: func(k uint32) float32 { return max(0, f.rates.At(k).strength) },
	}
	closeRows := result.Rows.Close
	result.Rows.Close = func() {
		closeRows()
		engine.FreeTable(p.Engine, f.totals)
	}
	if v == AMP {
		result.Form = model.FormOdds
	}
	return result, nil
}

func (f *fit) run(p *model.Problem, g *engine.Graph, rows *engine.Rows[row]) error {
	e := p.Engine
	isDone := func() bool { return f.Converged || len(f.Trace) >= p.PassesOr(usualPasses) }
	if isDone() {
		return nil
	}
	pass, err := engine.NewRowPass(rows, g, f)
	if err != nil {
		return err
	}
	defer pass.Close()
	for !isDone() {
		n := len(f.Trace) + 1
		e.Stage = model.PassName(n)
		f.step = 1 / math.Sqrt(float64(max(1, n+1-fullSteps)))
		sums, err := pass.Run()
		if err != nil {
			return err
		}
		f.endPass(sums)
		if err := e.Save("fit", f.state, engine.Table(f.totals), f.rates, rows); err != nil {
			return err
		}
	}
	return nil
}

// endPass adds a pass to the trace, and decides whether it was the last.
func (f *fit) endPass(sums engine.Sums) {
	n := len(f.Trace) + 1
	change := sums.At(cellChange) / f.Volume
	f.Trace = append(f.Trace, model.Pass{Pass: n, Objective: f.score(), Change: change})
	overlaps := sums.At(cellJoined) > overlapping*sums.At(cellChange)
	f.Converged = change <= settled || f.isLarge() && change <= settledLarge && !overlaps
	if f.variant == AHDPR && (n > 1 || f.Converged) && f.prune() {
		f.Converged = false
	}
}

func (f *fit) isLarge() bool { return f.Volume >= multilevel.Small }
