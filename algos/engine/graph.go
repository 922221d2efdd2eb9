package engine

import (
	"cmp"
	"slices"
	"sync"

	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/parallel"
	"github.com/kithdb/kithdb/internal/spill"
)

// spanEntries bounds the entries of a span, unless it is one node.
const spanEntries = 1 << 13

// spanLimit makes the spans of a small graph shorter, so that the threads of a wave end at about the same time.
func (s *Schedule) spanLimit() int { return min(max(int(s.Nodes)/32, spanEntries/4), spanEntries) }

// A List is what a step reads about one node.
type List struct {
	To     []uint32  // the nodes whose state it reads
	Weight []float32 // one for each To, or empty when all are 1
	Tag    []uint32  // whatever else the model needs, such as attributes or motifs
}

// A Span is the lists of consecutive nodes of one block: the unit of a thread's work.
type Span struct {
	First  uint32   // node First+i has the entries from Off[i] to Off[i+1]
	Off    []uint32 // into To and Weight
	TagOff []uint32 // into Tag; empty if Tag is
	List
	index int // in its wave
}

// Len returns the number of nodes.
func (s *Span) Len() int { return len(s.Off) - 1 }

// At sets l to the list of node First+i.
func (s *Span) At(i int, l *List) {
	lo, hi := s.Off[i], s.Off[i+1]
	l.To, l.Weight, l.Tag = s.To[lo:hi], nil, nil
	if len(s.Weight) > 0 {
		l.Weight = s.Weight[lo:hi]
	}
	if len(s.Tag) > 0 {
		l.Tag = s.Tag[s.TagOff[i]:s.TagOff[i+1]]
	}
}

// Repeats reports whether node First+i has the list of the node before it, as the pages of one web site often do.
func (s *Span) Repeats(i int) bool {
	lo, mid, hi := s.Off[i-1], s.Off[i], s.Off[i+1]
	if lo == mid || mid == hi || s.To[mid-1] != s.To[hi-1] || len(s.Tag) > 0 {
		return false
	}
	return slices.Equal(s.To[lo:mid], s.To[mid:hi]) && (len(s.Weight) == 0 || slices.Equal(s.Weight[lo:mid], s.Weight[mid:hi]))
}

// A spanRef places a span on its wave's tape, where the arrays lie in the order of their lengths here.
type spanRef struct {
	off                            int64
	first                          uint32
	offs, tagOffs, to, weight, tag uint32
}

// A Graph holds this rank's share of the lists, flat and ready to read: in memory as far as the budget has room,
// and otherwise in scratch files, one a wave, which each pass reads from end to end.
type Graph struct {
	Schedule
	Longest int   // entries and tags of the longest list
	Entries int64 // on this rank

	mu    sync.Mutex
	tapes [Waves]*spill.Buffer
	spans [Waves][]spanRef
	work  [Waves]int64
}

func (e *Engine) newGraph(nodes uint32) *Graph {
	g := &Graph{Schedule: newSchedule(nodes)}
	for w := range g.tapes {
		g.tapes[w] = spill.NewBuffer(e.Space)
	}
	return g
}

func (g *Graph) read(wave, index int, s *Span, buf *[]byte) error {
	ref := &g.spans[wave][index]
	data, err := g.tapes[wave].View(ref.off, 4*(int(ref.offs)+int(ref.tagOffs)+int(ref.to)+int(ref.weight)+int(ref.tag)), buf)
	if err != nil {
		return err
	}
	words := flat.Cast[uint32](data)
	take := func(n uint32) (part []uint32) {
		part, words = words[:n:n], words[n:]
		return part
	}
	s.First, s.index, s.Off, s.TagOff = ref.first, index, take(ref.offs), take(ref.tagOffs)
	s.To, s.Weight, s.Tag = take(ref.to), flat.Cast[float32](take(ref.weight)), take(ref.tag)
	return nil
}

// Close frees the graph.
func (g *Graph) Close() {
	for _, t := range g.tapes {
		t.Close()
	}
}

// A GraphWriter takes lists in rising order of node. A node that it is not given has an empty list.
type GraphWriter struct {
	engine  *Engine
	graph   *Graph
	span    Span
	next    uint32
	end     uint32 // of next's block
	longest int
	words   []uint32
}

// NewGraphWriter starts a graph of the given number of nodes.
func (e *Engine) NewGraphWriter(nodes uint32) *GraphWriter { return e.writerOf(e.newGraph(nodes)) }

func (e *Engine) writerOf(g *Graph) *GraphWriter {
	w := &GraphWriter{engine: e, graph: g}
	w.seek(0)
	return w
}

func (w *GraphWriter) seek(node uint32) {
	s := &w.span
	w.next, w.end, s.First = node, w.graph.blockEnd(node), node
	s.Off, s.TagOff, s.To, s.Weight, s.Tag = append(s.Off[:0], 0), append(s.TagOff[:0], 0), s.To[:0], s.Weight[:0], s.Tag[:0]
}

// Owns reports whether this rank needs the list of node.
func (w *GraphWriter) Owns(node uint32) bool { return w.engine.owns(&w.graph.Schedule, node) }

// Add takes a copy of the list of node.
func (w *GraphWriter) Add(node uint32, l *List) error {
	if err := w.skipTo(node); err != nil {
		return err
	}
	s, length := &w.span, len(l.To)+len(l.Tag)
	if len(s.To)+len(s.Tag)+length > w.graph.spanLimit() {
		if err := w.flush(); err != nil {
			return err
		}
	}
	s.To, s.Weight, s.Tag = append(s.To, l.To...), append(s.Weight, l.Weight...), append(s.Tag, l.Tag...)
	w.longest = max(w.longest, length)
	return w.skipTo(node + 1)
}

func (w *GraphWriter) skipTo(node uint32) error {
	for s := &w.span; w.next < node; {
		s.Off, s.TagOff = append(s.Off, uint32(len(s.To))), append(s.TagOff, uint32(len(s.Tag)))
		if w.next++; w.next == w.end {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *GraphWriter) flush() error {
	defer w.seek(w.next)
	g, s := w.graph, &w.span
	if s.Len() == 0 || !w.Owns(s.First) {
		return nil
	}
	if len(s.Tag) == 0 {
		s.TagOff = s.TagOff[:0]
	}
	w.words = w.words[:0]
	for _, part := range [...][]uint32{s.Off, s.TagOff, s.To, flat.Cast[uint32](s.Weight), s.Tag} {
		w.words = append(w.words, part...)
	}
	wave := g.Wave(s.First)
	off, err := g.tapes[wave].Append(flat.Bytes(w.words))
	g.mu.Lock()
	defer g.mu.Unlock()
	g.spans[wave] = append(g.spans[wave], spanRef{
		off, s.First, uint32(len(s.Off)), uint32(len(s.TagOff)), uint32(len(s.To)), uint32(len(s.Weight)), uint32(len(s.Tag)),
	})
	g.Longest, g.Entries, g.work[wave] = max(g.Longest, w.longest), g.Entries+int64(len(s.To)), g.work[wave]+int64(len(w.words))
	return err
}

// Finish returns the graph.
func (w *GraphWriter) Finish() (*Graph, error) { return w.graph, w.skipTo(w.graph.Nodes) }

// A Reader sets l to the list of node. It is called in rising order of node, and may reuse the list's memory.
type Reader func(node uint32, l *List) error

// Load reads this rank's share of a graph whose lists have at most longest entries. It calls open once a thread.
func (e *Engine) Load(nodes uint32, longest int, open func() Reader) (*Graph, error) {
	c, err := e.hire(Needs{BytesPerEntry: 32}, longest)
	if err != nil {
		return nil, err
	}
	defer c.release()
	g := e.newGraph(nodes)
	readers, writers := make([]Reader, c.threads), make([]*GraphWriter, c.threads)
	err = parallel.For(c.threads, int(g.blockOf(nodes-1))+1, func(t, block int) error {
		lo := uint32(block) * g.block
		hi := g.blockEnd(lo)
		if !e.owns(&g.Schedule, lo) {
			return nil
		} else if readers[t] == nil {
			readers[t], writers[t] = open(), e.writerOf(g)
		}
		writers[t].seek(lo)
		var l List
		for node := lo; node < hi; node++ {
			if err := readers[t](node, &l); err != nil {
				return err
			}
			if err := writers[t].Add(node, &l); err != nil {
				return err
			}
		}
		if t == 0 {
			return e.Space.Report("loading", "nodes", int64(hi), int64(nodes))
		}
		return nil
	})
	for _, spans := range g.spans {
		slices.SortFunc(spans, func(a, b spanRef) int { return cmp.Compare(a.first, b.first) })
	}
	return g, err
}
