package sbm

// This file has the attempt that starts from communities. Where a graph has many, merging them gives far shorter
// descriptions than halving does, and sooner.

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/multilevel"
)

// communitiesOf returns at most so many groups that link among themselves, and at least k if it can.
func communitiesOf(e *engine.Engine, links *model.Links, k, most int) (part multilevel.Partition, err error) {
	e.Stage = "starting"
	g, err := links.Undirected()
	if err != nil {
		return part, err
	}
	defer links.Release()
	level, err := multilevel.New(e, g).Grow(k, false)
	if err == nil && level.Count() > most {
		grown := level
		level, err = grown.Reduce(most)
		grown.Close()
	}
	if err == nil {
		err = level.GatherRemainder(most, true)
	}
	if err != nil {
		return part, err
	}
	return level.Partition(), nil
}

// seed begins the search with the communities as blocks. The labels make room for the optimiser meanwhile.
func (s *search) seed() error {
	s.labels.Close()
	part, err := communitiesOf(s.engine, s.links, s.k, s.mostBlocks())
	if err != nil {
		return err
	}
	defer part.Labels.Close()
	s.labels, err = s.newLabels()
	if err != nil {
		return err
	}
	if err := s.restart(); err != nil || part.K == 0 {
		return err
	}
	s.relabel(func(node uint32, _ uint16) uint16 { return uint16(min(part.Labels.At(node), uint32(part.K-1))) })
	part.Labels.Close()
	if err := s.count(part.K); err != nil {
		return err
	}
	s.Fails = patience // without a k, the communities are merged and never doubled
	_, err = s.settle()
	return err
}
