package query

// This file describes a fit.

import (
	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/index/names"
)

// A Fit answers questions about one fit, from the graph that it was made on. It is safe for concurrent use.
type Fit struct {
	graph *index.Graph
	names *names.Table // or nil
	fit   *membership.Fit
	older bool
}

// NewFit returns the answers of a fit, which must stay open with its graph. Older says that the store has a newer graph.
func NewFit(g *Graph, f *membership.Fit, older bool) *Fit {
	return &Fit{graph: g.graph, names: g.names, fit: f, older: older}
}

// FitInfo describes a fit.
type FitInfo struct {
	Name string `json:"name"`
	membership.Info
	Nodes int64 `json:"nodes"` // of the graph that it was made on
	Edges int64 `json:"edges"`
	Older bool  `json:"older_graph"` // the store's graph has changed since
	Bytes int64 `json:"bytes"`
}

// Info describes the fit, with the figures of this level.
func (f *Fit) Info() FitInfo {
	return FitInfo{
		Name:  f.fit.Entry.Name,
		Info:  f.fit.Info,
		Nodes: int64(f.graph.Nodes),
		Edges: f.graph.Edges,
		Older: f.older,
		Bytes: f.fit.Entry.Bytes,
	}
}

// Graph returns the graph that the fit was made on. It stays open as long as the fit does.
func (f *Fit) Graph() *Graph { return NewGraph(f.graph, f.names) }

// Trace returns the objective after each pass.
func (f *Fit) Trace() ([]membership.Pass, error) { return f.fit.Trace() }
