package index

// This file finds the stable numbers of the ids in a change, and gives out new ones.

import (
	"bytes"
	"errors"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/kithdb/kithdb/internal/ident"
	"github.com/kithdb/kithdb/internal/work"
)

// ErrManyNodes means that a change has more new nodes than layers should hold, so that the graph is better built anew.
var ErrManyNodes = errors.New("too many new nodes for a layer")

// A registry is the nodes of a graph while a change removes some and adds others. It needs no numbering.
type registry struct {
	space   *work.Space
	graph   *Graph
	stored  []*nodeChanges // of each layer
	respell bool           // 3.0 stands for 3

	removed roaring.Bitmap
	added   []newNode
	numbers map[string]uint32 // of those, by their encoded id
	room    int64             // for more of them, in bytes
	key     []byte
	touched uint64 // keeps the compiler from dropping the loads that only fetch
}

func newRegistry(s *work.Space, g *Graph, room int64) (*registry, error) {
	r := &registry{space: s, graph: g, respell: g.WholeIDs, numbers: map[string]uint32{}, room: room}
	for _, l := range g.layers {
		nodes, err := l.nodes()
		if err != nil {
			return nil, err
		}
		if nodes.len() > 0 {
			r.stored = append(r.stored, nodes)
		}
	}
	return r, nil
}

func (r *registry) spell(id nodeID) nodeID {
	if id.text != nil && r.respell {
		return parseID(ident.Respell(id.text))
	}
	return id
}

// locate gives the ends of some rows their stored spelling and their places in the base. As a prober does, it takes
// them a step at a time, so that their cache misses overlap.
func (r *registry) locate(rows []row) (err error) {
	var searches [2 * rowsAtOnce]idSearch
	ends := 2 * len(rows)
	for i := range ends {
		id := &rows[i/2].ends[i%2]
		*id = r.spell(*id)
		searches[i], err = r.graph.base.beginSearch(*id)
		if err != nil {
			return err
		}
	}
	for i := range ends {
		r.touched += searches[i].fetch()
	}
	for i := range ends {
		rows[i/2].places[i%2] = searches[i].finish(rows[i/2].ends[i%2])
	}
	return nil
}

// find returns the number of a located id in the stored graph, or NoNode.
func (r *registry) find(id nodeID, place basePlace) uint32 {
	if place.found && !r.wasRemoved(place.number) {
		return place.number
	}
	for _, nodes := range r.stored {
		i, _ := slices.BinarySearchFunc(nodes.added, newNode{id: id}, compareNew)
		for ; i < len(nodes.added) && nodes.added[i].id.compare(id) == 0; i++ { // it may have come and gone before
			if !r.wasRemoved(nodes.added[i].number) {
				return nodes.added[i].number
			}
		}
	}
	return NoNode
}

func (r *registry) wasRemoved(number uint32) bool {
	return slices.ContainsFunc(r.stored, func(nodes *nodeChanges) bool {
		_, removed := slices.BinarySearch(nodes.removed, number)
		return removed
	})
}

func (r *registry) remove(number uint32) error {
	if !r.removed.CheckedAdd(number) {
		return nil
	}
	return r.space.Take(removedNodeBytes, "the nodes to remove")
}

// admit returns the number of a located id, which is a new one if the graph lacks the id or the change has removed it.
func (r *registry) admit(id nodeID, place basePlace) (uint32, error) {
	if number := r.find(id, place); number != NoNode && !r.removed.Contains(number) {
		return number, nil
	}
	r.key = id.encode(r.key[:0])
	if number, ok := r.numbers[string(r.key)]; ok {
		return number, nil
	}
	node := newNode{nodeID{id.integer, bytes.Clone(id.text)}, r.count(), place.number}
	r.room -= node.bytes()
	switch {
	case r.room < 0:
		return 0, ErrManyNodes
	case node.number == MaxNodes:
		return 0, errTooManyNodes
	}
	r.added = append(r.added, node)
	r.numbers[string(r.key)] = node.number
	return node.number, r.space.Take(2*node.bytes(), "the new nodes") // in the list and in the map
}

// count returns how many stable numbers there are now.
func (r *registry) count() uint32 { return r.graph.numbers() + uint32(len(r.added)) }

func (r *registry) changes() *nodeChanges {
	nodes := &nodeChanges{added: r.added, removed: r.removed.ToArray()}
	nodes.sort()
	return nodes
}
