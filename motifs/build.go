package motifs

// This file builds the index, by three scans with a sort between each two.

import (
	"encoding/binary"

	"github.com/klauspost/compress/zstd"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/work"
)

// A Graph is the simple undirected graph that motifs are taken from.
type Graph struct {
	Nodes   uint32
	Arcs    int64
	Longest int
	Open    func() index.Lists
}

// Of returns the graph whose lists open reads, which are those of the undirected view of g or fewer.
func Of(g *index.Graph, open func() index.Lists) Graph {
	return Graph{g.Nodes, g.Arcs(), g.Longest, open}
}

// A builder decides which pairs are closed without one random read. Each centre sends every member of its ring the
// partners to ask about; the members answer from their own lists; and the answers go back to the centres. Each of the
// three steps is one scan, with an external sort between them.
type builder struct {
	Graph
	Sampling
	space *work.Space
}

// build makes the index, and passes its pages to store with the last centre of each.
func build(s *work.Space, g Graph, sampling Sampling, store func(last uint32, page []byte) error) (Info, error) {
	b := &builder{g, sampling, s}
	// The answers of a hub need a bitmap of its neighbours (answer.go).
	hub := min(2*int64(g.Longest), int64(g.Nodes)/8) // a roaring bitmap takes two bytes a member, or a bit a node
	if err := s.Take(hub, "a bit for each node"); err != nil {
		return Info{}, err
	}
	defer s.Give(hub)
	// The sizes of the messages are guesses, which only size the buffers.
	questions, err := extsort.NewMailbox(s, g.Arcs, 6*g.Arcs*int64(sampling.Delta), s.Room()/2)
	if err != nil {
		return Info{}, err
	}
	defer questions.Close()
	if err := b.ask(questions); err != nil {
		return Info{}, err
	}
	answers, err := extsort.NewMailbox(s, g.Arcs, 2*g.Arcs*int64(sampling.Delta), s.Room()/4*3)
	if err != nil {
		return Info{}, err
	}
	defer answers.Close()
	if err := b.answer(questions, answers); err != nil {
		return Info{}, err
	}
	return b.write(answers, store)
}

// ask sends each ring member the centre, and each of its partners with the number of their pair. It leaves out a
// partner with a lower number, who is asked in its turn, unless this member might own the triangle.
func (b *builder) ask(questions *extsort.Mailbox) error {
	rings := &ringMaker{Sampling: b.Sampling}
	lists := b.Open()
	pipe := newPipeline(b.space, func(_ int, jobs, results *batch) {
		var pairs []partner
		_ = jobs.each(func(centre uint32, ring []uint32) error { // nothing here fails
			for p, member := range ring {
				begun := results.begin(member)
				results.words = append(results.words, centre)
				pairs = partners(pairs, p, len(ring), b.pairs(len(ring)))
				for _, q := range pairs {
					if other := ring[q.position]; member < other || member < centre {
						results.words = append(results.words, other, q.pair)
					}
				}
				results.end(begun, 1)
			}
			return nil
		})
	}, sendTo(questions))
	for centre := range b.Nodes {
		neighbours, err := rings.read(lists, centre, nil)
		if err != nil {
			return err
		}
		jobs, err := pipe.batch()
		if err == nil {
			err = report(b.space, "motifs: asking", centre, b.Nodes)
		}
		if err != nil {
			return err
		}
		jobs.add(centre, rings.of(centre, neighbours))
	}
	return pipe.flush()
}

// write turns each centre's answers into its record.
func (b *builder) write(answers *extsort.Mailbox, store func(uint32, []byte) error) (Info, error) {
	info := Info{Sampling: b.Sampling, Nodes: b.Nodes}
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest),
		zstd.WithWindowSize(2*pageBytes), zstd.WithLowerEncoderMem(true))
	if err != nil {
		return info, err
	}
	defer encoder.Close()
	rings := &ringMaker{Sampling: b.Sampling}
	lists := b.Open()
	var (
		first         uint32
		members       []uint32
		states        []uint8
		records, page []byte
	)
	finish := func(centre uint32) error {
		for _, state := range states {
			info.Open += int64(flat.Count(state == stateOpen))
			info.Closed += int64(flat.Count(state == stateClosed))
		}
		records = encodeRecord(records, centre, members, states)
		if len(records) < pageBytes && centre+1 < b.Nodes {
			return nil
		}
		page = encoder.EncodeAll(records, binary.AppendUvarint(page[:0], uint64(first)))
		first = centre + 1
		records = records[:0]
		return store(centre, page)
	}
	err = byNode(answers, b.Nodes, func(centre uint32) error {
		if centre > 0 {
			if err := finish(centre - 1); err != nil {
				return err
			}
		}
		neighbours, err := rings.read(lists, centre, nil)
		if err != nil {
			return err
		}
		if len(neighbours) > b.mostPairs() {
			members = sorted(members, rings.of(centre, neighbours))
		} else {
			members = append(members[:0], neighbours...)
		}
		states = flat.Resize(states, b.pairs(len(members)))
		clear(states)
		return report(b.space, "motifs: writing", centre, b.Nodes)
	}, func(answer []uint32) error {
		for _, word := range answer {
			states[word>>stateBits] |= uint8(word % (1 << stateBits))
		}
		return nil
	})
	if err == nil {
		err = finish(b.Nodes - 1)
	}
	return info, err
}
