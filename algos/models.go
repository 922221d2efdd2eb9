// Package algos lists the models by name, and takes a fit from its options to its stored result.
package algos

import (
	"slices"

	"github.com/kithdb/kithdb/algos/mmsb"
	"github.com/kithdb/kithdb/algos/model"
)

// A Model is one entry of the list.
type Model struct {
	Name  string
	Finds string

	family    *family
	sparse    func(*model.Problem) (*model.Result, error) // nil for a batch form
	published func(*model.Problem) (*model.Result, error)
	mostK     int      // 0 if there is no limit
	instead   string   // the model to use beyond mostK, or beyond the budget
	samplers  []string // of the published form
	steps     bool     // the published form has τ and κ
}

// A family is what the models of one kind share.
type family struct {
	weights, blocks, motifs bool
	cost                    func(*shape) cost
}

var edgeModels = &family{weights: true, cost: edgeCost}

func bind[V any](fit func(*model.Problem, V) (*model.Result, error), variant V) func(*model.Problem) (*model.Result, error) {
	return func(p *model.Problem) (*model.Result, error) { return fit(p, variant) }
}

var models = []Model{
	{Name: "amp", Finds: "overlapping communities, hubs and missing links", family: edgeModels, sparse: bind(mmsb.Fit, mmsb.AMP)},
	{Name: "ammsb", Finds: "overlapping communities", family: edgeModels, sparse: bind(mmsb.Fit, mmsb.AMMSB)},
	{Name: "ahdpr", Finds: "overlapping communities and their number", family: edgeModels, sparse: bind(mmsb.Fit, mmsb.AHDPR)},
}

// Models returns all models, the default first.
func Models() []Model { return slices.Clone(models) }

// HasSparse reports whether the model has a form that scales.
func (m *Model) HasSparse() bool { return m.sparse != nil }

// Predicts reports whether the model gives a link a probability.
func (m *Model) Predicts() bool { return !m.family.motifs }
