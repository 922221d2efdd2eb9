package engine

// This file cuts lists into spans.

import (
	"github.com/kithdb/kithdb/internal/parallel"
	"github.com/kithdb/kithdb/internal/spill"
)

// A GraphWriter takes lists in rising order of node, and cuts them into spans.
// A node that it is not given has an empty list.
type GraphWriter struct {
	engine  *Engine
	graph   *Graph
	span    Span // its entries beyond the last offset are those of the open node
	next    uint32
	end     uint32 // of next's chunk
	longest int
	scratch spill.Scratch
	tag     []uint32 // of the open node
	sample  HubSample
	hub     int // the entries of the open node that have been written in parts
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

// Add takes a copy of the list of node. A list with tags is kept whole, since only its model knows what they refer to.
func (w *GraphWriter) Add(node uint32, l *List) error {
	if err := w.skipTo(node); err != nil {
		return err
	}
	if err := w.Append(l); err != nil {
		return err
	}
	return w.endList()
}

// Append adds entries to the list that is being read. A list with tags must come in one call.
func (w *GraphWriter) Append(l *List) error {
	s := &w.span
	if len(l.Tag) > 0 {
		if len(l.To) > 0 && len(s.To) > 0 && (len(l.Weight) == 0) != (len(s.Weight) == 0) { // a span has all weights or none
			if err := w.flush(); err != nil {
				return err
			}
		}
		w.tag = l.Tag
		s.To = append(s.To, l.To...)
		s.Weight = append(s.Weight, l.Weight...)
		return nil
	}
	for to, weight := l.To, l.Weight; len(to) > 0; {
		if w.open() == spanEntries {
			if err := w.writePart(); err != nil {
				return err
			}
		}
		n := min(len(to), spanEntries-w.open())
		s.To = append(s.To, to[:n]...)
		to = to[n:]
		if len(weight) > 0 {
			s.Weight = append(s.Weight, weight[:n]...)
			weight = weight[n:]
		}
	}
	return nil
}

// open returns the entries of the open node that are still in the span.
func (w *GraphWriter) open() int { return len(w.span.To) - int(w.span.Off[w.span.Len()]) }

// endList ends the list of the open node.
func (w *GraphWriter) endList() (err error) {
	s := &w.span
	if w.hub > 0 {
		return w.endHub()
	}
	length := w.open() + len(w.tag)
	if len(s.To)+len(s.Tag)+len(w.tag) > w.graph.spanLimit() {
		err = w.flush()
	}
	w.longest = max(w.longest, length)
	s.Tag = append(s.Tag, w.tag...)
	w.tag = nil
	s.Off = append(s.Off, uint32(len(s.To)))
	s.TagOff = append(s.TagOff, uint32(len(s.Tag)))
	w.next++
	if w.next == w.end && err == nil {
		err = w.flush()
	}
	return err
}

// writePart writes the entries of the open node as a span of their own.
func (w *GraphWriter) writePart() error {
	if err := w.flush(); err != nil {
		return err
	}
	s := &w.span
	if w.hub == 0 {
		w.sample.Begin(w.next, &s.List)
	}
	w.sample.Add(&s.List)
	part := w.hub / spanEntries
	w.hub += len(s.To)
	defer w.seek(w.next)
	return w.writeAlone(Span{Part: part, List: s.List})
}

func (w *GraphWriter) endHub() error {
	err := w.writePart()
	if err == nil {
		err = w.writeAlone(Span{Hub: w.hub, List: w.sample.List})
	}
	w.hub = 0
	w.tag = nil
	w.seek(w.next + 1)
	return err
}

// writeAlone writes some entries as a span of the open node, with its tag.
func (w *GraphWriter) writeAlone(s Span) error {
	s.First = w.next
	s.Off = []uint32{0, uint32(len(s.To))}
	s.Tag = w.tag
	s.TagOff = []uint32{0, uint32(len(s.Tag))}
	w.longest = max(w.longest, len(s.To)+len(s.Tag))
	return w.write(s)
}

// skipTo ends the lists of the nodes before node.
func (w *GraphWriter) skipTo(node uint32) (err error) {
	for err == nil && w.next < node {
		err = w.endList()
	}
	return err
}

// flush writes the lists that have ended, and begins the next span with the open one.
func (w *GraphWriter) flush() error {
	s := &w.span
	ended := *s
	at := int(s.Off[s.Len()])
	weighted := min(at, len(s.Weight))
	ended.To, ended.Weight = s.To[:at], s.Weight[:weighted]
	open := List{To: s.To[at:], Weight: s.Weight[weighted:]}
	err := w.write(ended)
	w.seek(w.next)
	s.To = append(s.To, open.To...)
	s.Weight = append(s.Weight, open.Weight...)
	return err
}

func (w *GraphWriter) write(s Span) error {
	if len(s.Tag) == 0 {
		s.TagOff = nil
	}
	if s.Len() == 0 || !w.Owns(s.First) {
		return nil
	}
	return w.graph.write(&s, w.longest, &w.scratch)
}

// Finish returns the graph.
func (w *GraphWriter) Finish() (*Graph, error) {
	if err := w.skipTo(w.graph.Nodes); err != nil {
		return nil, err
	}
	return w.engine.finish(w.graph)
}

// A Reader appends the list of node to w, at once or piece by piece. It is called in rising order of node.
type Reader func(node uint32, w *GraphWriter) error

// loadNeeds allows for a list as it is decoded, filtered and scaled.
var loadNeeds = Needs{BytesPerEntry: 32}

// Load reads this rank's share of a graph, whose readers hold at most longest entries at a time. It calls open once a thread.
func (e *Engine) Load(nodes uint32, longest int, open func() Reader) (*Graph, error) {
	workers, err := e.newWorkers(loadNeeds, longest)
	if err != nil {
		return nil, err
	}
	defer workers.release()
	g := e.newGraph(nodes)
	readers := make([]Reader, workers.threads)
	writers := make([]*GraphWriter, workers.threads)
	stretch := int(g.stretch())
	if e.size > 1 {
		stretch = int(g.batch())
	}
	err = parallel.For(workers.threads, (int(nodes)+stretch-1)/stretch, func(thread, i int) error {
		first := uint32(i * stretch)
		end := uint32(min(int(nodes), (i+1)*stretch))
		if !e.owns(&g.Schedule, first) {
			return nil
		}
		if readers[thread] == nil {
			readers[thread] = open()
			writers[thread] = e.writerOf(g)
		}
		if err := writers[thread].copy(first, end, readers[thread]); err != nil || thread > 0 {
			return err
		}
		return e.space.Report("loading", "nodes", int64(end), int64(nodes))
	})
	if err != nil {
		return nil, err
	}
	return e.finish(g)
}

func (w *GraphWriter) copy(first, end uint32, read Reader) (err error) {
	w.seek(first)
	for node := first; err == nil && node < end; node++ {
		err = read(node, w)
		if err == nil {
			err = w.endList()
		}
	}
	return err
}
