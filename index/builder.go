package index

// This file takes the rows of the input, and leads them through the steps of an ingest: interning (intern.go),
// numbering the nodes (number.go), sorting the arcs (arcs.go), and writing the lists (links.go).

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/kithdb/kithdb/internal/ident"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/internal/work"
	"github.com/kithdb/kithdb/storage"
)

var (
	// ErrNoEdges means that the input held no link between two different nodes.
	ErrNoEdges = errors.New("no edges")
	// ErrRounded means that ids were written as floating-point numbers with too few digits.
	ErrRounded = errors.New("rounded when the file was saved")
)

const (
	batchEdges = 4096      // enough to hide the cost of a channel, and few enough to stay in the processor's cache
	batchText  = 128 << 10 // ends a batch of long ids sooner
	batches    = 4         // in circulation, so that neither goroutine waits for a slow moment of the other
)

// A batch is rows on their way to the interner. A row of weight 0 only declares its nodes.
type batch struct {
	ends    []end // two a row
	weights []float32
	text    []byte
	pairs   []int64 // more rows, of weight 1
	file    int
	last    bool // of its file
}

// textOf returns the text of end i, which is empty for an integer.
func (b *batch) textOf(i int) []byte { return b.text[b.ends[i].start:][:b.ends[i].length] }

// An end is an integer id or, if length is not 0, the place of an id in the batch's text.
type end struct {
	integer       int64
	start, length uint32
}

// A Builder turns rows into a stored graph within the budget of its Space. One goroutine feeds it, while another
// interns the ids. The graph depends neither on the budget nor on the order of the rows.
type Builder struct {
	space      *work.Space
	info       Info
	counts     Counts
	batch      *batch
	full, idle chan *batch
	done       chan struct{}
	failed     error // the interner's, to be read after done
	interner   *interner
	files      int
	mayMirror  []bool // by file
	attributes *attributeBuilder
}

// NewBuilder starts a graph. Call Close when done with it, before closing s.
func NewBuilder(s *work.Space, directed bool) *Builder {
	b := &Builder{
		space: s, info: Info{Directed: directed}, batch: new(batch), interner: newInterner(s),
		full: make(chan *batch, batches), idle: make(chan *batch, batches), done: make(chan struct{}),
	}
	for range batches - 1 {
		b.idle <- new(batch)
	}
	go func(full <-chan *batch) {
		defer close(b.done)
		for rows := range full {
			b.failed = b.interner.add(rows)
			if b.failed != nil {
				return
			}
			b.idle <- rows
		}
	}(b.full)
	return b
}

// Node declares a node, which then exists even without an edge.
func (b *Builder) Node(id []byte) error { return b.row(id, id, 0) }

// Edge adds a row. The weight is 1 in a file that has none.
func (b *Builder) Edge(from, to []byte, weight float64) error {
	if err := b.counts.addRow(weight); err != nil {
		return err
	}
	return b.row(from, to, float32(weight))
}

// Pairs adds rows of a file without weights whose ids are integers: from, to, from, to, and so on.
func (b *Builder) Pairs(ids []int64) error {
	b.counts.Rows += int64(len(ids) / 2)
	b.batch.pairs = append(b.batch.pairs, ids...)
	if len(b.batch.pairs) >= 2*batchEdges {
		return b.send()
	}
	return nil
}

func (b *Builder) row(from, to []byte, weight float32) error {
	rows := b.batch
	for _, id := range [2][]byte{from, to} {
		if v, ok := ident.Integer(id); ok {
			rows.ends = append(rows.ends, end{integer: v})
			continue
		}
		if above := len(rows.ends) - 2; above >= 0 && len(id) > 0 && bytes.Equal(id, rows.textOf(above)) { // as in a list by source
			rows.ends = append(rows.ends, rows.ends[above])
			continue
		}
		if err := checkID(id); err != nil {
			return err
		}
		rows.ends = append(rows.ends, end{start: uint32(len(rows.text)), length: uint32(len(id))})
		rows.text = append(rows.text, id...)
	}
	rows.weights = append(rows.weights, weight)
	if len(rows.weights) == batchEdges || len(rows.text) >= batchText {
		return b.send()
	}
	return nil
}

// A BuildError is a failure of the build itself, such as a full disk, and not of the row that met it.
type BuildError struct{ Err error }

func (e *BuildError) Error() string { return e.Err.Error() }
func (e *BuildError) Unwrap() error { return e.Err }

// send hands the batch to the interner, and takes an idle one.
func (b *Builder) send() error {
	b.batch.file = b.files
	b.full <- b.batch
	select {
	case rows := <-b.idle:
		*rows = batch{ends: rows.ends[:0], weights: rows.weights[:0], text: rows.text[:0], pairs: rows.pairs[:0]}
		b.batch = rows
	case <-b.done:
		b.batch = new(batch)
		return &BuildError{b.failed}
	}
	if err := b.space.Err(); err != nil {
		return &BuildError{err}
	}
	return nil
}

// EndFile ends the rows of one file, and says whether they had weights. All files of a graph must agree on that.
// If the file lists every edge both ways with equal weights, each edge counts once.
func (b *Builder) EndFile(weighted bool) error { return b.endPart(weighted, true) }

// EndEdges is EndFile for rows that each count in full, such as a host's, whose batches may be cut anywhere.
func (b *Builder) EndEdges(weighted bool) error { return b.endPart(weighted, false) }

func (b *Builder) endPart(weighted, mayMirror bool) error {
	b.mayMirror = append(b.mayMirror, mayMirror)
	if err := checkWeighted(b.info.Weighted, weighted); err != nil && b.files > 0 {
		return err
	}
	b.info.Weighted = weighted
	b.batch.last = true
	err := b.send()
	b.files++
	if err != nil {
		return err
	}
	return b.await()
}

// checkWeighted refuses a mix of edges with weights and without.
func checkWeighted(earlier, now bool) error {
	switch {
	case now && !earlier:
		return option.Errorf("these edges have weights and the earlier ones have none; ignore them with %v", option.Weight.Is("none"))
	case earlier && !now:
		return option.Errorf("these edges have no weights and the earlier ones have; name their column with %v, "+
			"or ingest all the files in one go with %v", option.Weight, option.Weight.Is("none"))
	}
	return nil
}

// await returns when the interner has taken every row, and so has freed what the next file may need.
func (b *Builder) await() error {
	var idle [batches - 1]*batch
	for i := range idle {
		select {
		case idle[i] = <-b.idle:
		case <-b.done:
			return &BuildError{b.failed}
		}
	}
	for _, rows := range idle {
		b.idle <- rows
	}
	return nil
}

// AddGraph adds everything in a stored graph but its attributes, as one file.
func (b *Builder) AddGraph(g *Graph) error {
	ids := g.ScanIDs()
	for node := range g.Nodes {
		id, err := ids.ID(node)
		if err == nil {
			err = b.Node(id)
		}
		if err != nil {
			return err
		}
	}
	b.interner.stored = g
	return b.EndEdges(g.Weighted)
}

// Close stops the interner.
func (b *Builder) Close() {
	if b.full != nil {
		close(b.full)
		b.full = nil
	}
	<-b.done
}

// endRows waits until every row is interned, and frees the table of ids.
func (b *Builder) endRows() error {
	if b.full == nil {
		return b.failed
	}
	b.Close()
	if b.failed == nil {
		b.failed = b.interner.finish()
	}
	return b.failed
}

// Finish writes the graph to out.
func (b *Builder) Finish(out *storage.Builder) (Info, Counts, error) {
	err := b.write(out)
	return b.info, b.counts, err
}

func (b *Builder) write(out *storage.Builder) error {
	if err := b.endRows(); err != nil {
		return err
	}
	if err := b.writeDictionary(out); err != nil {
		return err
	}
	if b.attributes != nil {
		var err error
		b.info.Attributes, b.counts.UnknownAttributed, err = b.attributes.write(out, b.info.Nodes)
		if err != nil {
			return err
		}
	}
	if err := b.writeLinks(out); err != nil {
		return err
	}
	if b.info.Edges == 0 {
		return fmt.Errorf("the input has %w: a graph needs a link between two different nodes", ErrNoEdges)
	}
	return nil
}
