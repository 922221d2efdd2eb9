// Package algos lists the models by name, and checks the options of a fit against them.
package algos

import (
	"slices"

	"github.com/kithdb/kithdb/algos/mmsb"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/published"
	"github.com/kithdb/kithdb/algos/revise"
	"github.com/kithdb/kithdb/algos/sbm"
	"github.com/kithdb/kithdb/algos/triangle"
	"github.com/kithdb/kithdb/internal/work"
)

// A Model is one entry of the list.
type Model struct {
	Name   string
	Finds  string
	Family Family

	sparse    form // zero for a batch model
	published form
	mostK     int      // 0 if there is no limit
	instead   string   // the model to use beyond mostK
	samplers  []string // of the published form
	steps     bool     // the published form has τ and κ
}

// A Family says what a model explains.
type Family int

// The families.
const (
	Edges     Family = iota // links, by the communities that their ends share
	Triangles               // motifs, by the roles of their three members
	Blocks                  // links, by a rate for each pair of blocks
)

// A form is one algorithm for a model.
type form struct {
	fit       func(*model.Problem) (*model.Result, error)
	footprint func(model.Size) model.Footprint
	revise    func(*work.Space, *model.Problem) (*revise.Result, error) // nil if it has no revisions
}

// variantOf returns the form that a package's two functions give for one of its variants.
func variantOf[V any](fit func(*model.Problem, V) (*model.Result, error), footprint func(model.Size, V) model.Footprint, v V) form {
	return form{
		fit:       func(p *model.Problem) (*model.Result, error) { return fit(p, v) },
		footprint: func(s model.Size) model.Footprint { return footprint(s, v) },
	}
}

func edgeForm(v mmsb.Variant) form {
	f := variantOf(mmsb.Fit, mmsb.Footprint, v)
	f.revise = func(s *work.Space, p *model.Problem) (*revise.Result, error) { return revise.Run(s, p, v) }
	return f
}

func blockModel(name, finds string, a sbm.Algorithm) Model {
	return Model{
		Name: name, Finds: finds, Family: Blocks, mostK: sbm.MostBlocks, instead: "amp",
		sparse:    variantOf(sbm.Fit, sbm.Footprint, a),
		published: variantOf(published.Online, published.OnlineFootprint, a),
	}
}

var models = []Model{
	{
		Name: "amp", Finds: "overlapping communities, hubs and missing links", Family: Edges, steps: true,
		sparse:    edgeForm(mmsb.AMP),
		published: form{fit: published.AMP, footprint: published.AMPFootprint},
	},
	{
		Name: "ammsb", Finds: "overlapping communities", Family: Edges, steps: true, samplers: []string{"link", "node", "pair"},
		sparse:    edgeForm(mmsb.AMMSB),
		published: form{fit: published.AMMSB, footprint: published.AssortativeFootprint},
	},
	{
		Name: "ahdpr", Finds: "overlapping communities and their number", Family: Edges, steps: true, samplers: []string{"node", "pair"},
		sparse:    edgeForm(mmsb.AHDPR),
		published: form{fit: published.AHDPR, footprint: published.AssortativeFootprint},
	},
	{
		Name: "ptm", Finds: "overlapping communities, from triangles", Family: Triangles, steps: true,
		sparse:    variantOf(triangle.Fit, triangle.Footprint, triangle.PTM),
		published: form{fit: published.PTM, footprint: published.PTMFootprint},
	},
	{
		Name: "mmtm", Finds: "the same by Gibbs sampling, for at most 128 communities", Family: Triangles, mostK: triangle.MostMMTM, instead: "ptm",
		sparse:    variantOf(triangle.Fit, triangle.Footprint, triangle.MMTM),
		published: form{fit: published.MMTM, footprint: published.MMTMFootprint},
	},
	blockModel("vem", "any block structure, by variational EM", sbm.VEM),
	blockModel("cem", "the same by classification EM", sbm.CEM),
	blockModel("saem", "the same by stochastic-approximation EM", sbm.SAEM),
	{
		Name: "vem-batch", Finds: "blocks by batch variational EM, for small graphs", Family: Blocks, mostK: sbm.MostBlocks, instead: "amp",
		published: form{fit: published.VEMBatch, footprint: published.VEMBatchFootprint},
	},
	{
		Name: "mmsb", Finds: "mixed memberships in any block structure, for small graphs", Family: Blocks, mostK: sbm.MostBlocks, instead: "amp",
		published: form{fit: published.MMSB, footprint: published.MMSBFootprint},
	},
}

// Models returns all models, the default first.
func Models() []Model { return slices.Clone(models) }

// HasSparse reports whether the model has a form that scales.
func (m *Model) HasSparse() bool { return m.sparse.fit != nil }

// Predicts reports whether the model gives a link a probability.
func (m *Model) Predicts() bool { return m.Family != Triangles }

func (m *Model) form(published bool) form {
	if published {
		return m.published
	}
	return m.sparse
}

// Fit runs the sparse or the published form of the model.
func (m *Model) Fit(p *model.Problem, published bool) (*model.Result, error) {
	return m.form(published).fit(p)
}

// Footprint returns what Fit will take.
func (m *Model) Footprint(s model.Size, published bool) model.Footprint {
	return m.form(published).footprint(s)
}

// Revise returns a revision of the problem's earlier fit by the sparse form of m, or revise.ErrWide.
func Revise(m *Model, s *work.Space, p *model.Problem) (*revise.Result, error) {
	if m.sparse.revise == nil {
		return nil, revise.ErrWide
	}
	return m.sparse.revise(s, p)
}

// Limited reports whether the model's tables set a limit to K.
func (m *Model) Limited() bool { return m.mostK > 0 }
