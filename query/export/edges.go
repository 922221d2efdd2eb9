package export

// This file gives edges the ids of their ends. The dictionary may be far larger than the cache, so it is only ever read
// in order: into memory if it fits, and otherwise each target sends its id to its sources, through a sort.

import (
	"encoding/binary"
	"math"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/wire"
)

const weightBytes = 4 // which come first in a message

// An edgeVisitor takes an edge. The ids are valid for one call.
type edgeVisitor func(source, target []byte, weight float32) error

// A speller appends an id as a format has it.
type speller func(b, id []byte) []byte

// eachEdge passes each edge between two chosen nodes once, by source and then by target. A spelled id takes about idBytes.
func (s *Source) eachEdge(spell speller, idBytes int64, each edgeVisitor) error {
	const endBytes = 8 // of each id's place in ends
	nodes := int64(s.Graph.Nodes)
	if s.Community != nil || (idBytes+endBytes)*nodes > s.Space.Room()/2 {
		return s.sortEdges(spell, idBytes, each)
	}
	ends, err := arena.Alloc[int](s.Space.Arena, int(nodes+1), "the ids")
	if err != nil {
		return err
	}
	defer arena.Release(s.Space.Arena, ends)
	text, err := arena.Alloc[byte](s.Space.Arena, int(idBytes*nodes), "the ids")
	if err != nil {
		return err
	}
	defer arena.Release(s.Space.Arena, text)
	ids := s.Graph.ScanIDs()
	var spelled []byte
	for node := range s.Graph.Nodes {
		id, err := ids.ID(node)
		if err != nil {
			return err
		}
		spelled = spell(spelled[:0], id)
		if copy(text[ends[node]:], spelled) < len(spelled) {
			return s.sortEdges(spell, idBytes, each)
		}
		ends[node+1] = ends[node] + len(spelled)
	}
	return s.scanEdges(func(node uint32) []byte { return text[ends[node]:ends[node+1]] }, each)
}

// scanEdges is eachEdge for the whole graph, with all ids at hand.
func (s *Source) scanEdges(idOf func(node uint32) []byte, each edgeVisitor) error {
	const edgesPerCheck = 1 << 14 // for cancellation; a few milliseconds of work
	edges := 0
	return s.Graph.EachEdge(func(from, to uint32, weight float32) error {
		edges++
		if edges%edgesPerCheck == 0 && s.Space.Err() != nil {
			return s.Space.Err()
		}
		return each(idOf(from), idOf(to), weight)
	})
}

// sortEdges is eachEdge in any budget.
func (s *Source) sortEdges(spell speller, idBytes int64, each edgeVisitor) error {
	bySource, err := extsort.NewMailbox(s.Space, s.Graph.Edges, (weightBytes+idBytes)*s.Graph.Edges, s.Space.Room()/4*3)
	if err != nil {
		return err
	}
	defer bySource.Close()
	if err := s.sendTargets(spell, bySource); err != nil {
		return err
	}
	ids := s.Graph.ScanIDs()
	var source []byte
	last := int64(-1)
	return bySource.Drain(func(from uint32, message []byte) error {
		if int64(from) != last {
			id, err := ids.ID(from)
			if err != nil {
				return err
			}
			source = spell(source[:0], id)
			last = int64(from)
		}
		return each(source, message[weightBytes:], math.Float32frombits(binary.LittleEndian.Uint32(message)))
	})
}

func (s *Source) sendTargets(spell speller, bySource *extsort.Mailbox) error {
	in := s.Graph.In()
	ids := s.Graph.ScanIDs()
	var message []byte
	for to := range roaring.Values(s.chosen) {
		id, err := ids.ID(to)
		if err != nil {
			return err
		}
		message = spell(wire.AppendFloat32(message[:0], 0), id)
		err = index.EachLink(in, to, func(from uint32, weight float32) error {
			if !s.Graph.Directed && to < from || s.Community != nil && !s.chosen.Contains(from) {
				return nil
			}
			binary.LittleEndian.PutUint32(message, math.Float32bits(weight))
			return bySource.Send(from, message)
		})
		if err != nil {
			return err
		}
	}
	return s.Space.Err()
}
