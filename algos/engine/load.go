package engine

import (
	"github.com/kithdb/kithdb/internal/parallel"
)

// A GraphWriter takes lists in rising order of node, and cuts them into spans.
// A node that it is not given has an empty list.
type GraphWriter struct {
	engine  *Engine
	graph   *Graph
	span    Span
	next    uint32
	end     uint32 // of next's chunk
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

// seek begins an empty span at a node.
func (w *GraphWriter) seek(node uint32) {
	w.next = node
	w.end = w.graph.chunkEnd(node)
	s := &w.span
	s.First = node
	s.Off = append(s.Off[:0], 0)
	s.TagOff = append(s.TagOff[:0], 0)
	s.List = List{s.To[:0], s.Weight[:0], s.Tag[:0]}
}

// Owns reports whether this rank needs the list of node.
func (w *GraphWriter) Owns(node uint32) bool { return w.engine.owns(&w.graph.Schedule, node) }

// Add takes a copy of the list of node.
func (w *GraphWriter) Add(node uint32, l *List) error {
	if err := w.skipTo(node); err != nil {
		return err
	}
	s := &w.span
	length := len(l.To) + len(l.Tag)
	if len(s.To)+len(s.Tag)+length > w.graph.spanLimit() {
		if err := w.flush(); err != nil {
			return err
		}
	}
	s.To = append(s.To, l.To...)
	s.Weight = append(s.Weight, l.Weight...)
	s.Tag = append(s.Tag, l.Tag...)
	w.longest = max(w.longest, length)
	return w.skipTo(node + 1)
}

// skipTo ends the lists of the nodes before node.
func (w *GraphWriter) skipTo(node uint32) error {
	for s := &w.span; w.next < node; {
		s.Off = append(s.Off, uint32(len(s.To)))
		s.TagOff = append(s.TagOff, uint32(len(s.Tag)))
		w.next++
		if w.next == w.end {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *GraphWriter) flush() (err error) {
	s := &w.span
	if len(s.Tag) == 0 {
		s.TagOff = s.TagOff[:0]
	}
	if s.Len() > 0 && w.Owns(s.First) {
		w.words, err = w.graph.write(s, w.longest, w.words)
	}
	w.seek(w.next)
	return err
}

// Finish returns the graph.
func (w *GraphWriter) Finish() (*Graph, error) { return w.graph, w.skipTo(w.graph.Nodes) }

// A Reader sets l to the list of node. It is called in rising order of node, and may reuse the list's memory.
type Reader func(node uint32, l *List) error

// loadNeeds allows for a list as it is decoded, filtered and scaled.
var loadNeeds = Needs{BytesPerEntry: 32}

// Load reads this rank's share of a graph whose lists have at most longest entries. It calls open once a thread.
func (e *Engine) Load(nodes uint32, longest int, open func() Reader) (*Graph, error) {
	workers, err := e.newWorkers(loadNeeds, longest)
	if err != nil {
		return nil, err
	}
	defer workers.release()
	g := e.newGraph(nodes)
	readers := make([]Reader, workers.threads)
	writers := make([]*GraphWriter, workers.threads)
	err = parallel.For(workers.threads, int(g.chunkOf(nodes-1))+1, func(thread, chunk int) error {
		first := uint32(chunk) * g.chunk
		if !e.owns(&g.Schedule, first) {
			return nil
		}
		if readers[thread] == nil {
			readers[thread] = open()
			writers[thread] = e.writerOf(g)
		}
		if err := writers[thread].copyChunk(first, readers[thread]); err != nil || thread > 0 {
			return err
		}
		return e.space.Report("loading", "nodes", int64(g.chunkEnd(first)), int64(nodes))
	})
	g.sortSpans()
	return g, err
}

func (w *GraphWriter) copyChunk(first uint32, read Reader) error {
	w.seek(first)
	var l List
	for node, end := first, w.end; node < end; node++ {
		if err := read(node, &l); err != nil {
			return err
		}
		if err := w.Add(node, &l); err != nil {
			return err
		}
	}
	return nil
}
