package format

// This file reads a stream ahead of its parser.

import (
	"io"
)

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
