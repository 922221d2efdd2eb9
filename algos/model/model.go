// Package model is the seam between the models and the rest: the Problem that a model is given, and its Result.
package model

import (
	"errors"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/internal/option"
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
	Threshold  float64 // applied to the Result, so models do not read it
	Sampler    string
	Tau, Kappa float64
}

// A Problem is one fit to be made.
type Problem struct {
	Settings
	Engine  *engine.Engine
	Links   *Links
	Earlier *Earlier // the fit to start from, or nil
	Changes *Changes // since that fit, or nil
	// Labels, if set, take the place of the start, one for each node. They test how well a model repairs a bad one.
	Labels []uint32
	// Dense says that the model keeps a table for each of K communities and more, so its start must not exceed K.
	Dense bool
	// Start returns the first labels of a model of communities, on its undirected graph.
	Start func(g *engine.Graph) (multilevel.Partition, error)
	// Admit refuses a fit whose tables for k communities would exceed the budget, with the figure for the whole fit.
	Admit func(k int) error
	// Motifs finds or builds the motif index, for the models that need it.
	Motifs func() (*Motifs, error)
	Notes  []string
}

// Notef adds a remark for the user.
func (p *Problem) Notef(format string, args ...any) {
	p.Notes = append(p.Notes, option.Notef(format, args...))
}

// GivenLabels returns the partition that Labels describe.
func (p *Problem) GivenLabels() (part multilevel.Partition, err error) {
	part.K = p.K
	part.Labels, err = multilevel.NewLabels(p.Engine, p.Links.Nodes(), func(node uint32) (uint32, error) { return p.Labels[node], nil })
	return part, err
}

// PassesOr returns the limit on passes.
func (p *Problem) PassesOr(usual int) int {
	if p.Passes > 0 {
		return p.Passes
	}
	return usual
}
