package format

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"
)

var (
	errNotUTF8 = errors.New("these bytes are not UTF-8 text; name the file's encoding with --encoding, such as --encoding windows-1252")
	errNUL     = errors.New("a zero byte shows that this is not UTF-8 text; if it is UTF-16, give --encoding utf-16le")
)

// A lineReader splits text at LF, CRLF and CR, and refuses what is not UTF-8.
type lineReader struct {
	in      io.Reader
	buf     []byte
	rest    []byte
	err     error // in's, once it has failed or ended
	hasCR   bool  // in rest
	suspect bool  // rest may hold bad bytes
	afterCR bool
	number  int64
	// A line that is too long is refused, unless cutAt lists bytes at which to return it in pieces.
	cutAt string
	cut   bool // the piece just returned is not the end of its line
}

func newLineReader(in io.Reader) *lineReader { return &lineReader{in: in, buf: make([]byte, 64<<10)} }

// next returns a line without its end, valid until the next call, or io.EOF.
func (l *lineReader) next() ([]byte, error) {
	if !l.cut {
		l.number++
	}
	for l.cut = false; ; l.fill() {
		if l.afterCR && len(l.rest) > 0 {
			if l.afterCR = false; l.rest[0] == '\n' {
				l.rest = l.rest[1:]
			}
		}
		end := l.lineEnd()
		switch {
		case end > maxLine || end < 0 && len(l.rest) > maxLine:
			if end = bytes.LastIndexAny(l.rest[:maxLine], l.cutAt); end < 0 {
				return nil, atLine(l.number, fmt.Errorf("the line is longer than the limit of %d bytes", maxLine))
			}
			l.cut = true
			return l.take(end, 1)
		case end >= 0:
			l.afterCR = l.rest[end] == '\r'
			return l.take(end, 1)
		case errors.Is(l.err, io.EOF) && len(l.rest) > 0:
			return l.take(len(l.rest), 0)
		case l.err != nil: // what is left of a broken stream is no line
			return nil, l.err
		}
	}
}

func (l *lineReader) lineEnd() int {
	if !l.hasCR {
		return bytes.IndexByte(l.rest, '\n')
	}
	for i, c := range l.rest {
		if c == '\n' || c == '\r' {
			return i
		}
	}
	return -1
}

func (l *lineReader) take(n, skip int) ([]byte, error) {
	line := l.rest[:n]
	l.rest = l.rest[n+skip:]
	if l.suspect {
		if !utf8.Valid(line) {
			return nil, atLine(l.number, errNotUTF8)
		} else if bytes.IndexByte(line, 0) >= 0 {
			return nil, atLine(l.number, errNUL)
		}
		line = bytes.TrimPrefix(line, []byte("\ufeff")) // files that were joined keep their marks
	}
	return line, nil
}

func (l *lineReader) fill() {
	if len(l.rest) > len(l.buf)/2 {
		l.buf = make([]byte, 2*len(l.buf))
	}
	kept := copy(l.buf, l.rest)
	n, err := fill(l.in, l.buf[kept:])
	l.rest, l.err = l.buf[:kept+n], err
	l.hasCR = bytes.IndexByte(l.rest, '\r') >= 0
	l.suspect = !utf8.Valid(l.rest) || bytes.IndexByte(l.rest, 0) >= 0 || bytes.IndexByte(l.rest, 0xef) >= 0
}

// each passes every further line. It gives the line's number to an error that has none.
func (l *lineReader) each(f func(line []byte) error) error {
	for {
		line, err := l.next()
		if err != nil {
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		}
		if err := f(line); err != nil {
			return atLine(l.number, err)
		}
	}
}

func isComment(line []byte) bool {
	for _, c := range line {
		if c != ' ' {
			return c == '#' || c == '%'
		}
	}
	return false
}
