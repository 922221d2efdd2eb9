package engine

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/kithdb/kithdb/internal/disk"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/spill"
)

// A checkpoint is one file with the latest state of a fit: a header, the state of the step that saved it, its
// arrays and rows, and a checksum. A resumed fit asks for its last step first, and runs earlier steps only if that
// was not saved.
type checkpoint struct {
	path   string
	every  time.Duration
	likely time.Duration // how long a save is expected to take
	due    time.Time
	found  *Saved
}

// savePerNode is about what a row takes to reach the disk.
const savePerNode = 400 * time.Nanosecond

// postpone sets when the next save is due. Slow saves come less often, so that they take about a thirtieth of the time,
// but at least one comes in ten periods.
func (c *checkpoint) postpone(last time.Duration) {
	c.due = time.Now().Add(max(c.every, 10*min(3*max(last, c.likely), c.every)))
}

type checkpointHeader struct {
	Step  string
	Draws uint64
}

// A Part of a checkpoint is an Array, Rows or a Table.
type Part interface {
	save(w io.Writer) error
	load(r io.Reader) error
}

type table []byte

// Table makes a Part of a slice that holds no pointers.
func Table[T any](values []T) Part { return table(flat.Bytes(values)) }

func (t table) save(w io.Writer) error {
	_, err := w.Write(t)
	return err
}

func (t table) load(r io.Reader) error {
	_, err := io.ReadFull(r, t)
	return err
}

// Saved is a checkpoint that is being resumed.
type Saved struct {
	header  checkpointHeader
	buffer  *spill.Buffer
	r       *bufio.Reader
	decoder *gob.Decoder
}

// UseCheckpoint makes Save write to path at most once in every period, and looks there for a fit to resume.
// Only the leader touches the file; it shares what it finds. A damaged checkpoint is passed over.
func (e *Engine) UseCheckpoint(path string, every time.Duration, nodes uint32) (found bool, err error) {
	e.checkpoint = checkpoint{path: path, every: every, likely: time.Duration(nodes) * savePerNode}
	e.checkpoint.postpone(0)
	var content io.Reader = bytes.NewReader(nil)
	if f, err := os.Open(path); err == nil {
		defer f.Close()
		if e.leads() {
			content = verified(f)
		}
	}
	buffer, err := e.broadcast(content)
	if err != nil {
		return false, err
	}
	if buffer.Len() == 0 {
		buffer.Close()
		return false, nil
	}
	s := &Saved{buffer: buffer, r: bufio.NewReaderSize(io.NewSectionReader(buffer, 0, buffer.Len()), 64<<10)}
	s.decoder = gob.NewDecoder(s.r)
	e.checkpoint.found = s
	return true, s.decoder.Decode(&s.header)
}

// verified returns the content of f if it ends in its checksum, and otherwise nothing.
func verified(f *os.File) io.Reader {
	var stored [4]byte
	sum := crc32.NewIEEE()
	size, err := f.Seek(-4, io.SeekEnd)
	if err == nil {
		_, err = io.ReadFull(f, stored[:])
	}
	if err == nil {
		_, err = io.Copy(sum, io.NewSectionReader(f, 0, size))
	}
	if err != nil || sum.Sum32() != binary.LittleEndian.Uint32(stored[:]) {
		size = 0
	}
	return io.NewSectionReader(f, 0, size)
}

// Save writes a checkpoint of the named step, unless the last one is too recent. State is encoded with gob.
func (e *Engine) Save(step string, state any, parts ...Part) error {
	c := &e.checkpoint
	began := time.Now()
	due, err := e.anyRank(c.path != "" && e.leads() && !began.Before(c.due))
	if err != nil || !due {
		return err
	}
	if !e.leads() {
		return saveAll(io.Discard, parts) // the leader needs this rank's rows
	}
	if err := disk.Mkdir(filepath.Dir(c.path)); err != nil {
		return err
	}
	err = disk.Replace(c.path, c.path+".new", func(f io.Writer) error {
		sum := crc32.NewIEEE()
		w := bufio.NewWriterSize(io.MultiWriter(f, sum), 256<<10)
		encoder := gob.NewEncoder(w)
		err := errors.Join(encoder.Encode(checkpointHeader{step, e.draws}), encoder.Encode(state))
		err = errors.Join(err, saveAll(w, parts), w.Flush())
		if err != nil {
			return err
		}
		return binary.Write(f, binary.LittleEndian, sum.Sum32())
	})
	c.postpone(time.Since(began))
	return err
}

func saveAll(w io.Writer, parts []Part) error {
	for _, p := range parts {
		if err := p.save(w); err != nil {
			return err
		}
	}
	return nil
}

// Resuming reports whether a checkpoint waits to be resumed.
func (e *Engine) Resuming() bool { return e.checkpoint.found != nil }

// Resume fills state and returns the checkpoint if the named step saved it, and otherwise returns nil.
// The caller then makes its arrays and rows, and passes them to Load as it did to Save.
func (e *Engine) Resume(step string, state any) (*Saved, error) {
	s := e.checkpoint.found
	if s == nil || s.header.Step != step {
		return nil, nil
	}
	e.checkpoint.found = nil
	e.draws = s.header.Draws
	return s, s.decoder.Decode(state)
}

// Load fills the parts.
func (s *Saved) Load(parts ...Part) error {
	defer s.buffer.Close()
	for _, p := range parts {
		if err := p.load(s.r); err != nil {
			return err
		}
	}
	return nil
}
