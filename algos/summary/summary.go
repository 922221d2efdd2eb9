// Package summary turns a model's result into a fit that is ready to store. It makes the communities connected
// (cohesion.go), numbers them (number.go), nests them in levels (nest.go), and counts their members and links
// (members.go, census.go, between.go).
package summary

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/work"
)

const summaryMemory = "the summaries of the communities"

// A describer holds a fit between the steps.
type describer struct {
	*model.Problem
	result *model.Result
	// labels have each node's strongest community, and from findStrays on the place of its path; or else None.
	labels  multilevel.Labels
	rows    *engine.Rows[row]
	factors *engine.Rows[factors]
	draft   *membership.Draft
	nested  *engine.Graph // of the communities, if the levels were found on it
	// Until level 0 is numbered, labels and rows have the model's numbers, and those after them for new communities.
	k       int
	origins []uint32 // of each community, the model's that it is or is a piece of, or None
	tiers   []tier
	// A node's path is the lineage of its first community, or else one of the strays, whose places follow the lineages.
	lineages, strays []membership.Lineage
	merits           []multilevel.Merit // of the levels, as they were found
	asked            int                // the level with the number of groups that was asked for
	keptDefault      bool               // the earlier fit's default level is still there
	volume, arcs     float64            // the worth and the number of the link ends that the levels were found on
}

// Describe returns the fit of a result, and the whole graph, from which the fit reads degrees while it is stored.
// A published form is left as its algorithm made it, with one level.
func Describe(s *work.Space, p *model.Problem, r *model.Result, published bool) (*membership.Draft, *engine.Graph, error) {
	p.Engine.Stage = "finding the levels"
	d := &describer{Problem: p, result: r, k: r.K, origins: make([]uint32, r.K)}
	for k := range d.origins {
		d.origins[k] = uint32(k)
	}
	d.draft = &membership.Draft{Nodes: p.Links.Nodes(), Trace: r.Trace, Between: membership.NewBetweenWriter(s)}
	err := d.copyRows()
	switch {
	case err != nil:
	case published:
		err = d.numberFinest()
	case r.Cell != nil:
		err = d.nestBlocks()
	default:
		err = d.nestCommunities()
	}
	if err != nil {
		return nil, nil, err
	}
	p.Engine.Stage = "counting members"
	whole, err := d.count()
	d.draft.Rows = func(take func([]uint32) error) error { return d.encodeRows(whole, take) }
	return d.draft, whole, err
}

// count numbers the levels, and counts their members and links on the whole graph, which it returns.
func (d *describer) count() (whole *engine.Graph, err error) {
	if d.nested != nil && !d.Links.SeesAll() {
		d.nested.Close()
		d.nested = nil
	}
	whole, d.draft.State.Unit, err = d.Links.Whole()
	if err != nil {
		return nil, err
	}
	d.draft.State.Volume = whole.Volume
	measures, err := d.newMeasures(whole)
	if err != nil {
		return nil, err
	}
	if err := d.numberLevels(); err != nil {
		return nil, err
	}
	err = d.takeCensus(whole)
	for i := 0; err == nil && i < len(measures); i++ {
		err = measures[i].takeLevels()
	}
	return whole, err
}

// encodeRows implements membership.Draft.Rows. The graph gives the degrees.
func (d *describer) encodeRows(whole *engine.Graph, take func([]uint32) error) error {
	d.Engine.Stage = "storing"
	needs := rowNeeds
	needs.BytesPerThread += d.draft.EncoderBytes()
	return d.Engine.Collect(whole.Outline(), needs, func() func(*engine.Span, []uint32) []uint32 {
		reader, encoder := d.newRowReader(), d.draft.NewEncoder()
		return func(s *engine.Span, out []uint32) []uint32 {
			reader.each(s, func(node, _ uint32, row *membership.Row) { encoder.Add(node, row) })
			return encoder.Flush(out)
		}
	}, func(_ uint32, out []uint32) error { return take(out) })
}
