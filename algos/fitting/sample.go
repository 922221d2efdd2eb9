package fitting

// This file draws the pairs that a blend is learned from. Every node counts alike, since any may ask for its links.
// A drawn node, an anchor, gives one of its links and a few pairs without a link. Those are mostly the ends of random
// walks, because only near pairs compete with links. Each is weighed by the inverse of its chance to be drawn.

import (
	"cmp"
	"context"
	"slices"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/index/paths"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/keyed"
)

// mostAnchors fixes the blend well enough that four times as many change recall by less than a hundredth.
const mostAnchors = 800

// The draws from one anchor: its link, a walk of one step against a direction, and so on.
type drawKind int

const (
	drawLink drawKind = iota
	drawAny
	drawOne
	drawTwo
	drawThree
)

// steps is the length of the walk of each kind.
var steps = [...]int{drawLink: 1, drawAny: 0, drawOne: 1, drawTwo: 2, drawThree: 3}

// A draw is a walk from an anchor.
type draw struct {
	kind       drawKind
	anchor, at uint32
	degree     int     // of the anchor
	chance     float64 // of this very walk; 0 once it is given up
}

type sampler struct {
	graph   *index.Graph
	fit     *membership.Fit // on level 0
	counter *paths.Counter
	random  keyed.Stream
	draws   []draw
}

func drawExamples(ctx context.Context, g *index.Graph, fit *membership.Fit, seed uint64) ([]example, error) {
	const purpose = 0xb1e4d // any number that no other use of the seed has
	s := &sampler{graph: g, fit: fit.AtLevel(0), counter: paths.NewCounter(g, fit), random: keyed.Stream(keyed.With(keyed.Mix(seed), purpose))}
	s.counter.Exact = false
	if err := s.drawAnchors(); err != nil {
		return nil, err
	}
	for step := 1; step <= steps[drawThree]; step++ {
		if err := cmp.Or(ctx.Err(), s.step(step)); err != nil {
			return nil, err
		}
	}
	s.draws = slices.DeleteFunc(s.draws, func(d draw) bool { return d.chance == 0 || !fit.CanLink(d.anchor, d.at) })
	slices.SortStableFunc(s.draws, func(a, b draw) int { return cmp.Compare(a.anchor, b.anchor) })
	pairs := make([]paths.Pair, len(s.draws))
	for i, d := range s.draws {
		pairs[i] = paths.Pair{A: d.anchor, B: d.at}
	}
	counts, err := s.counter.Between(ctx, pairs)
	if err != nil {
		return nil, err
	}
	return s.examples(counts)
}

// drawAnchors takes one node from each of equal stretches of the graph, which is every node of a small one.
func (s *sampler) drawAnchors() error {
	kinds := []drawKind{drawLink, drawAny, drawTwo, drawThree}
	if s.fit.Directed {
		kinds = append(kinds, drawOne)
	}
	nodes := int(s.graph.Nodes)
	anchors := min(mostAnchors, nodes)
	for i := range anchors {
		first := i * nodes / anchors
		anchor := uint32(first + s.random.Below((i+1)*nodes/anchors-first))
		degree, err := s.counter.Degree(anchor)
		if err != nil {
			return err
		}
		for _, kind := range kinds[:len(kinds)*min(1, degree)] {
			d := draw{kind: kind, anchor: anchor, at: anchor, degree: degree, chance: 1}
			if kind == drawAny {
				d.at = uint32(s.random.Below(nodes))
			}
			s.draws = append(s.draws, d)
		}
	}
	return nil
}

// step moves each walk that is so long to a random neighbour. Like a path, it does not go on from a hub.
func (s *sampler) step(step int) error {
	slices.SortStableFunc(s.draws, func(a, b draw) int { return cmp.Compare(a.at, b.at) })
	for i := range s.draws {
		d := &s.draws[i]
		if steps[d.kind] < step || d.chance == 0 {
			continue
		}
		list, err := s.counter.Neighbours(d.at)
		if err != nil {
			return err
		}
		if len(list) == 0 || step > 1 && len(list) > paths.HubDegree {
			d.chance = 0
			continue
		}
		d.at = list[s.random.Below(len(list))]
		d.chance /= float64(len(list))
	}
	return nil
}

// examples describes the draws, with the counts of their paths.
func (s *sampler) examples(counts []paths.Counts) ([]example, error) {
	var examples []example
	forgetter := &forgetter{fit: s.fit, counter: s.counter}
	pairs := make([]rowPair, len(s.draws))
	var links []*rowPair
	for i, d := range s.draws {
		p := &pairs[i]
		p.nodes = [2]uint32{d.anchor, d.at}
		if err := cmp.Or(s.fit.Row(d.anchor, &p.rows[0]), s.fit.Row(d.at, &p.rows[1])); err != nil {
			return nil, err
		}
		if d.kind == drawLink {
			links = append(links, p)
		}
	}
	if err := forgetter.forget(links); err != nil {
		return nil, err
	}
	for i, d := range s.draws {
		from, to := &pairs[i].rows[0], &pairs[i].rows[1]
		e := example{linked: counts[i].Forward || counts[i].Back && !s.fit.Directed}
		if e.linked != (d.kind == drawLink) || from.Len == 0 || to.Len == 0 {
			continue
		}
		model, err := s.fit.Probability(from, to)
		if err != nil {
			return nil, err
		}
		e.Evidence = counts[i].Evidence(s.fit, model, from, to)
		e.weight = s.weight(&d, counts[i])
		examples = append(examples, e)
	}
	return examples, nil
}

// weight returns how many pairs a draw stands for, divided by the other links of its anchor.
//
// A walk of two or three steps ends at a node with the chance Two/d or Three/d. Where those are estimates, they are at
// least the chance of the walk that was taken.
func (s *sampler) weight(d *draw, counts paths.Counts) float64 {
	degree := float64(d.degree)
	if d.kind == drawLink {
		return degree / max(1, degree-1)
	}
	chance := (counts.Two + counts.Three + float64(flat.Count(counts.Back))) / degree
	if d.kind != drawAny {
		chance = max(chance, d.chance)
	}
	return 1 / (degree * (chance + 1/float64(s.graph.Nodes)))
}
