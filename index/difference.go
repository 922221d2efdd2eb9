package index

// This file lists what has changed between two states of one graph, at a cost that follows the change.

import (
	"cmp"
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

// An EdgeChange is an edge with its earlier and its later weight, which differ. A weight is 0 where there is no edge.
type EdgeChange struct {
	Ends     [2]End
	Was, Now float32
}

// Continues reports whether the layers of g tell what has changed since an earlier state. If they do not, the graph
// has got another base since, and only a scan of both can tell.
func (g *Graph) Continues(earlier *Graph) bool {
	return g.Stamp == earlier.Stamp || g.Lineage[0].Dir == earlier.Lineage[0].Dir
}

// endsSince returns a function that finds a stable number in an earlier state and in g.
func (g *Graph) endsSince(earlier *Graph) (func(number uint32) End, error) {
	was, err := earlier.numbering()
	if err != nil {
		return nil, err
	}
	now, err := g.numbering()
	return func(number uint32) End {
		if number >= earlier.numbers() {
			return End{NoNode, now.node(number)}
		}
		return End{was.node(number), now.node(number)}
	}, err
}

// EachChange passes the edges that differ from a state that g Continues, up to the first error.
func (g *Graph) EachChange(earlier *Graph, each func(EdgeChange) error) error {
	if g.Stamp == earlier.Stamp {
		return nil
	}
	end, err := g.endsSince(earlier)
	if err != nil {
		return err
	}
	stored := newProber(earlier)
	var pending arcList
	flush := func() error {
		had, err := stored.weigh(pending.keys)
		for i := 0; err == nil && i < len(had); i++ {
			if from, to := arcEnds(pending.keys[i]); had[i] != pending.weights[i] {
				err = each(EdgeChange{[2]End{end(from), end(to)}, had[i], pending.weights[i]})
			}
		}
		pending.empty()
		return err
	}
	err = g.eachEdgeSince(earlier, func(key uint64, weight float32) error {
		if pending.add(key, weight); len(pending.keys) == probesAtOnce {
			return flush()
		}
		return nil
	})
	if err != nil {
		return err
	}
	return flush()
}

// sharedLayers counts the layers that two graphs with one base have in common.
// One of the two is a later state of the other.
func (g *Graph) sharedLayers(other *Graph) (n int) {
	for n < min(len(g.layers), len(other.layers)) && g.Lineage[n+1].Dir == other.Lineage[n+1].Dir {
		n++
	}
	return n
}

// eachEdgeSince passes the edges that were written since an earlier state of g, in order, with their weights.
// A layer keeps every arc of those that it takes in, so it is enough to read the layers that the two do not share.
func (g *Graph) eachEdgeSince(earlier *Graph, each func(key uint64, weight float32) error) error {
	shared := g.sharedLayers(earlier)
	now := newOverlay(g.layers[shared:], familyOut)
	then := newOverlay(earlier.layers[shared:], familyOut)
	then.seek(0)
	for now.seek(0); now.key != noArc; now.next() {
		for then.key < now.key {
			then.next()
		}
		from, to := arcEnds(now.key)
		if then.key == now.key && then.weight == now.weight || !g.Directed && from > to {
			continue
		}
		if err := each(now.key, now.weight); err != nil {
			return err
		}
	}
	return cmp.Or(now.err, then.err)
}

// ShiftSince returns the nodes that have come and gone since a state that g Continues.
func (g *Graph) ShiftSince(earlier *Graph) (s Shift, err error) {
	if g.Stamp == earlier.Stamp {
		return s, nil
	}
	end, err := g.endsSince(earlier)
	if err != nil {
		return s, err
	}
	nodes, err := nodesOf(g.layers[g.sharedLayers(earlier):])
	if err != nil {
		return s, err
	}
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
	return s, nil
}
