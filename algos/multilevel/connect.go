package multilevel

// This file finds the connected pieces of groups.

import (
	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/flat"
)

// pieces returns for each node the least node that it reaches through links between nodes of one label.
// Without labels, those are the components.
func pieces(e *engine.Engine, g *engine.Graph, labels Labels) (Labels, error) {
	sets, err := engine.NewSets(e, int(g.Nodes))
	if err == nil {
		err = e.Tally(g, JoinNeeds, func(engine.Sums) func(*engine.Span) { return NewJoiner(sets, labels).Join }, nil)
	}
	if err != nil {
		return Labels{}, err
	}
	return Roots(sets, labels)
}

// Roots returns the least node of each node's piece, once Joiners with these labels have seen every span.
func Roots(sets engine.Sets, labels Labels) (Labels, error) {
	if labels.Len() == 0 {
		return sets.Roots(func(uint32) uint32 { return 0 })
	}
	return sets.Roots(labels.At)
}

// A Joiner is one thread's part in finding pieces.
type Joiner struct {
	Around []uint32 // the label of each entry of the last span

	sets        engine.Sets
	labels      Labels
	nodes, ends []uint32
}

// JoinNeeds is the memory of a Joiner.
var JoinNeeds = engine.Needs{BytesPerEntry: 12}

// NewJoiner returns a joiner of the nodes with one label, or of any if there are no labels.
func NewJoiner(sets engine.Sets, labels Labels) *Joiner { return &Joiner{sets: sets, labels: labels} }

// Join joins each node of a span with its lesser neighbours. It lists them all first, so that they can be prefetched.
func (j *Joiner) Join(s *engine.Span) {
	j.Around = flat.Resize(j.Around, len(s.To))
	if j.labels.Len() > 0 {
		j.labels.Gather(j.Around, s.To)
	} else {
		clear(j.Around)
	}
	nodes, n := flat.Resize(j.nodes, len(s.To)+s.Len()+1), 0
	j.ends = j.ends[:0]
	for i := range s.Len() {
		node, own := s.First+uint32(i), uint32(0)
		if j.labels.Len() > 0 {
			own = j.labels.At(node)
		}
		nodes[n] = node
		n++
		for at := s.Off[i]; at < s.Off[i+1]; at++ {
			nodes[n] = s.To[at]
			n += flat.Count(j.Around[at] == own) & flat.Count(s.To[at] < node)
		}
		j.ends = append(j.ends, uint32(n))
	}
	j.nodes = nodes
	j.sets.Prefetch(nodes[:n])
	begin := uint32(0)
	for _, end := range j.ends {
		j.sets.JoinAll(nodes[begin:end])
		begin = end
	}
}

// connect makes a group of each connected piece of a group, and numbers them from 0. Local moving can take away the
// node that held a group together (Traag, Waltman and van Eck 2019).
func (l *Level) connect() error {
	roots, err := pieces(l.engine, l.graph, l.labels)
	if err != nil {
		return err
	}
	count := 0
	for node, root := range roots.All() {
		switch {
		case l.labels.At(node) == None:
			roots.Set(node, None)
		case root == node:
			roots.Set(node, uint32(count))
			count++
		default:
			roots.Set(node, roots.At(root))
		}
	}
	if count == l.count {
		roots.Close()
		return l.compact()
	}
	l.labels.Close()
	l.labels = roots
	return l.recount(count)
}
