// Package algos lists the models by name, and checks the options of a fit against them.
package algos

import (
	"slices"

	"github.com/kithdb/kithdb/algos/mmsb"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/published"
	"github.com/kithdb/kithdb/algos/sbm"
	"github.com/kithdb/kithdb/algos/triangle"
)

// A Model is one entry of the list.
type Model struct {
	Name   string
	Finds  string
	Family Family

	sparse    func(*model.Problem) (*model.Result, error) // nil for a batch form
	published func(*model.Problem) (*model.Result, error)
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

func bind[V any](fit func(*model.Problem, V) (*model.Result, error), variant V) func(*model.Problem) (*model.Result, error) {
	return func(p *model.Problem) (*model.Result, error) { return fit(p, variant) }
}

func blockModel(name, finds string, a sbm.Algorithm) Model {
	return Model{
		Name: name, Finds: finds, Family: Blocks, sparse: bind(sbm.Fit, a), published: bind(published.Online, a),
		mostK: sbm.MostBlocks, instead: "amp",
	}
}

var models = []Model{
	{
		Name: "amp", Finds: "overlapping communities, hubs and missing links", Family: Edges,
		sparse: bind(mmsb.Fit, mmsb.AMP), published: published.AMP, steps: true,
	},
	{
		Name: "ammsb", Finds: "overlapping communities", Family: Edges,
		sparse: bind(mmsb.Fit, mmsb.AMMSB), published: published.AMMSB, steps: true, samplers: []string{"link", "node", "pair"},
	},
	{
		Name: "ahdpr", Finds: "overlapping communities and their number", Family: Edges,
		sparse: bind(mmsb.Fit, mmsb.AHDPR), published: published.AHDPR, steps: true, samplers: []string{"node", "pair"},
	},
	{
		Name: "ptm", Finds: "overlapping communities, from triangles", Family: Triangles,
		sparse: bind(triangle.Fit, triangle.PTM), published: published.PTM, steps: true,
	},
	{
		Name: "mmtm", Finds: "the same by Gibbs sampling, for at most 128 communities", Family: Triangles,
		sparse: bind(triangle.Fit, triangle.MMTM), published: published.MMTM, mostK: triangle.MostMMTM, instead: "ptm",
	},
	blockModel("vem", "any block structure, by variational EM", sbm.VEM),
	blockModel("cem", "the same by classification EM", sbm.CEM),
	blockModel("saem", "the same by stochastic-approximation EM", sbm.SAEM),
	{
		Name: "vem-batch", Finds: "blocks by batch variational EM, for small graphs", Family: Blocks,
		published: published.VEMBatch, mostK: sbm.MostBlocks, instead: "amp",
	},
	{
		Name: "mmsb", Finds: "mixed memberships in any block structure, for small graphs", Family: Blocks,
		published: published.MMSB, mostK: sbm.MostBlocks, instead: "amp",
	},
}

// Models returns all models, the default first.
func Models() []Model { return slices.Clone(models) }

// HasSparse reports whether the model has a form that scales.
func (m *Model) HasSparse() bool { return m.sparse != nil }

// Predicts reports whether the model gives a link a probability.
func (m *Model) Predicts() bool { return m.Family != Triangles }

// Fit runs the sparse or the published form of the model.
func (m *Model) Fit(p *model.Problem, published bool) (*model.Result, error) {
	if published {
		return m.published(p)
	}
	return m.sparse(p)
}
