package index

// This file numbers the nodes: it merges the sorted runs of all chunks, so that a node's number is the place of its id.

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/spill"
	"github.com/kithdb/kithdb/storage"
)

const (
	integerBytes = 8
	// The bounds on the buffer of one run in the merge: below, reads are too short, and above, they are no faster.
	leastRunBuffer = 256
	mostRunBuffer  = 64 << 10
	nodesPerReport = 1 << 16 // a few milliseconds of work
)

// A runCursor reads one run of ids and collects their node numbers.
type runCursor struct {
	run     *idRun
	r       *bufio.Reader
	ahead   []byte // the integers that r has buffered
	key     uint64 // the integer, or the first bytes of the text
	text    []byte // nil in a run of integers
	numbers []uint32
}

func (c *runCursor) next() (more bool, err error) {
	if len(c.ahead) == 0 {
		switch _, err := c.r.Peek(1); {
		case errors.Is(err, io.EOF):
			return false, nil
		case err != nil:
			return false, err
		}
		if c.run.kind.isText() {
			return true, c.readText()
		}
		if err := c.takeIntegers(); err != nil {
			return false, err
		}
	}
	c.key = binary.LittleEndian.Uint64(c.ahead)
	c.ahead = c.ahead[integerBytes:]
	return true, nil
}

// takeIntegers takes all whole integers in the reader's buffer at once, which saves two calls for each.
func (c *runCursor) takeIntegers() error {
	if _, err := c.r.Peek(integerBytes); err != nil {
		return err
	}
	c.ahead, _ = c.r.Peek(c.r.Buffered() / integerBytes * integerBytes) // neither call can fail within the buffer
	_, _ = c.r.Discard(len(c.ahead))
	return nil
}

func (c *runCursor) readText() error {
	length, err := c.r.Peek(lengthBytes)
	if err != nil {
		return err
	}
	c.text = flat.Resize(c.text, int(binary.LittleEndian.Uint16(length)))
	_, _ = c.r.Discard(lengthBytes) // it cannot fail within the buffer
	_, err = io.ReadFull(c.r, c.text)
	c.key = prefixOf(c.text)
	return err
}

// flush writes out the node numbers so far.
func (c *runCursor) flush(to *spill.Buffer) error {
	off, err := to.Append(flat.Bytes(c.numbers))
	c.run.numbers = append(c.run.numbers, spill.Extent{Off: off, Len: 4 * int64(len(c.numbers))})
	c.numbers = c.numbers[:0]
	return err
}

// writeDictionary merges the runs of all chunks, numbers the distinct ids and stores them.
func (b *Builder) writeDictionary(out *storage.Builder) error {
	t := b.interner
	b.info.WholeIDs = !t.hasText
	if b.info.WholeIDs && t.rounded != "" {
		return refuseRounded(t.rounded)
	}
	var integers, texts []*idRun
	for _, c := range t.chunks {
		for _, run := range c.runs {
			b.info.Respelled = b.info.Respelled || run.kind == floatAsIntegerRun && !t.hasText
			switch {
			case run.kind == integerRun, run.kind == floatAsIntegerRun && !t.hasText:
				integers = append(integers, run)
			case run.kind == textRun, run.kind == floatAsTextRun && t.hasText:
				texts = append(texts, run)
			}
		}
	}
	w := &dictionaryWriter{out: out}
	for _, runs := range [][]*idRun{integers, texts} {
		if err := b.numberRuns(runs, w); err != nil {
			return err
		}
	}
	return w.flush()
}

func refuseRounded(id string) error {
	return fmt.Errorf("the id %s was %w, so digits are lost and distinct nodes may have merged; export the ids again as text", id, ErrRounded)
}

// numberRuns is a k-way merge of runs of one kind. Each distinct id becomes a node, and every run learns its numbers.
func (b *Builder) numberRuns(runs []*idRun, w *dictionaryWriter) error {
	if len(runs) == 0 {
		return nil
	}
	buffer := int(max(leastRunBuffer, min(mostRunBuffer, b.space.Room()/4/int64(len(runs)))))
	memory := int64(2 * buffer * len(runs)) // for the ids that are read, and the numbers that are written
	if err := b.space.Take(memory, "merging the ids"); err != nil {
		return err
	}
	defer b.space.Give(memory)
	var h extsort.Heap[*runCursor]
	if runs[0].kind.isText() {
		h.Less = func(a, b *runCursor) bool { return bytes.Compare(a.text, b.text) < 0 }
	}
	for _, run := range runs {
		c := &runCursor{run: run, r: b.interner.ids.Reader(run.ids, buffer), numbers: make([]uint32, 0, buffer/4)}
		if _, err := c.next(); err != nil {
			return err
		}
		h.Push(c, c.key)
	}
	var last runCursor
	for first := true; h.Len() > 0; first = false {
		c, key := h.First()
		if first || key != last.key || !bytes.Equal(c.text, last.text) {
			last.key = key
			last.text = append(last.text[:0], c.text...)
			if err := b.newNode(w, int64(key^signBit), c.text); err != nil {
				return err
			}
		}
		c.numbers = append(c.numbers, b.info.Nodes-1)
		more, err := c.next()
		if err == nil && (!more || len(c.numbers) == cap(c.numbers)) {
			err = c.flush(b.interner.ids)
		}
		if err != nil {
			return err
		}
		h.Fix(more, c.key)
	}
	return nil
}

func (b *Builder) newNode(w *dictionaryWriter, integer int64, text []byte) error {
	node := b.info.Nodes
	if node == MaxNodes {
		return errTooManyNodes
	}
	b.info.Nodes++
	if node%nodesPerReport == 0 {
		if err := b.space.Report("numbering", "nodes", int64(node), 0); err != nil {
			return err
		}
	}
	if err := w.add(integer, text); err != nil || b.attributes == nil {
		return err
	}
	if text == nil {
		text = strconv.AppendInt(nil, integer, 10)
	}
	return b.attributes.addNode(text, node)
}

// loadNumbers fills numbers with the node number of each local number of a chunk, from the lowest on.
func (t *interner) loadNumbers(c chunk, numbers []uint32) error {
	var bufs [2][]byte
	for _, run := range c.runs {
		off := run.locals.Off
		for _, piece := range run.numbers {
			nodes, err := t.ids.View(piece.Off, int(piece.Len), &bufs[0])
			if err != nil {
				return err
			}
			locals, err := t.ids.View(off, int(piece.Len), &bufs[1])
			if err != nil {
				return err
			}
			for i := 0; i < len(nodes); i += 4 {
				numbers[binary.NativeEndian.Uint32(locals[i:])+uint32(c.hashed)] = binary.NativeEndian.Uint32(nodes[i:])
			}
			off += piece.Len
		}
	}
	return nil
}
