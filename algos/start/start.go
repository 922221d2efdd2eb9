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
func Labels(p *model.Problem, g *engine.Graph) (part multilevel.Partition, err error) {
	switch {
	case p.Random:
		return multilevel.Random(p.Engine, g, p.K)
	case p.Labels != nil:
		part.K = p.K
		part.Labels, err = multilevel.NewLabels(p.Engine, g.Nodes, func(node uint32) (uint32, error) { return p.Labels[node], nil })
		return part, err
	case p.Earlier != nil:
		return inherit(p, g)
	}
	s := &search{engine: p.Engine, graph: g, k: p.K}
	if s.Optimiser, err = multilevel.New(p.Engine, g); err != nil {
		return part, err
	}
	level, weak, err := s.run()
	if err == nil {
		level, err = limit(level, p.K, p.Dense)
	}
	if err != nil {
		return part, err
	}
	part = level.Partition()
	part.Weak = weak
	return part, nil
}

// inherit labels each node with its strongest community in the earlier fit, and places the new ones.
func inherit(p *model.Problem, g *engine.Graph) (part multilevel.Partition, err error) {
	rowOf := p.EarlierRows()
	part.K = p.Earlier.K()
	part.Weak = p.Earlier.Weak()
	part.Labels, err = multilevel.NewLabels(p.Engine, g.Nodes, func(node uint32) (uint32, error) {
		row, err := rowOf(node)
		if err != nil || row.Len == 0 {
			return multilevel.None, err
		}
		return row.Slots[0].Community, nil
	})
	if err == nil {
		err = multilevel.Extend(p.Engine, g, &part, p.Links.Among)
	}
	return part, err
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

// Savings for each node, in nats, above which groups are plain. Local moving errs mostly where it must build large
// groups, so those have to be clearer. Both were set on planted graphs of many shapes, with a margin.
const (
	plainSmall = 4
	plainLarge = 12
)

func isPlain(j multilevel.Judgement) bool {
	if j.Large > 0.5 {
		return j.Saving > plainLarge*j.Nodes
	}
	return j.Saving > plainSmall*j.Nodes
}

// run returns the groups, and whether a random graph would show as much.
func (s *search) run() (l *multilevel.Level, weak bool, err error) {
	s.engine.Stage = "starting"
	if l, err = s.Grow(s.k, true); err != nil {
		return nil, false, err
	}
	grown := l.Judge()
	if isPlain(grown) {
		return l, false, nil
	}
	clustered, err := isClustered(s.engine, s.graph)
	switch {
	case err != nil:
		return nil, false, err
	case clustered && grown.Saving > 0:
		return l, false, nil
	}
	return s.resolve(l, clustered)
}
