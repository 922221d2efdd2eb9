package format

// This file wraps the input, to report progress and to read ahead.

import (
	"cmp"
	"io"
	"sync/atomic"

	"github.com/kithdb/kithdb/index/forecast"
	"github.com/kithdb/kithdb/internal/work"
)

// A meter reports how much of the input has been read, and ends the reading when the job is cancelled.
type meter struct {
	space *work.Space
	total int64
	done  atomic.Int64
	disk  *forecast.Forecast
}

func newMeter(s *work.Space, total int64) *meter {
	return &meter{space: s, total: total, disk: forecast.OfScratch(s, "reading this input alone", total)}
}

// wrap returns in with a Reader that counts.
func (m *meter) wrap(in Input) Input {
	in.Reader = metered{in.Reader, m}
	return in
}

func (m *meter) count(n int, err error) (int, error) {
	done := m.done.Add(int64(n))
	return n, cmp.Or(m.space.Report("reading", "bytes", done, m.total), m.disk.Check(done), err)
}

type metered struct {
	in io.Reader
	*meter
}

func (m metered) Read(p []byte) (int, error) { return m.count(m.in.Read(p)) }

func (m metered) ReadAt(p []byte, off int64) (int, error) {
	return m.count(m.in.(io.ReaderAt).ReadAt(p, off))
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
	// A buffer holds one block of zstd. Two would do for an even pace, and the others absorb bursts.
	const buffers, size = 4, 128 << 10
	a := &readAhead{full: make(chan []byte, buffers), idle: make(chan []byte, buffers), stop: make(chan struct{})}
	for range buffers {
		a.idle <- make([]byte, size)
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
		a.whole = <-a.full
		if a.whole == nil {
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
