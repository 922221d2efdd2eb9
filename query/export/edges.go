package export

// This file gives edges the ids of their ends. The dictionary may be far larger than the cache, so it is only ever read
// in order: the edges are sorted by target, take that id along, and are sorted back.

import (
	"encoding/binary"
	"math"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/extsort"
)

// A message starts with the weight. On its way to the target the source follows, and on its way back the target's id.
const (
	wordBytes = 4
	usualID   = 32 // a guess at its bytes, which only sizes the buffer
)

// eachEdge passes each edge between two chosen nodes once, by source and then by target. The ids are valid for one call.
func (s *Source) eachEdge(each func(source, target []byte, weight float32) error) error {
	edges := s.Graph.Edges
	byTarget, err := extsort.NewMailbox(s.Space, edges, 2*wordBytes*edges, s.Space.Room()/3)
	if err != nil {
		return err
	}
	defer byTarget.Close()
	bySource, err := extsort.NewMailbox(s.Space, edges, (wordBytes+usualID)*edges, s.Space.Room()/2)
	if err != nil {
		return err
	}
	defer bySource.Close()
	if err := s.sendEdges(byTarget); err != nil {
		return err
	}
	ids := s.Graph.ScanIDs()
	var reply []byte
	err = byTarget.Drain(func(to uint32, message []byte) error {
		target, err := ids.ID(to)
		if err != nil {
			return err
		}
		reply = append(append(reply[:0], message[:wordBytes]...), target...)
		return bySource.Send(binary.LittleEndian.Uint32(message[wordBytes:]), reply)
	})
	if err != nil {
		return err
	}
	return bySource.Drain(func(from uint32, message []byte) error {
		source, err := ids.ID(from)
		if err != nil {
			return err
		}
		return each(source, message[wordBytes:], math.Float32frombits(binary.LittleEndian.Uint32(message)))
	})
}

func (s *Source) sendEdges(byTarget *extsort.Mailbox) error {
	out := s.Graph.Out()
	var message []byte
	for from := range roaring.Values(s.chosen) {
		err := index.EachLink(out, from, func(to uint32, weight float32) error {
			if !s.Graph.Directed && to < from || !s.chosen.Contains(to) {
				return nil
			}
			message = binary.LittleEndian.AppendUint32(message[:0], math.Float32bits(weight))
			message = binary.LittleEndian.AppendUint32(message, from)
			return byTarget.Send(to, message)
		})
		if err != nil {
			return err
		}
	}
	return s.Space.Err()
}
