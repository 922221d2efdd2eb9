package export

// This file gives edges the ids of their ends. The dictionary may be far larger than the cache, so it is only ever read
// in order: each target sends its id to its sources, through a sort.

import (
	"encoding/binary"
	"math"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/wire"
)

const weightBytes = 4 // which come first in a message

// eachEdge passes each edge between two chosen nodes once, by source and then by target. Its ids are as spell appends
// them, which takes about idBytes for one, and are valid for one call.
func (s *Source) eachEdge(spell func(b, id []byte) []byte, idBytes int64, each func(source, target []byte, weight float32) error) error {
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

func (s *Source) sendTargets(spell func(b, id []byte) []byte, bySource *extsort.Mailbox) error {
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
