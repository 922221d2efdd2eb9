// Package model is the seam between the models and the rest: the Problem that a model is given, and its Result.
package model

import (
	"errors"
	"fmt"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/start"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/motifs"
)

// ErrUnsuitable means that a model cannot describe this graph. The message names one that can.
var ErrUnsuitable = errors.New("the model does not suit this graph")

// Settings are the options of a fit that models read. A zero field asks for the model's default.
type Settings struct {
	K          int // a ceiling; 0 lets the data choose
	Passes     int
	Random     bool // start from random labels
	Link       string
	Delta      int
	Threshold  float64
	Sampler    string
	Tau, Kappa float64
}

// A Problem is one fit to be made.
type Problem struct {
	Settings
	Engine  *engine.Engine
	Links   *Links
	Earlier *Earlier // the fit to start from, or nil
	// Labels, if set, take the place of the start, one for each node. They test how well a model repairs a bad one.
	Labels []uint32
	// Motifs returns the motif index of the links, for the models that need it.
	Motifs func() (*motifs.Source, error)
	Notes  []string
}

// Notef adds a remark for the user.
func (p *Problem) Notef(format string, args ...any) {
	p.Notes = append(p.Notes, option.Notef(format, args...))
}

// PassesOr returns the limit on passes.
func (p *Problem) PassesOr(usual int) int {
	if p.Passes > 0 {
		return p.Passes
	}
	return usual
}

// Start returns the first labels of a model of communities, on its undirected graph g.
func (p *Problem) Start(g *engine.Graph) (start.Partition, error) {
	switch {
	case p.Random:
		return start.Random(p.Engine, g, p.K)
	case p.Earlier == nil && p.Labels == nil:
		return start.Run(p.Engine, g, p.K)
	}
	labels, err := arena.Alloc[uint32](p.Engine.Space.Arena, int(g.Nodes), "the labels of the start")
	part := start.Partition{Labels: labels, K: p.K}
	if err != nil || copy(labels, p.Labels) > 0 {
		return part, err
	}
	part.K = p.Earlier.Fit.Numbers
	rowOf := p.EarlierRows()
	for node := range labels {
		row, err := rowOf(uint32(node))
		if err != nil {
			return part, err
		}
		if labels[node] = start.None; row.Len > 0 {
			labels[node] = row.Slots[0].Community
		}
	}
	err = start.Extend(p.Engine, g, &part, p.Links.Among)
	return part, err
}

// A Result is a fitted model, with its communities in the model's own numbering.
type Result struct {
	K         int
	Converged bool
	Weak      bool
	Trace     []membership.Pass
	// Rows passes every node in order. The row is each's to change, and its Degree need not be set.
	Rows func(each func(node uint32, row *membership.Row) error) error

	Form       membership.Form
	Background float64
	Strength   func(k uint32) float32                // nil unless communities have one
	Cell       func(from, to uint32) membership.Cell // nil without a block matrix
	Directed   bool
}

// RowsOf returns Result.Rows for rows on the engine. Convert is given an empty row whose factors are 1.
func RowsOf[R any](rows *engine.Rows[R], convert func(from *R, to *membership.Row)) func(func(uint32, *membership.Row) error) error {
	rows.EndPasses()
	return func(each func(uint32, *membership.Row) error) error {
		var to membership.Row
		return rows.Each(func(node uint32, from *R) error {
			to.Len, to.Cover, to.Links, to.Out, to.In = 0, 0, 0, 1, 1
			convert(from, &to)
			return each(node, &to)
		})
	}
}

// PassName names a pass in reports of progress.
func PassName(pass int) string { return fmt.Sprintf("pass %d", pass) }
