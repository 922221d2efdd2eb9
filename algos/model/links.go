package model

// This file has the undirected view of the stored graph, without the held-out links.

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/motifs"
)

// Links is the graph as a fit may see it: without the held-out links.
type Links struct {
	Graph *index.Graph
	// Holdout is the share of the links that is held out.
	Holdout float64
	// Weighted says whether the graph has weights, and the model can use them.
	Weighted bool
	// FirstRight is the first node of the second kind in a bipartite graph, and otherwise 0.
	FirstRight uint32
	// Worths say what a stored weight counts for. They are set before anything is loaded.
	Worths *Worths

	engine     *engine.Engine
	key        uint64
	undirected *engine.Graph
}

// NewLinks returns the view of g for one fit.
func NewLinks(e *engine.Engine, g *index.Graph, holdout float64, weighted bool) *Links {
	const purpose = 0x401d // any number that no other use of the seed has
	return &Links{Graph: g.Once(), Holdout: holdout, Weighted: weighted && g.Weighted, engine: e, key: keyed.With(keyed.Mix(e.Seed()), purpose)}
}

// Nodes returns the number of nodes.
func (l *Links) Nodes() uint32 { return l.Graph.Nodes }

// MostArcs bounds the entries in all lists of the undirected view.
func (l *Links) MostArcs() int64 { return l.Graph.Arcs() }

// Each passes the neighbours of every node in order. A list is valid for one call.
func (l *Links) Each(each func(node uint32, to []uint32)) error {
	lists := l.Lister()
	for node := range l.Nodes() {
		to, _, err := lists.List(node)
		if err != nil {
			return err
		}
		each(node, to)
	}
	return nil
}

// draw returns the number that decides whether a pair is held out. Both ends get the same, so nobody needs a list.
func (l *Links) draw(a, b uint32) float64 {
	return keyed.Unit(keyed.With(l.key, uint64(min(a, b))<<32|uint64(max(a, b))))
}

// A filter is an index.Lists without some of its entries.
type filter struct {
	from   index.Lists
	keep   func(a, b uint32) bool
	to     []uint32
	weight []float32
}

func (f *filter) List(node uint32) ([]uint32, []float32, error) {
	to, weight, err := f.from.List(node)
	to, weight = f.kept(node, to, weight)
	return to, weight, err
}

func (f *filter) Parts(node uint32, each func([]uint32, []float32) bool) error {
	return f.from.Parts(node, func(to []uint32, weight []float32) bool { return each(f.kept(node, to, weight)) })
}

func (f *filter) kept(node uint32, to []uint32, weight []float32) ([]uint32, []float32) {
	f.to, f.weight = f.to[:0], f.weight[:0]
	for i, j := range to {
		if f.keep(node, j) {
			f.to = append(f.to, j)
			if len(weight) > 0 {
				f.weight = append(f.weight, weight[i])
			}
		}
	}
	return f.to, f.weight
}

// hide returns lists of the graph without the held-out links.
func (l *Links) hide(lists index.Lists) index.Lists {
	if l.Holdout == 0 {
		return lists
	}
	return &filter{from: lists, keep: func(a, b uint32) bool { return l.draw(a, b) >= l.Holdout }}
}

// Lister returns a reader of the undirected view.
func (l *Links) Lister() index.Lists { return l.hide(l.Graph.Links()) }

// Undirected returns the undirected view, with the worth of each link as its weight. The first call loads it.
func (l *Links) Undirected() (_ *engine.Graph, err error) {
	if l.undirected == nil {
		l.undirected, err = l.Weighed(l.Worths)
	}
	return l.undirected, err
}

// Weighed loads the undirected view with other worths, or with none for nil. The caller closes it.
func (l *Links) Weighed(w *Worths) (*engine.Graph, error) {
	return l.load(l.Lister, worthOf(w))
}

// SeesAll reports whether Undirected is the same as Whole.
func (l *Links) SeesAll() bool { return l.Holdout == 0 && !l.Graph.Weighted }

// Whole takes the place of Undirected, for describing a finished fit. It has the held-out links too, and any stored
// weights in units of their mean. The caller closes it.
func (l *Links) Whole() (g *engine.Graph, unit float64, err error) {
	g = l.undirected
	if g != nil && l.SeesAll() {
		l.undirected = nil
		return g, 1, nil
	}
	l.Release()
	if !l.Graph.Weighted {
		g, err = l.load(l.Graph.Links, nil)
		return g, 1, err
	}
	unit, err = l.meanWeight()
	if err != nil {
		return nil, 0, err
	}
	g, err = l.load(l.Graph.Links, func(weight float32) float32 { return float32(float64(weight) / unit) })
	return g, unit, err
}

// Release frees Undirected.
func (l *Links) Release() {
	if l.undirected != nil {
		l.undirected.Close()
		l.undirected = nil
	}
}

// ForMotifs returns the graph that motifs are taken from.
func (l *Links) ForMotifs() motifs.Graph { return motifs.Of(l.Graph, l.Lister) }
