package format

// This file cuts a stream into lines.

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/kithdb/kithdb/internal/option"
)

var (
	errNotUTF8 = option.Errorf("these bytes are not UTF-8 text; name the file's encoding, such as %v", option.Encoding.Is("windows-1252"))
	errNUL     = option.Errorf("a zero byte shows that this is not UTF-8 text; if it is UTF-16, give %v", option.Encoding.Is("utf-16le"))
)

// A lineReader splits text at LF, CRLF and CR, and refuses what is not UTF-8.
type lineReader struct {
	window
	hasCR   bool // in rest
	suspect bool // rest may hold bad bytes or a byte order mark, so each line is checked
	afterCR bool
	number  int64
	// A line that is too long is refused, unless cutAt lists bytes at which to return it in pieces.
	cutAt string
	cut   bool // the piece just returned is not the end of its line
}

func newLineReader(in io.Reader) *lineReader { return &lineReader{window: newWindow(in)} }

// next returns a line without its end, valid until the next call, or io.EOF.
func (l *lineReader) next() ([]byte, error) {
	if !l.cut {
		l.number++
	}
	l.cut = false
	for {
		if l.afterCR && len(l.rest) > 0 {
			l.afterCR = false
			l.rest = bytes.TrimPrefix(l.rest, []byte("\n"))
		}
		end := l.lineEnd()
		switch {
		case end > maxLine || end < 0 && len(l.rest) > maxLine:
			return l.takePiece()
		case end >= 0:
			l.afterCR = l.rest[end] == '\r'
			return l.take(end, 1)
		case errors.Is(l.err, io.EOF) && len(l.rest) > 0:
			return l.take(len(l.rest), 0)
		case l.err != nil: // what is left of a broken stream is no line
			return nil, l.err
		}
		l.refill()
		l.hasCR = bytes.IndexByte(l.rest, '\r') >= 0
		l.suspect = !utf8.Valid(l.rest) || bytes.IndexByte(l.rest, 0) >= 0 || bytes.IndexByte(l.rest, byteOrderMark[0]) >= 0
	}
}

const byteOrderMark = "\ufeff"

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

func (l *lineReader) takePiece() ([]byte, error) {
	end := bytes.LastIndexAny(l.rest[:maxLine], l.cutAt)
	if end < 0 {
		return nil, atLine(l.number, fmt.Errorf("the line is longer than the limit of %d bytes", maxLine))
	}
	l.cut = true
	return l.take(end, 1)
}

func (l *lineReader) take(n, skip int) ([]byte, error) {
	line := l.rest[:n]
	l.rest = l.rest[n+skip:]
	switch {
	case !l.suspect:
		return line, nil
	case !utf8.Valid(line):
		return nil, atLine(l.number, errNotUTF8)
	case bytes.IndexByte(line, 0) >= 0:
		return nil, atLine(l.number, errNUL)
	}
	return bytes.TrimPrefix(line, []byte(byteOrderMark)), nil // files that were joined keep their marks
}

// each passes every further line. It gives the line's number to an error that has none.
func (l *lineReader) each(f func(line []byte) error) error {
	for {
		line, err := l.next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := f(line); err != nil {
			return atLine(l.number, err)
		}
	}
}

// isComment does not take a row that starts with a spreadsheet's error for one.
func isComment(line []byte) bool {
	for i, c := range line {
		if c != ' ' {
			return c == '%' || c == '#' && !slices.ContainsFunc(sheetErrors, func(e string) bool { return startsWith(e)(line[i:]) })
		}
	}
	return false
}
