package format

import (
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/kithdb/kithdb/internal/work"
)

// Open opens the named file, or standard input for "-".
func Open(name string) (Input, io.Closer, error) {
	if name == "-" {
		return Input{Name: "standard input", Reader: os.Stdin}, io.NopCloser(nil), nil
	}
	f, err := os.Open(name)
	if err != nil {
		return Input{}, nil, err
	}
	in := Input{Name: name, Reader: f}
	info, err := f.Stat()
	if err == nil && info.IsDir() {
		err = fmt.Errorf("%s is a folder, and a file is needed here", name)
	}
	if err != nil {
		_ = f.Close()
		return Input{}, nil, err
	}
	if info.Mode().IsRegular() {
		in.Size = info.Size()
	}
	return in, f, nil
}

func (o *Options) decoder() (*encoding.Decoder, error) {
	if o.Encoding == "" {
		return encoding.Nop.NewDecoder(), nil
	}
	e, err := htmlindex.Get(o.Encoding)
	if err != nil {
		return nil, fmt.Errorf("unknown encoding %q: use a name such as windows-1252, utf-16le or shift_jis", o.Encoding)
	} else if e == unicode.UTF8 {
		e = encoding.Nop // its decoder would replace the bad bytes that must be refused
	}
	return e.NewDecoder(), nil
}

// text decodes in as its byte order mark says, or else as the options do.
func (r *reading) text(in io.Reader) (io.Reader, error) {
	decoder, err := r.decoder()
	return transform.NewReader(in, unicode.BOMOverride(decoder)), err
}

// A meter reports how much of a file has been read, and ends the reading when the job is cancelled.
type meter struct {
	in    Input
	space *work.Space
	done  atomic.Int64
}

func metered(s *work.Space, in Input) Input {
	return Input{Name: in.Name, Reader: &meter{in: in, space: s}, Size: in.Size}
}

func (m *meter) count(n int, err error) (int, error) {
	if stop := m.space.Report("reading", "bytes", m.done.Add(int64(n)), m.in.Size); stop != nil {
		return n, stop
	}
	return n, err
}

func (m *meter) Read(p []byte) (int, error) { return m.count(m.in.Reader.Read(p)) }

func (m *meter) ReadAt(p []byte, off int64) (int, error) {
	return m.count(m.in.Reader.(io.ReaderAt).ReadAt(p, off))
}

// A readAhead runs its reader on another goroutine, so that decompression and parsing overlap.
type readAhead struct {
	full, idle chan []byte
	stop       chan struct{}
	err        error // valid once full is closed
	whole      []byte
	rest       []byte
}

func newReadAhead(in io.Reader) *readAhead {
	const buffers = 4
	a := &readAhead{full: make(chan []byte, buffers), idle: make(chan []byte, buffers), stop: make(chan struct{})}
	for range buffers {
		a.idle <- make([]byte, 128<<10)
	}
	go func() {
		defer close(a.full)
		for a.err == nil {
			select {
			case <-a.stop:
				return
			case buf := <-a.idle:
				var n int
				n, a.err = fill(in, buf[:cap(buf)])
				a.full <- buf[:n]
			}
		}
	}()
	return a
}

// fill reads until buf is full or in fails, and returns in's error as it is.
func fill(in io.Reader, buf []byte) (n int, err error) {
	for n < len(buf) && err == nil {
		var more int
		more, err = in.Read(buf[n:])
		n += more
	}
	return n, err
}

func (a *readAhead) Read(p []byte) (int, error) {
	for len(a.rest) == 0 {
		if a.whole != nil {
			a.idle <- a.whole
		}
		if a.whole = <-a.full; a.whole == nil {
			return 0, a.err
		}
		a.rest = a.whole
	}
	n := copy(p, a.rest)
	a.rest = a.rest[n:]
	return n, nil
}

func (a *readAhead) close() {
	close(a.stop)
	for range a.full { // wait for the goroutine
	}
}
