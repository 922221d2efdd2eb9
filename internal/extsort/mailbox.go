package extsort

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
	letterHeader = 8 // the addressee and the length of the body
	leastBuffer  = 2 << 10
)

// A Mailbox sorts letters of any length by the number of their addressee. One addressee's letters keep their order.
type Mailbox struct {
	space *work.Space
	// Letters fill arena from the front. Their index, of addressee<<32 | offset, grows down from the end,
	// and as much room again is kept free for sorting it.
	arena   []uint64
	text    int
	letters int
	tape    *spill.Buffer
	runs    []spill.Extent
}

// NewMailbox returns a mailbox for about the given letters and bytes of their bodies, which takes at most limit bytes.
func NewMailbox(s *work.Space, letters, bytes, limit int64) (*Mailbox, error) {
	size := max(32<<10, min(bytes+letters*(letterHeader+16+3), limit, 1<<31))
	arena, err := arena.Alloc[uint64](s.Arena, int(size/8), "sorting")
	return &Mailbox{space: s, arena: arena}, err
}

// Send takes a copy of a letter.
func (m *Mailbox) Send(to uint32, body []byte) error {
	size := letterHeader + (len(body)+3)&^3
	if m.text+size+16*(m.letters+1) > 8*len(m.arena) {
		if err := m.spill(); err != nil {
			return err
		}
		if size+16 > 8*len(m.arena) {
			return m.writeRun(func(send func(uint32, []byte) error) error { return send(to, body) })
		}
	}
	text := flat.Bytes(m.arena)[m.text:]
	binary.LittleEndian.PutUint32(text, to)
	binary.LittleEndian.PutUint32(text[4:], uint32(len(body)))
	copy(text[letterHeader:], body)
	m.letters++
	m.arena[len(m.arena)-m.letters] = uint64(to)<<32 | uint64(m.text)
	m.text += size
	return nil
}

// deliver passes on and forgets the letters in memory.
func (m *Mailbox) deliver(each func(to uint32, body []byte) error) error {
	index := m.arena[len(m.arena)-m.letters:]
	text := flat.Bytes(m.arena)
	Radix(index, m.arena[len(m.arena)-2*m.letters:], m.space.Threads)
	m.text = 0
	m.letters = 0
	for len(index) > 0 {
		batch := index[:min(len(index), 64)]
		var lengths [64]uint32
		for i, entry := range batch { // reading the lengths first lets the cache misses overlap
			lengths[i] = binary.LittleEndian.Uint32(text[uint32(entry)+4:])
		}
		for i, entry := range batch {
			if err := each(uint32(entry>>32), text[uint32(entry)+letterHeader:][:lengths[i]]); err != nil {
				return err
			}
		}
		index = index[len(batch):]
	}
	return m.space.Err()
}

func (m *Mailbox) spill() error { return m.writeRun(m.deliver) }

// writeRun adds the letters that source sends, which are in order, as one run.
func (m *Mailbox) writeRun(source func(send func(uint32, []byte) error) error) (err error) {
	if m.tape == nil {
		m.tape, err = spill.NewFileBuffer(m.space)
		if err != nil {
			return err
		}
	}
	off := m.tape.Len()
	w := bufio.NewWriterSize(m.tape, 256<<10)
	err = source(func(to uint32, body []byte) error {
		head := binary.LittleEndian.AppendUint64(w.AvailableBuffer(), uint64(to)|uint64(len(body))<<32)
		_, _ = w.Write(head) // an error sticks to w
		_, err := w.Write(body)
		return err
	})
	err = errors.Join(err, w.Flush())
	if err == nil && m.tape.Len() > off {
		m.runs = append(m.runs, spill.Extent{Off: off, Len: m.tape.Len() - off})
	}
	return err
}

// Drain passes every letter in order and frees the mailbox. A body is valid for one call and aligned to four bytes.
func (m *Mailbox) Drain(each func(to uint32, body []byte) error) error {
	defer m.Close()
	if len(m.runs) == 0 {
		return m.deliver(each)
	}
	if err := m.spill(); err != nil {
		return err
	}
	memory := 8 * len(m.arena)
	arena.Release(m.space.Arena, m.arena) // the buffers of the merge take its place
	m.arena = nil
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

type letterCursor struct {
	r      *bufio.Reader
	order  uint64 // addressee<<32 | run
	length int
}

func (c *letterCursor) next() (more bool, err error) {
	head, err := c.r.Peek(letterHeader)
	if err != nil {
		if errors.Is(err, io.EOF) {
			err = nil
		}
		return false, err
	}
	c.order = uint64(binary.LittleEndian.Uint32(head))<<32 | uint64(uint32(c.order))
	c.length = int(binary.LittleEndian.Uint32(head[4:]))
	_, err = c.r.Discard(letterHeader)
	return true, err
}

func (m *Mailbox) merge(runs []spill.Extent, memory int, each func(uint32, []byte) error) error {
	var h Heap[*letterCursor]
	for i, run := range runs {
		c := &letterCursor{r: m.tape.Reader(run, min(memory/2/len(runs), 256<<10)), order: uint64(i)}
		if _, err := c.next(); err != nil {
			return err
		}
		h.Push(c, c.order)
	}
	var words []uint32
	for n := 1; h.Len() > 0; n++ {
		c, _ := h.First()
		words = flat.Resize(words, (c.length+3)/4)
		body := flat.Bytes(words)[:c.length]
		if _, err := io.ReadFull(c.r, body); err != nil {
			return err
		}
		if err := each(uint32(c.order>>32), body); err != nil {
			return err
		}
		more, err := c.next()
		if err == nil && n%(1<<16) == 0 {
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
	arena.Release(m.space.Arena, m.arena)
	if m.tape != nil {
		m.tape.Close()
	}
	*m = Mailbox{space: m.space}
}
