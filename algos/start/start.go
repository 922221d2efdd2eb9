// Package start gives the edge and triangle models their first labels, and says whether the graph has more structure
// than a random one with its degrees. It also decides how much the weights tell (weights.go).
//
// The multilevel optimiser is cheap, and enough where the groups are plain. Only where it leaves doubt is more spent,
// on the methods that reach the threshold of detection (faint.go).
package start

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/multilevel"
)

// Labels returns the first labels of a problem, on its undirected graph g.
func Labels(p *model.Problem, g *engine.Graph) (multilevel.Partition, error) {
	switch {
	case p.Random:
		return multilevel.Random(p.Engine, g, p.K)
	case p.Labels != nil:
		return p.GivenLabels()
	case p.Earlier != nil:
		return inherit(p, g)
	}
	return find(p, g)
}

// verdict is what a checkpoint holds beside the labels.
type verdict struct {
	K      int
	Weak   bool
	Inside float64
}

// find searches for the labels, unless a checkpoint has them.
func find(p *model.Problem, g *engine.Graph) (part multilevel.Partition, err error) {
	const step = "labels"
	e := p.Engine
	var v verdict
	saved, err := e.Resume(step, &v)
	if err != nil {
		return part, err
	}
	if saved != nil {
		part = multilevel.Partition{K: v.K, Weak: v.Weak, Inside: v.Inside}
		part.Labels, err = engine.NewArray[uint32](e, int(g.Nodes), "the labels")
		if err != nil {
			return part, err
		}
		return part, saved.Load(part.Labels)
	}
	level, weak, err := newSearch(e, g, p.K).run(true)
	if err == nil {
		level, err = limit(level, p.K, p.Dense)
	}
	if err != nil {
		return part, err
	}
	part = level.Partition()
	part.Weak = weak
	return part, e.Save(step, verdict{part.K, part.Weak, part.Inside}, part.Labels)
}

// nearCeiling is the factor by which the groups may exceed k for the model itself to be fitted with k. A level of its
// own for k would then hardly differ from level 0.
const nearCeiling = 3

// limit reduces the groups to k, if they are near that anyway or the model is dense.
func limit(l *multilevel.Level, k int, dense bool) (reduced *multilevel.Level, err error) {
	switch {
	case k == 0 || l.Count() <= k:
		return l, nil
	case l.Count() <= nearCeiling*k:
		reduced, err = l.ReduceByLength(k)
	case dense:
		reduced, err = l.Reduce(k)
	default:
		return l, nil
	}
	l.Close()
	if err == nil && dense {
		err = reduced.GatherRemainder(k, true)
	}
	return reduced, err
}

// A search looks for the groups of one graph.
type search struct {
	*multilevel.Optimiser
	engine *engine.Engine
	graph  *engine.Graph
	k      int
}

func newSearch(e *engine.Engine, g *engine.Graph, k int) *search {
	return &search{multilevel.New(e, g), e, g, k}
}

// run returns the groups, and whether a random graph would show as much.
func (s *search) run(checkpoints bool) (l *multilevel.Level, weak bool, err error) {
	s.engine.Stage = "starting"
	l, err = s.Grow(s.k, checkpoints)
	if err != nil {
		return nil, false, err
	}
	grown := l.Judge()
	switch {
	case s.Settled || s.Linked == 0 || grown.IsPlain() && s.Volume < multilevel.Small:
		return l, false, nil
	case grown.IsPlain():
		l, err = s.part(newGuess(l))
		return l, false, err
	}
	clustered := false // a large graph with many triangles is Settled, unless its groups are crumbs
	if s.Volume < multilevel.Small {
		clustered, err = s.IsClustered()
	}
	switch {
	case err != nil:
		return nil, false, err
	case clustered && grown.Saving > 0:
		return l, false, nil
	}
	return s.resolve(l, clustered)
}
