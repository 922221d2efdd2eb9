package extsort

// This file sorts messages of any length, by an external merge sort.

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"

	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/spill"
	"github.com/kithdb/kithdb/internal/work"
)

const (
	headerBytes      = 8                // the recipient and the length of the body
	indexBytes       = 16               // of a message's entry in the index, and of the room to sort it
	alignment        = 4                // of a body, so that it can be viewed as 32-bit words
	leastBuffer      = 2 << 10          // of one run in a merge; with more runs than that allows, the merge takes several levels
	mostBuffer       = 256 << 10        // a longer read or write is no faster
	leastMailbox     = 16 * leastBuffer // which merges eight runs at a time
	mostMailbox      = 1 << 31          // an offset has 32 bits
	messagesPerCheck = 1 << 16          // for cancellation; a few milliseconds of work
)

// A Mailbox sorts messages of any length by the number of their recipient. One recipient's messages keep their order.
type Mailbox struct {
	space *work.Space
	// Messages fill words from the front. Their index, of recipient<<32 | offset, grows down from the end,
	// and as much room again is kept free for sorting it.
	words     []uint64
	textBytes int
	messages  int
	file      *spill.Buffer
	runs      []spill.Extent
}

// NewMailbox returns a mailbox for about the given messages and bytes of their bodies, which takes at most limit bytes.
func NewMailbox(s *work.Space, messages, bytes, limit int64) (*Mailbox, error) {
	size := max(leastMailbox, min(bytes+messages*(headerBytes+indexBytes+alignment-1), limit, mostMailbox))
	words, err := arena.Alloc[uint64](s.Arena, int(size/8), "sorting")
	return &Mailbox{space: s, words: words}, err
}

// Send takes a copy of a message.
func (m *Mailbox) Send(to uint32, body []byte) error {
	size := headerBytes + (len(body)+alignment-1)/alignment*alignment
	if m.textBytes+size+indexBytes*(m.messages+1) > 8*len(m.words) {
		if err := m.spill(); err != nil {
			return err
		}
		if size+indexBytes > 8*len(m.words) {
			return m.writeRun(func(send func(uint32, []byte) error) error { return send(to, body) })
		}
	}
	text := flat.Bytes(m.words)[m.textBytes:]
	binary.LittleEndian.PutUint32(text, to)
	binary.LittleEndian.PutUint32(text[4:], uint32(len(body)))
	copy(text[headerBytes:], body)
	m.messages++
	m.words[len(m.words)-m.messages] = uint64(to)<<32 | uint64(m.textBytes)
	m.textBytes += size
	return nil
}

// deliver passes on and forgets the messages in memory.
func (m *Mailbox) deliver(each func(to uint32, body []byte) error) error {
	index := m.words[len(m.words)-m.messages:]
	text := flat.Bytes(m.words)
	Radix(index, m.words[len(m.words)-2*m.messages:], m.space.Threads)
	m.textBytes = 0
	m.messages = 0
	for len(index) > 0 {
		var lengths [64]uint32
		batch := index[:min(len(index), len(lengths))]
		for i, entry := range batch { // reading the lengths first lets the cache misses overlap
			lengths[i] = binary.LittleEndian.Uint32(text[uint32(entry)+4:])
		}
		for i, entry := range batch {
			if err := each(uint32(entry>>32), text[uint32(entry)+headerBytes:][:lengths[i]]); err != nil {
				return err
			}
		}
		index = index[len(batch):]
	}
	return m.space.Err()
}

func (m *Mailbox) spill() error { return m.writeRun(m.deliver) }

// writeRun adds the messages that source sends, which are in order, as one run.
func (m *Mailbox) writeRun(source func(send func(uint32, []byte) error) error) (err error) {
	if m.file == nil {
		m.file, err = spill.NewFileBuffer(m.space)
		if err != nil {
			return err
		}
	}
	off := m.file.Len()
	w := bufio.NewWriterSize(m.file, mostBuffer)
	err = source(func(to uint32, body []byte) error {
		head := binary.LittleEndian.AppendUint64(w.AvailableBuffer(), uint64(to)|uint64(len(body))<<32)
		_, _ = w.Write(head) // an error sticks to w
		_, err := w.Write(body)
		return err
	})
	err = errors.Join(err, w.Flush())
	if err == nil && m.file.Len() > off {
		m.runs = append(m.runs, spill.Extent{Off: off, Len: m.file.Len() - off})
	}
	return err
}

// Drain passes every message in order and frees the mailbox. A body is valid for one call and aligned to four bytes.
func (m *Mailbox) Drain(each func(to uint32, body []byte) error) error {
	defer m.Close()
	if len(m.runs) == 0 {
		return m.deliver(each)
	}
	if err := m.spill(); err != nil {
		return err
	}
	memory := 8 * len(m.words)
	arena.Release(m.space.Arena, m.words) // the buffers of the merge take its place
	m.words = nil
	if err := m.space.Take(int64(memory), "sorting"); err != nil {
		return err
	}
	defer m.space.Give(int64(memory))
	for ways := memory / 2 / leastBuffer; len(m.runs) > ways; {
		level := m.runs
		m.runs = nil
		for lo := 0; lo < len(level); lo += ways {
			group := level[lo:min(lo+ways, len(level))]
			if err := m.writeRun(func(send func(uint32, []byte) error) error { return m.merge(group, memory, send) }); err != nil {
				return err
			}
		}
	}
	return m.merge(m.runs, memory, each)
}

type messageCursor struct {
	r      *bufio.Reader
	order  uint64 // recipient<<32 | run
	length int
}

func (c *messageCursor) next() (more bool, err error) {
	head, err := c.r.Peek(headerBytes)
	if err != nil {
		if errors.Is(err, io.EOF) {
			err = nil
		}
		return false, err
	}
	c.order = uint64(binary.LittleEndian.Uint32(head))<<32 | uint64(uint32(c.order))
	c.length = int(binary.LittleEndian.Uint32(head[4:]))
	_, err = c.r.Discard(headerBytes)
	return true, err
}

// merge passes the messages of some runs in order. Between equal recipients the earlier run goes first.
func (m *Mailbox) merge(runs []spill.Extent, memory int, each func(uint32, []byte) error) error {
	var h Heap[*messageCursor]
	for i, run := range runs {
		c := &messageCursor{r: m.file.Reader(run, min(memory/2/len(runs), mostBuffer)), order: uint64(i)}
		if _, err := c.next(); err != nil {
			return err
		}
		h.Push(c, c.order)
	}
	var words []uint32
	for n := 1; h.Len() > 0; n++ {
		c, _ := h.First()
		words = flat.Resize(words, (c.length+alignment-1)/alignment)
		body := flat.Bytes(words)[:c.length]
		if _, err := io.ReadFull(c.r, body); err != nil {
			return err
		}
		if err := each(uint32(c.order>>32), body); err != nil {
			return err
		}
		more, err := c.next()
		if err == nil && n%messagesPerCheck == 0 {
			err = m.space.Err()
		}
		if err != nil {
			return err
		}
		h.Fix(more, c.order)
	}
	return nil
}

// Close frees the mailbox.
func (m *Mailbox) Close() {
	arena.Release(m.space.Arena, m.words)
	if m.file != nil {
		m.file.Close()
	}
	*m = Mailbox{space: m.space}
}
