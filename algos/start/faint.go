package start

// This file has the costlier search, for a graph whose first groups leave doubt.

import (
	"github.com/kithdb/kithdb/algos/belief"
	"github.com/kithdb/kithdb/algos/multilevel"
	"github.com/kithdb/kithdb/algos/spectral"
)

// A guess is a partition with what speaks for it.
type guess struct {
	*multilevel.Level
	multilevel.Judgement
	evidence float64 // after belief propagation
}

func newGuess(l *multilevel.Level) *guess { return &guess{Level: l, Judgement: l.Judge()} }

// beside makes another guess while this one is set aside.
func (g *guess) beside(find func() (*guess, error)) (other *guess, err error) {
	err = g.Aside(func() (err error) {
		other, err = find()
		return err
	})
	return other, err
}

// keep returns one of two guesses, and closes the other.
func keep(first, second *guess, takeSecond bool) *guess {
	if takeSecond {
		first, second = second, first
	}
	second.Close()
	return first
}

// faintSaving is the saving for each node, in nats, under which groups may have been missed that only the spectrum shows.
const faintSaving = 0.3

func (g *guess) isFaint() bool { return g.Saving < faintSaving*g.Nodes }

// resolve takes over groups that are in doubt. Modularity gives a second guess, since it never ends in one group.
// If neither saves anything, the spectrum decides whether there are groups at all. A graph with few triangles then gets
// belief propagation. One with many keeps the groups that it has, because that method takes the graph for a tree.
func (s *search) resolve(l *multilevel.Level, clustered bool) (_ *multilevel.Level, weak bool, err error) {
	s.engine.Stage = "looking for faint structure"
	grown := newGuess(l)
	modular, err := grown.beside(func() (*guess, error) {
		l, err := s.Modular(s.k)
		if err != nil {
			return nil, err
		}
		return newGuess(l), nil
	})
	if err != nil {
		return nil, false, err
	}
	var spectrum *guess
	if max(grown.Saving, modular.Saving) <= 0 || !clustered && grown.isFaint() && modular.isFaint() {
		spectrum, err = grown.beside(func() (*guess, error) { return s.bySpectrum(modular) })
		if err != nil {
			return nil, false, err
		}
		weak = spectrum == nil && max(grown.Saving, modular.Saving) <= 0
	}
	if weak || clustered {
		if spectrum != nil {
			spectrum.Close()
		}
		weak = weak && (grown.Nodes >= toyGraph || grown.Groups < 2)
		return keep(grown, modular, grown.Groups < 2 && (!weak || modular.Judgement.Inside > easyCut)).Level, weak, nil
	}
	isSealed := modular.Judgement.Inside > sealed && !modular.isFaint()
	best := keep(grown, modular, grown.Groups < 2 || modular.Saving > grown.Saving)
	if isSealed {
		best, err = s.regroup(best)
	} else {
		best, err = s.improveBetter(best, spectrum)
	}
	if err != nil {
		return nil, false, err
	}
	return best.Level, false, nil
}

const (
	// No groups could be proved in a graph of fewer nodes than this, so those that local moving finds are not called weak.
	toyGraph = 20
	// easyCut is a share of the links inside at which groups are worth reporting, though a random graph has them too.
	// Paths and linked stars reach it.
	easyCut = 0.8
)

// sealed is the share of the links inside groups above which too few nodes are in doubt for belief propagation to pay.
// Grids and road maps reach it.
const sealed = 0.92

// mostCounted is the most groups that the spectrum counts reliably. Its last vectors have hardly converged.
const mostCounted = spectral.Width - 3

// improveBetter takes over the guess of local moving and that of the spectrum, which may be nil, and returns the better
// one improved. A count of the spectrum stands, unless local moving has saved more or the groups may be too many to count.
func (s *search) improveBetter(moved, spectrum *guess) (_ *guess, err error) {
	if spectrum == nil {
		return s.improve(moved)
	}
	counted := spectrum.Groups <= mostCounted
	spectrum, err = moved.beside(func() (*guess, error) { return s.improve(spectrum) })
	if err != nil {
		return nil, err
	}
	if counted && moved.Saving <= max(spectrum.Saving, 0) {
		return keep(spectrum, moved, false), nil
	}
	moved, err = spectrum.beside(func() (*guess, error) { return s.improve(moved) })
	if err != nil {
		return nil, err
	}
	return keep(spectrum, moved, moved.Saving > spectrum.Saving && (counted || moved.evidence > spectrum.evidence)), nil
}

// bySpectrum returns the groups of the Bethe Hessian in the components that count for a guess, or nil if it has none.
// The other components keep their labels.
func (s *search) bySpectrum(g *guess) (*guess, error) {
	if g.Count() < 2 { // modularity cuts even a random graph, but not a star or a clique
		return nil, nil
	}
	found, err := spectral.Cluster(s.engine, s.graph, g.Counts)
	if err != nil || found.K < 2 {
		return nil, err
	}
	found.Labels.Update(func(node, label uint32) uint32 {
		switch {
		case g.Label(node) == multilevel.None:
			return multilevel.None
		case g.Counts(node):
			return label
		}
		return uint32(found.K) + g.Label(node)
	})
	l, err := s.Given(found.Labels, found.K+g.Count())
	if err != nil {
		return nil, err
	}
	return newGuess(l), nil
}

const (
	// mostSplits bounds the rounds of splitting. Each can part every group into many, so few are needed.
	mostSplits = 3
	// slightSaving, in nats for each node, is a gain so local that the other nodes need not be sorted again.
	slightSaving = 0.03
)

// improve takes over a guess. It splits and merges the groups, and sorts the nodes by belief propagation, for as long as
// that helps.
func (s *search) improve(g *guess) (_ *guess, err error) {
	if !g.isFaint() {
		g, err = s.regroup(g)
		if err != nil {
			return nil, err
		}
	}
	for range mostSplits {
		before := g.Saving
		g, err = s.propagate(g)
		if err != nil {
			return nil, err
		}
		before = max(before, g.Saving)
		g, err = s.regroup(g)
		if err != nil {
			return nil, err
		}
		if g.Saving-before < slightSaving*g.Nodes {
			break
		}
	}
	return g, nil
}

// part takes over groups that have become plain only after the first round. They were merged while their nodes were still
// mixed, so some may hold two, and those are split.
func (s *search) part(g *guess) (_ *multilevel.Level, err error) {
	for range mostSplits {
		before := g.Saving
		g, err = s.regroup(g)
		if err != nil {
			return nil, err
		}
		if g.Saving-before < slightSaving*g.Nodes {
			break
		}
	}
	return g.Level, nil
}

// regroup takes over a guess, and splits and merges its groups if that saves. A structure too faint to pay for its
// labels would be merged away, so only a positive saving counts.
func (s *search) regroup(g *guess) (*guess, error) {
	l, err := g.Split()
	if err != nil {
		return nil, err
	}
	split := newGuess(l)
	split.evidence = g.evidence
	differs := split.Groups != g.Groups || split.Saving-g.Saving > slightSaving*g.Nodes // a split and a merge may cancel
	return keep(g, split, differs && split.Saving > max(g.Saving, 0) && (split.Groups > g.Groups || !g.isFaint())), nil
}

// Groups that save clearSaving nats for each node are far from the threshold of detection. The first passes then bring
// nearly all that belief propagation can, and in small groups the later ones only echo round short cycles.
const clearSaving, clearPasses = 1, 3

// propagate takes over a guess, and returns it with the labels of belief propagation. Links of unequal weight do not
// suit its model, so there the labels stay, and their saving is the evidence.
func (s *search) propagate(g *guess) (*guess, error) {
	if s.Weighted {
		g.evidence = g.Saving
		return g, nil
	}
	passes := belief.MostPasses
	if s.Volume >= multilevel.Small && g.Saving > clearSaving*g.Nodes {
		passes = clearPasses
	}
	evidence, err := belief.Refine(s.engine, s.graph, g.Labels(), g.Count(), g.Judgement.Inside, g.Counts, passes)
	if err != nil {
		return nil, err
	}
	part := g.Partition()
	l, err := s.Given(part.Labels, part.K)
	if err != nil {
		return nil, err
	}
	refined := newGuess(l)
	refined.evidence = evidence
	return refined, nil
}
