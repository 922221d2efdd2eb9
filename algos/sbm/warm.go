package sbm

// This file has the start from an earlier fit.

import (
	"github.com/kithdb/kithdb/algos/model"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/option"
)

// leastStrangers is the fewest new nodes that could be a block of their own.
const leastStrangers = 3

// continueFrom keeps the earlier blocks, unless one of them has been reopened or new nodes keep to themselves.
// Then it searches again, and the blocks that it finds take the earlier numbers as far as they can.
func (f *fit) continueFrom(p *model.Problem, s *state) error {
	strangers, reopened, err := survey(p)
	if err != nil {
		return err
	}
	if !reopened && len(strangers) < leastStrangers {
		s.K = p.Earlier.K()
		s.Limit = p.PassesOr(settlePasses)
		s.Resting = true
		f.changes = p.Changes
		return f.inherit(p)
	}
	k := 0
	if p.Earlier.IsCapped(0) {
		added, err := f.blocksAmong(p, strangers)
		if err != nil {
			return err
		}
		k = min(p.Earlier.Fit.K+added, MostBlocks)
	}
	s.Verdict, err = f.search(k)
	if err != nil {
		return err
	}
	s.K, err = f.takeNumbers(p)
	if err != nil {
		return err
	}
	s.Limit = p.PassesOr(usualPasses)
	if err := f.countBlocks(s.K); err != nil {
		return err
	}
	return f.harden()
}

// survey returns the new nodes that have most of their links to other new ones, and whether any block is reopened.
func survey(p *model.Problem) (strangers []uint32, reopened bool, err error) {
	lists := p.Links.Lister()
	for node := uint32(0); err == nil && node < p.Links.Nodes(); node++ {
		state := p.Changes.State(node)
		reopened = reopened || state == model.Reopened
		if state != model.Arrived {
			continue
		}
		lead := 0 // of the links to new nodes over the others
		err = lists.Parts(node, func(to []uint32, _ []float32) bool {
			for _, j := range to {
				lead += 2*flat.Count(p.Changes.State(j) == model.Arrived) - 1
			}
			return true
		})
		if lead > 0 {
			strangers = append(strangers, node)
		}
	}
	return strangers, reopened, err
}

// blocksAmong returns the number of blocks that the links between some nodes show.
func (f *fit) blocksAmong(p *model.Problem, nodes []uint32) (int, error) {
	if len(nodes) < leastStrangers {
		return 0, nil
	}
	small, err := f.auxiliaryOn(p, nodes)
	if err != nil {
		return 0, err
	}
	defer small.close()
	if _, err := small.search(0); err != nil {
		return 0, err
	}
	return small.stats.k, nil
}

// takeNumbers gives the labels the numbers of the earlier blocks, and returns how many numbers are in use.
func (f *fit) takeNumbers(p *model.Problem) (int, error) {
	was, err := p.EarlierLabels()
	if err != nil {
		return 0, err
	}
	defer was.Close()
	found := multilevel.Partition{K: f.stats.k}
	found.Labels, err = multilevel.NewLabels(f.engine, f.Nodes, func(node uint32) (uint32, error) {
		if label := f.labels.At(node); label != none {
			return uint32(label), nil
		}
		return multilevel.None, nil
	})
	if err != nil {
		return 0, err
	}
	defer found.Labels.Close()
	if err := multilevel.Renumber(f.engine, &found, was, p.Earlier.K()); err != nil {
		return 0, err
	}
	if found.K > MostBlocks {
		return 0, option.Errorf("%w: its blocks have used up their %d numbers; fit it without %v", model.ErrUnsuitable, MostBlocks, option.From)
	}
	f.relabel(func(node uint32, _ uint16) uint16 { return uint16(found.Labels.At(node)) })
	return found.K, nil
}

// inherit starts from the rows of an earlier fit.
func (f *fit) inherit(p *model.Problem) error {
	if err := f.newStats(p.Earlier.K()); err != nil {
		return err
	}
	earlier := p.EarlierRows()
	var chances []chance
	err := f.setRows(func(node uint32) (mixture, error) {
		was, err := earlier(node)
		chances = chances[:0]
		for _, e := range was.Entries() {
			chances = append(chances, chance{e.Community, e.Weight})
		}
		return truncate(chances), err
	})
	if err != nil {
		return err
	}
	return f.arrive()
}
