// Package triangle fits the triangle models PTM (Yin, Ho and Xing 2013) and MMTM (Ho, Yin and Xing 2012) in their sparse
// form. A motif is a centre with two neighbours, which are linked or not. Each member draws a role from its memberships
// θ, and the three roles decide how likely the triple is to be a motif, and whether it is closed.
//
// The vote, the truncation of rows and the sharpening in update.go make both fits approximations. PTM has no bound that
// must rise, and MMTM's chain is no exact sampler of the posterior.
//
// The passes are in triangle.go, one node's update in update.go, and the two models' formulas in ptm.go and mmtm.go.
package triangle

import (
	"math"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/internal/flat"
)

// A Variant is one of the two models.
type Variant int

// The variants.
const (
	PTM  Variant = iota // a distribution for each role that two or three members share; variational
	MMTM                // a distribution for each triple of roles; Gibbs
)

// MostMMTM is the largest K of MMTM, whose tables have K³ cells.
const MostMMTM = 128

const (
	// usualPasses is enough because each pass recomputes a row from all its motifs. Many more only blur the rows.
	usualPasses = 10
	// The Dirichlet priors of a row, and of the shapes in a class. Both are well below 1, and so favour few entries.
	alpha  = 0.1
	lambda = 0.1
	// settled is the share of nodes whose strongest role may still change in a converged fit.
	settled = 0.01
	// still is the mean weight that the nodes with a choice may shift in the last pass but one.
	still = 0.003
	// With more than manyMotifs, a fit gives up a little exactness for time. It ends when a pass after the first moves at
	// most roughlySettled of the nodes and adds at most fewJoined memberships for each. Later passes mostly trade nodes
	// between roles that explain them equally well.
	manyMotifs     = 1 << 20
	roughlySettled = 0.2
	fewJoined      = 0.005
)

// state is what a checkpoint holds beside the rows and the counts.
type state struct {
	K         int
	Weak      bool
	Passes    int  // the number of the last pass
	Counted   bool // pass 0 is done
	Converged bool
	Trace     []model.Pass
}

type fit struct {
	state
	layout
	variant     Variant
	motifs      int64
	mayEndEarly bool // it has many motifs, and no number of passes was asked for
	changes     *model.Changes
	table       table
	weights     []float32 // of the table
	counts      []float64
	lift        []float64 // D, by role
	pass        int
}

// Fit fits one variant.
func Fit(p *model.Problem, v Variant) (*model.Result, error) {
	motifs, err := p.Motifs()
	if err != nil {
		return nil, err
	}
	f := &fit{state: state{Passes: p.PassesOr(usualPasses)}, variant: v, motifs: motifs.Len(), changes: p.Changes}
	f.mayEndEarly = f.motifs > manyMotifs && p.Passes == 0
	rows, err := f.begin(p)
	if err != nil {
		return nil, err
	}
	views, err := motifs.Views(f.leafSample())
	if err != nil {
		return nil, err
	}
	defer views.Close()
	if err := f.run(p.Engine, views, rows); err != nil {
		return nil, err
	}
	engine.FreeTable(p.Engine, f.counts)
	engine.FreeTable(p.Engine, f.weights)
	return &model.Result{
		K: f.K, Weak: f.Weak, Trace: f.Trace, Converged: f.Converged, Rows: model.RowsOf(rows, (*row).convert),
	}, nil
}

// run makes pass 0, which only counts the start, and then the others.
func (f *fit) run(e *engine.Engine, views *engine.Graph, rows *engine.Rows[row]) error {
	pass, err := engine.NewRowPass(rows, views, f)
	if err != nil {
		return err
	}
	defer pass.Close()
	for len(f.Trace) < f.Passes {
		f.pass = 0
		e.Stage = "counting motifs"
		if f.Counted {
			f.pass = len(f.Trace) + 1
			e.Stage = model.PassName(f.pass)
		}
		f.rebuild()
		sums, err := pass.Run()
		if err != nil {
			return err
		}
		f.stepTowards(sums)
		if f.Counted {
			f.judge(sums[f.counted:])
		}
		f.Counted = true
		if err := e.Save("fit", f.state, engine.Table(f.counts), rows); err != nil {
			return err
		}
	}
	return nil
}

// stepTowards steps the counts by ρ = (t+1)^−½. It comes once a pass, because a small community can lie wholly inside
// one wave.
func (f *fit) stepTowards(sums engine.Sums) {
	step := 1 / math.Sqrt(float64(f.pass+1))
	for i := range f.counts[:f.counted] {
		f.counts[i] += step * (sums.At(i) - f.counts[i])
	}
}

// judge adds a pass to the trace, and decides whether the fit may end early. It allows one more pass unless this one has
// made the cover and drawn nothing.
func (f *fit) judge(progress engine.Sums) {
	linked := progress.At(cellLinked)
	moved := progress.At(cellMoved) / linked
	f.Trace = append(f.Trace, model.Pass{Pass: f.pass, Objective: progress.At(cellScore) / float64(f.motifs), Change: moved})
	f.Converged = moved <= settled
	switch {
	case f.mayEndEarly && f.pass > 1 && moved <= roughlySettled && progress.At(cellJoined) <= fewJoined*linked:
		f.Converged = true
		f.Passes = min(f.Passes, f.pass+flat.Count(f.variant == MMTM))
	case progress.At(cellDrift) <= still*progress.At(cellChoosing):
		f.Passes = min(f.Passes, f.pass+1)
	}
}

// leafSample returns the open motifs that a leaf keeps of one centre's. They all tell it of the same link, and each
// brings a partner of its own, so one is nearly as good as all and far cheaper.
func (f *fit) leafSample() int {
	if f.motifs > manyMotifs {
		return 1
	}
	return math.MaxInt32
}
