package format

// This file has the buffer from which lines, XML and GML are parsed in place.

import "io"

// A window holds the part of a stream that is being parsed.
type window struct {
	in   io.Reader
	buf  []byte
	rest []byte // what has not been taken yet
	err  error  // in's, once it has failed or ended
}

func newWindow(in io.Reader) window { return window{in: in, buf: make([]byte, headSize)} }

// refill adds to rest. The buffer doubles when rest fills half of it, so a long line is not scanned again and again.
func (w *window) refill() {
	if len(w.rest) > len(w.buf)/2 {
		w.buf = make([]byte, 2*len(w.buf))
	}
	kept := copy(w.buf, w.rest)
	n, err := fill(w.in, w.buf[kept:])
	w.rest = w.buf[:kept+n]
	w.err = err
}
