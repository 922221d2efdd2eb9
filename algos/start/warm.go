package start

// This file has the start from an earlier fit.

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/internal/flat"
)

// adoptShare is the share of its links that must lead to labelled nodes for a new node to join them.
// With less, a new community that touches an old one would be swallowed by it.
const adoptShare = 1.0 / 3

// inherit labels each node with its strongest community in the earlier fit. A new node whose links lead mostly to those
// joins them. The other new nodes and the members of reopened communities get a start of their own, so communities
// are born, split, merge and end.
func inherit(p *model.Problem, g *engine.Graph) (part multilevel.Partition, err error) {
	part.K = p.Earlier.K()
	part.Weak = p.Earlier.Weak()
	if part.Labels, err = p.EarlierLabels(); err != nil {
		return part, err
	}
	p.Engine.Stage = "placing new nodes"
	if _, err := multilevel.Spread(p.Engine, g, part.Labels, adoptShare); err != nil {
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
	open := 0
	for node := range g.Nodes {
		open += flat.Count(isOpen(node))
	}
	if open > 0 {
		err = regroupAmong(p, &part, isOpen, 2*open > int(g.Nodes))
	}
	if err == nil {
		err = multilevel.Complete(p.Engine, g, &part)
	}
	return part, err
}

// regroupAmong searches the links between the open nodes, and gives those the labels that it finds. If they are most of
// the graph, its verdict is that of the fit.
func regroupAmong(p *model.Problem, part *multilevel.Partition, isOpen func(node uint32) bool, most bool) error {
	g, err := p.Links.Among(isOpen)
	if err != nil {
		return err
	}
	defer g.Close()
	s, err := newSearch(p.Engine, g, 0)
	if err != nil {
		return err
	}
	level, weak, err := s.run(false)
	if err != nil {
		return err
	}
	found := level.Partition()
	defer found.Labels.Close()
	if err := multilevel.Renumber(p.Engine, &found, part.Labels, part.K); err != nil {
		return err
	}
	part.Labels.Update(func(node, label uint32) uint32 {
		if isOpen(node) {
			return found.Labels.At(node)
		}
		return label
	})
	part.K = found.K
	if most {
		part.Weak = weak
	}
	return nil
}
