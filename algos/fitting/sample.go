package fitting

// This file draws the pairs that a blend is learned from. Every node counts alike, since any may ask for its links.
// A drawn node, an anchor, gives one of its links and a few pairs without a link. Those are mostly the ends of random
// walks, because only near pairs compete with links. Each is weighed by the inverse of its chance to be drawn.

import (
	"cmp"
	"slices"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/index/paths"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/work"
)

// mostAnchors fixes the blend well enough that twice as many change recall by less than a hundredth.
const mostAnchors = 400

// A drawKind says how a pair is drawn from an anchor.
type drawKind int

const (
	drawLink drawKind = iota // one of its links
	drawAny                  // any node
	drawOne                  // a step against the direction of a link
	drawTwo                  // a walk of two steps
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
	random     keyed.Stream
}

type sampler struct {
	graph   *index.Graph
	fit     *membership.Fit // on level 0
	counter *paths.Counter
	random  keyed.Stream
	draws   []draw
}

func drawExamples(space *work.Space, g *index.Graph, lists paths.Source, fit *membership.Fit, seed uint64) ([]example, error) {
	const purpose = 0xb1e4d // any number that no other use of the seed has
	s := &sampler{graph: g, fit: fit, counter: paths.NewCounter(g.Sparse(), fit), random: keyed.Stream(keyed.With(keyed.Mix(seed), purpose))}
	s.counter.Exact = false
	s.counter.Source = lists
	s.counter.Threads = space.Threads
	if err := s.drawAnchors(); err != nil {
		return nil, err
	}
	for step := 1; step <= steps[drawThree]; step++ {
		if err := cmp.Or(space.Context.Err(), s.step(step)); err != nil {
			return nil, err
		}
	}
	s.draws = slices.DeleteFunc(s.draws, func(d draw) bool { return d.chance == 0 || !fit.CanLink(d.anchor, d.at) })
	pairs := make([]paths.Pair, len(s.draws))
	for i, d := range s.draws {
		pairs[i] = paths.Pair{A: d.anchor, B: d.at}
	}
	counts, err := s.counter.Between(space.Context, pairs)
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
			d := draw{kind: kind, anchor: anchor, at: anchor, degree: degree, chance: 1, random: keyed.Stream(s.random.Uint64())}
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
	return s.counter.Visit(len(s.draws), func(i int) uint32 { return s.draws[i].at }, func(own *paths.Counter, i int) error {
		d := &s.draws[i]
		if steps[d.kind] < step || d.chance == 0 {
			return nil
		}
		if degree, err := own.Degree(d.at); err != nil || step > 1 && degree > paths.HubDegree {
			d.chance = 0
			return err
		}
		list, err := own.Neighbours(d.at)
		if err != nil || len(list) == 0 {
			d.chance = 0
			return err
		}
		d.at = list[d.random.Below(len(list))]
		d.chance /= float64(len(list))
		return nil
	})
}

// examples describes the draws, with the counts of their paths.
func (s *sampler) examples(counts []paths.Counts) ([]example, error) {
	pairs := make([]rowPair, len(s.draws))
	var links []*rowPair
	for i, d := range s.draws {
		pairs[i].nodes = [2]uint32{d.anchor, d.at}
		if d.kind == drawLink {
			links = append(links, &pairs[i])
		}
	}
	if err := forget(s.fit, s.counter, links); err != nil {
		return nil, err
	}
	examples := make([]example, len(s.draws))
	err := s.counter.Sweep(len(s.draws), func(_ *paths.Counter, lo, hi int) (err error) {
		for i := lo; i < hi && err == nil; i++ {
			examples[i], err = s.example(&s.draws[i], &pairs[i], counts[i])
		}
		return err
	})
	return slices.DeleteFunc(examples, func(e example) bool { return e.weight == 0 }), err
}

// example describes a draw. It has no weight if it is of no use. The rows of a link have been read already.
func (s *sampler) example(d *draw, p *rowPair, counts paths.Counts) (e example, err error) {
	e.linked = counts.Forward || counts.Back && !s.fit.Directed
	from, to := &p.rows[0], &p.rows[1]
	if d.kind != drawLink {
		err = cmp.Or(s.fit.Row(d.anchor, from), s.fit.Row(d.at, to))
	}
	if err != nil || e.linked != (d.kind == drawLink) || from.Len == 0 || to.Len == 0 {
		return e, err
	}
	model, err := s.fit.Probability(from, to)
	e.Evidence = counts.Evidence(s.fit, model, from, to)
	e.weight = s.weight(d, counts)
	return e, err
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
