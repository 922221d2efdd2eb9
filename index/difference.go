package index

// This file lists what has changed between two states of one graph, at a cost that follows the change.

import (
	"cmp"
	"slices"
)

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

// EachWritten passes the ends of the edges that were written since a state that g Continues, up to the first error.
// Their weights may have come back to what they were.
func (g *Graph) EachWritten(earlier *Graph, each func(ends [2]End) error) error {
	end, err := g.endsSince(earlier)
	if err != nil {
		return err
	}
	return g.eachEdgeSince(earlier, func(key uint64, _ float32) error {
		from, to := arcEnds(key)
		return each([2]End{end(from), end(to)})
	})
}

// EachChange passes the edges that differ from a state that g Continues, up to the first error.
func (g *Graph) EachChange(earlier *Graph, each func(EdgeChange) error) error {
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
		pending.add(key, weight)
		if len(pending.keys) == probesAtOnce {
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
	if g.Stamp == earlier.Stamp {
		return nil
	}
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
