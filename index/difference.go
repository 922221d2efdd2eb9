package index

// This file lists what has changed between two states of one graph, at a cost that follows the change.

import (
	"errors"
	"slices"
	"sort"
)

// NoNode stands for a node that one of two graphs lacks.
const NoNode = noNode

// A Shift translates between the numbers of an earlier graph and a later one. Both number their nodes in the order of
// the ids, so it keeps their order.
type Shift struct {
	Removed []uint32 // rising, in the earlier graph
	Added   []uint32 // rising, in the later one
}

// Later returns what a node of the earlier graph has become, or NoNode.
func (s *Shift) Later(node uint32) uint32 { return across(node, s.Removed, s.Added) }

// Earlier returns what a node of the later graph was, or NoNode.
func (s *Shift) Earlier(node uint32) uint32 { return across(node, s.Added, s.Removed) }

// across finds a node's place among those that both graphs have, and skips those that only the other has.
func across(node uint32, onlyHere, onlyThere []uint32) uint32 {
	before, missing := slices.BinarySearch(onlyHere, node)
	if missing {
		return NoNode
	}
	place := node - uint32(before)
	return place + uint32(sort.Search(len(onlyThere), func(i int) bool { return onlyThere[i]-uint32(i) > place }))
}

// LaterAll returns what is left of some nodes of the earlier graph, in the same order.
func (s *Shift) LaterAll(nodes []uint32) []uint32 { return translate(nodes, s.Later) }

func translate(nodes []uint32, to func(uint32) uint32) (left []uint32) {
	for _, node := range nodes {
		if other := to(node); other != NoNode {
			left = append(left, other)
		}
	}
	return left
}

// Then returns the shift that makes this one and then the next.
func (s *Shift) Then(next *Shift) Shift {
	both := Shift{slices.Concat(s.Removed, translate(next.Removed, s.Earlier)), append(next.LaterAll(s.Added), next.Added...)}
	slices.Sort(both.Removed)
	slices.Sort(both.Added)
	return both
}

// An End is a node in the earlier graph and in the later one. Either may be NoNode.
type End struct{ Was, Now uint32 }

// A Difference is what has happened to a graph since an earlier state.
type Difference struct {
	Shift
	Edges [][2]End // whose weights may differ; an edge of a directed graph may be there both ways
}

var errTooMany = errors.New("too many changes")

// Since returns the changes since an earlier state. It returns nil if there are more than most, or if the two do not
// share their base, so that only a scan of both can tell.
func (g *Graph) Since(earlier *Graph, most int) (*Difference, error) {
	d := new(Difference)
	switch {
	case g.Stamp == earlier.Stamp:
		return d, nil
	case g.Lineage[0].Dir != earlier.Lineage[0].Dir:
		return nil, nil
	}
	was, err := earlier.numbering()
	if err != nil {
		return nil, err
	}
	now, err := g.numbering()
	if err != nil {
		return nil, err
	}
	end := func(number uint32) End {
		if number >= earlier.numbers() {
			return End{NoNode, now.node(number)}
		}
		return End{was.node(number), now.node(number)}
	}
	nodes, err := nodesOf(g.layers[g.sharedLayers(earlier):])
	if err != nil {
		return nil, err
	}
	d.Shift = shiftOf(nodes, end)
	err = g.eachEdgeSince(earlier, func(from, to uint32, _ float32) error {
		d.Edges = append(d.Edges, [2]End{end(from), end(to)})
		if len(d.Edges) > most {
			return errTooMany
		}
		return nil
	})
	if errors.Is(err, errTooMany) || len(d.Added)+len(d.Removed) > most {
		return nil, nil
	}
	return d, err
}

func shiftOf(nodes *nodeChanges, end func(number uint32) End) (s Shift) {
	for _, n := range nodes.added {
		if e := end(n.number); e.Was == NoNode && e.Now != NoNode {
			s.Added = append(s.Added, e.Now)
		}
	}
	for _, number := range nodes.removed {
		if e := end(number); e.Was != NoNode {
			s.Removed = append(s.Removed, e.Was)
		}
	}
	slices.Sort(s.Added)
	slices.Sort(s.Removed)
	return s
}
