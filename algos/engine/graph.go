package engine

import (
	"sync"

	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/spill"
)

// A Graph holds this rank's share of the lists, flat and ready to read: in memory as far as the budget has room,
// and otherwise in scratch files, one a wave, which each pass reads from end to end.
type Graph struct {
	Schedule
	Longest int   // entries and tags of the longest list on this rank
	Entries int64 // on this rank

	mu    sync.Mutex
	lists [Waves]*spill.Buffer
	spans [Waves][]spanRef
	words [Waves]int64
}

// A spanRef places a span in its wave's buffer, where the arrays lie in the order of their lengths here.
type spanRef struct {
	off                            int64
	first                          uint32
	offs, tagOffs, to, weight, tag uint32
}

func (r *spanRef) words() int {
	return int(r.offs) + int(r.tagOffs) + int(r.to) + int(r.weight) + int(r.tag)
}

func (e *Engine) newGraph(nodes uint32) *Graph {
	g := &Graph{Schedule: newSchedule(nodes)}
	for wave := range g.lists {
		g.lists[wave] = spill.NewBuffer(e.space)
	}
	return g
}

// read points s at a span, which it first reads into *buf if it lies on disk.
func (g *Graph) read(wave, index int, s *Span, buf *[]byte) error {
	ref := &g.spans[wave][index]
	data, err := g.lists[wave].View(ref.off, 4*ref.words(), buf)
	if err != nil {
		return err
	}
	words := flat.Cast[uint32](data)
	take := func(n uint32) []uint32 {
		part := words[:n:n]
		words = words[n:]
		return part
	}
	s.First = ref.first
	s.index = index
	s.Off = take(ref.offs)
	s.TagOff = take(ref.tagOffs)
	s.To = take(ref.to)
	s.Weight = flat.Cast[float32](take(ref.weight))
	s.Tag = take(ref.tag)
	return nil
}

// write adds a span. Words is scratch, which it returns. Threads may call it at once.
func (g *Graph) write(s *Span, longest int, words []uint32) ([]uint32, error) {
	words = words[:0]
	for _, part := range [...][]uint32{s.Off, s.TagOff, s.To, flat.Cast[uint32](s.Weight), s.Tag} {
		words = append(words, part...)
	}
	wave := g.Wave(s.First)
	off, err := g.lists[wave].Append(flat.Bytes(words))
	g.mu.Lock()
	defer g.mu.Unlock()
	g.spans[wave] = append(g.spans[wave], spanRef{
		off, s.First, uint32(len(s.Off)), uint32(len(s.TagOff)), uint32(len(s.To)), uint32(len(s.Weight)), uint32(len(s.Tag)),
	})
	g.Longest = max(g.Longest, longest)
	g.Entries += int64(len(s.To))
	g.words[wave] += int64(len(words))
	return words, err
}

// Close frees the graph.
func (g *Graph) Close() {
	for _, b := range g.lists {
		b.Close()
	}
}
