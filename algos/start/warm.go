package start

// This file has the start from an earlier fit.

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/internal/flat"
)

// AdoptShare is the share of its links that must lead to labelled nodes for a new node to join them.
// With less, a new community that touches an old one would be swallowed by it.
const AdoptShare = 1.0 / 3

// inherit labels each node with its strongest community in the earlier fit. A new node whose links lead mostly to those
// joins them. The other new nodes and the members of reopened communities get a start of their own, so communities
// are born, split, merge and end.
func inherit(p *model.Problem, g *engine.Graph) (part multilevel.Partition, err error) {
	part.K = p.Earlier.K()
	part.Weak = p.Earlier.Weak()
	part.Inside, err = p.Earlier.Inside()
	if err != nil {
		return part, err
	}
	part.Labels, err = p.EarlierLabels()
	if err != nil {
		return part, err
	}
	p.Engine.Stage = "placing new nodes"
	if _, err := multilevel.Spread(p.Engine, g, part.Labels, AdoptShare); err != nil {
		return part, err
	}
	mayReopen := !p.Earlier.IsCapped(0)
	isOpen := func(node uint32) bool {
		label := part.Labels.At(node)
		if label == multilevel.None {
			return p.Changes.State(node) == model.Arrived
		}
		return mayReopen && p.Changes.IsReopened(0, label)
	}
	open, all, err := volumes(p.Engine, g, isOpen)
	if err == nil && open > 0 {
		err = regroupAmong(p.Engine, g, &part, isOpen, open, 2*open > all)
	}
	if err == nil {
		err = multilevel.Complete(p.Engine, g, &part)
	}
	return part, err
}

// volumes returns the worth of the link ends at the open nodes, and at all.
func volumes(e *engine.Engine, g *engine.Graph, isOpen func(node uint32) bool) (open, all float64, err error) {
	err = e.Tally(g.Degrees(), engine.Needs{Cells: 2}, func(sums engine.Sums) func(*engine.Span) {
		return func(s *engine.Span) {
			for i := range s.Len() {
				sums.Add(flat.Count(isOpen(s.First+uint32(i))), s.DegreeOf(i))
			}
		}
	}, func(sums engine.Sums) { open, all = sums.At(1), sums.At(0)+sums.At(1) })
	return open, all, err
}

// regroupAmong searches the links between the open nodes, and gives those the labels that it finds. If they are most of
// the graph, its verdict is that of the fit.
func regroupAmong(e *engine.Engine, whole *engine.Graph, part *multilevel.Partition, isOpen func(node uint32) bool, volume float64, most bool) error {
	g, err := multilevel.Among(e, whole, isOpen)
	if err != nil {
		return err
	}
	defer g.Close()
	found, err := Regroup(e, g, volume, part.Labels, part.K)
	if err != nil {
		return err
	}
	defer found.Labels.Close()
	part.Labels.Update(func(node, label uint32) uint32 {
		if isOpen(node) {
			return found.Labels.At(node)
		}
		return label
	})
	part.K = found.K
	if most {
		part.Weak = found.Weak
	}
	return nil
}

// Regroup searches a part of a graph, whose nodes have so much volume in the whole and had labels below earlier.
// The groups that it finds keep those as far as they can.
func Regroup(e *engine.Engine, g *engine.Graph, volume float64, was multilevel.Labels, earlier int) (found multilevel.Partition, err error) {
	s := newSearch(e, g, 0)
	s.Hidden = max(0, volume/max(s.Volume, 1)-1)
	level, weak, err := s.run(false)
	if err != nil {
		return found, err
	}
	found = level.Partition()
	found.Weak = weak
	return found, multilevel.Renumber(e, &found, was, earlier)
}
