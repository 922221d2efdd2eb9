package motifs

import (
	"encoding/binary"
	"slices"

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
	Open    func() index.Lister
}

// Of returns the graph whose lists open reads, which are those of the undirected view of g or fewer.
func Of(g *index.Graph, open func() index.Lister) Graph {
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

// Build makes the index, and passes its blocks to store with the last centre of each.
func Build(s *work.Space, g Graph, sampling Sampling, store func(last uint32, block []byte) error) (Info, error) {
	b := &builder{g, sampling, s}
	hub := int64(g.Longest) * 24
	if err := s.Take(hub, "the largest hub"); err != nil {
		return Info{}, err
	}
	defer s.Give(hub)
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
	r := newRelay(b.space, func(_ int, jobs, results *batch) {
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
				results.end(begun)
				if len(results.words) == begun+1 {
					results.words = results.words[:begun-2]
				}
			}
			return nil
		})
	}, post(questions))
	for centre := range b.Nodes {
		neighbours, _, err := lists.List(centre)
		if err != nil {
			return err
		}
		jobs, err := r.batch()
		if err == nil {
			err = b.report("motifs: asking", centre)
		}
		if err != nil {
			return err
		}
		jobs.add(centre, rings.of(centre, neighbours))
	}
	return r.flush()
}

func (b *builder) report(stage string, node uint32) error {
	if node%(1<<14) != 0 {
		return nil
	}
	return b.space.Report(stage, "nodes", int64(node), int64(b.Nodes))
}

// answer tells each centre which of its pairs are closed, and which of those a lower centre keeps too.
// A job is a node's neighbours, followed by the questions to it.
func (b *builder) answer(questions, answers *extsort.Mailbox) error {
	threads := make([]answerer, threadsOf(b.space))
	r := newRelay(b.space, func(thread int, jobs, results *batch) {
		a := &threads[thread]
		a.rings.Sampling = b.Sampling
		_ = jobs.each(func(node uint32, words []uint32) error { // nothing here fails
			if node != isQuestion {
				a.node = node
				a.neighbours = words
				a.prepared = false
			} else {
				a.answer(words[0], words[1:], results)
			}
			return nil
		})
	}, post(answers))
	lists := b.Open()
	var (
		jobs       *batch
		node       uint32
		neighbours []uint32
		room       int // the length at which a hub's questions move on to another batch
	)
	introduce := func() (err error) {
		jobs, err = r.batch()
		if err == nil {
			jobs.add(node, neighbours)
			room = len(jobs.words) + batchWords + len(neighbours)
		}
		return err
	}
	err := byNode(questions, b.Nodes, func(next uint32) (err error) {
		neighbours, _, err = lists.List(next)
		if err != nil {
			return err
		}
		node = next
		jobs = nil
		return b.report("motifs: closing", node)
	}, func(question []uint32) (err error) {
		if jobs == nil || len(jobs.words) > room {
			if err := introduce(); err != nil {
				return err
			}
		}
		jobs.add(isQuestion, question)
		return nil
	})
	if err != nil {
		return err
	}
	return r.flush()
}

// isQuestion takes the place of the node in a job that is a question. No node has this number.
const isQuestion = index.MaxNodes

// An answerer answers the questions to one node after another.
type answerer struct {
	rings      ringMaker
	node       uint32
	neighbours []uint32
	prepared   bool
	members    int
	positions  []int32 // of each neighbour in the node's own ring, or −1
	_          [64]byte
}

func (a *answerer) prepare() {
	ring := a.rings.of(a.node, a.neighbours)
	a.prepared = true
	a.members = len(ring)
	a.positions = flat.Resize(a.positions, len(a.neighbours))
	for i := range a.positions {
		a.positions[i] = -1
	}
	for p, j := range ring {
		at, _ := slices.BinarySearch(a.neighbours, j)
		a.positions[at] = int32(p)
	}
}

// answer takes pairs of a partner and the number of the centre's pair, and replies with pair<<2 | state.
func (a *answerer) answer(centre uint32, asked []uint32, results *batch) {
	begun := results.begin(centre)
	centreAt := -1
	for i := 0; i < len(asked); i += 2 {
		at, closed := slices.BinarySearch(a.neighbours, asked[i])
		if !closed {
			continue
		}
		state := uint32(stateClosed)
		if a.node < centre {
			if !a.prepared {
				a.prepare()
			}
			if centreAt < 0 {
				centreAt, _ = slices.BinarySearch(a.neighbours, centre)
			}
			p := int(a.positions[at])
			q := int(a.positions[centreAt])
			if p >= 0 && q >= 0 && pairOf(p, q, a.members) < a.rings.pairs(a.members) {
				state = stateDuplicate
			}
		}
		results.words = append(results.words, asked[i+1]<<2|state)
	}
	results.end(begun)
	if len(results.words) == begun {
		results.words = results.words[:begun-2]
	}
}

// write turns each centre's answers into its record.
func (b *builder) write(answers *extsort.Mailbox, store func(uint32, []byte) error) (Info, error) {
	info := Info{Sampling: b.Sampling, Nodes: b.Nodes}
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest),
		zstd.WithWindowSize(2*blockBytes), zstd.WithLowerEncoderMem(true))
	if err != nil {
		return info, err
	}
	defer encoder.Close()
	rings := &ringMaker{Sampling: b.Sampling}
	lists := b.Open()
	var (
		first          uint32
		members        []uint32
		states         []uint8
		records, block []byte
	)
	finish := func(centre uint32) error {
		for _, state := range states {
			info.Open += int64(^state & 1)
			info.Closed += int64(state&1 - state>>1)
		}
		records = encodeRecord(records, centre, members, states)
		if len(records) < blockBytes && centre+1 < b.Nodes {
			return nil
		}
		block = encoder.EncodeAll(records, binary.AppendUvarint(block[:0], uint64(first)))
		first = centre + 1
		records = records[:0]
		return store(centre, block)
	}
	err = byNode(answers, b.Nodes, func(centre uint32) error {
		if centre > 0 {
			if err := finish(centre - 1); err != nil {
				return err
			}
		}
		neighbours, _, err := lists.List(centre)
		if err != nil {
			return err
		}
		if len(neighbours) > b.budget() {
			members = sorted(members, rings.of(centre, neighbours))
		} else {
			members = append(members[:0], neighbours...)
		}
		states = flat.Resize(states, b.pairs(len(members)))
		clear(states)
		return b.report("motifs: writing", centre)
	}, func(answer []uint32) error {
		for _, word := range answer {
			states[word>>2] |= uint8(word & 3)
		}
		return nil
	})
	if err == nil {
		err = finish(b.Nodes - 1)
	}
	return info, err
}
