package engine

import (
	"slices"
	"sort"

	"github.com/kithdb/kithdb/internal/flat"
)

// A Lookup brings the lists of a few nodes to the leader, from the ranks that hold them. The leader asks as often as it
// likes. Every rank calls End, in which the others answer.
type Lookup struct {
	engine  *Engine
	graph   *Graph
	span    Span
	scratch spanScratch
	wanted  []uint32
}

// NewLookup returns a look-up in a graph, which must stay open until End.
func (e *Engine) NewLookup(g *Graph) *Lookup { return &Lookup{engine: e, graph: g} }

// Lists passes the lists of some nodes in any order, each valid for one call. The nodes rise. Each has links, and is no hub.
func (l *Lookup) Lists(nodes []uint32, take func(node uint32, to []uint32)) (err error) {
	if len(nodes) > 0 {
		_, err = l.round(nodes, take)
	}
	return err
}

// End returns when the leader has called it.
func (l *Lookup) End() (err error) {
	for asked := true; asked && err == nil; {
		asked, err = l.round(nil, nil)
	}
	return err
}

// round serves one question of the leader, and reports whether it had one.
func (l *Lookup) round(nodes []uint32, take func(uint32, []uint32)) (asked bool, err error) {
	e := l.engine
	questions, err := e.ranks.AllGather(flat.Bytes(nodes))
	if err != nil || len(questions[0]) == 0 {
		return false, err
	}
	l.span = Span{Off: noLinks[:1]}
	l.wanted = append(l.wanted[:0], flat.Cast[uint32](questions[0])...)
	mine := slices.DeleteFunc(l.wanted, func(node uint32) bool { return !e.owns(&l.graph.Schedule, node) })
	for ; e.leads() && len(mine) > 0; mine = mine[1:] {
		to, err := l.list(mine[0])
		if err != nil {
			return false, err
		}
		take(mine[0], to)
	}
	return true, e.deliver(false, func(rank int) (label blockLabel, to []uint32, err error) {
		if rank == 0 && len(mine) > 0 {
			label.first = mine[0]
			to, err = l.list(mine[0])
			mine = mine[1:]
		}
		return label, to, err
	}, func(label blockLabel, to []uint32) error {
		take(label.first, to)
		return nil
	})
}

// list returns the list of one of this rank's nodes.
func (l *Lookup) list(node uint32) ([]uint32, error) {
	s := &l.span
	if node-s.First >= uint32(s.Len()) {
		wave := l.graph.Wave(node)
		spans := l.graph.spans[wave]
		index := sort.Search(len(spans), func(i int) bool { return spans[i].first > node }) - 1
		if err := l.graph.read(wave, index, s, &l.scratch); err != nil {
			return nil, err
		}
	}
	return s.To[s.Off[node-s.First]:s.Off[node-s.First+1]], nil
}
