package format

// This file is the scanner under the reader of GML.

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

// A gmlScanner splits GML into keys, values and brackets.
type gmlScanner struct {
	window
	line   int64
	token  []byte // valid until the next call
	quoted bool
}

func (s *gmlScanner) is(bracket string) bool { return !s.quoted && string(s.token) == bracket }

// next reads a token, or returns io.EOF.
func (s *gmlScanner) next() error {
	for {
		start := skipSpace(s.rest, 0)
		text := s.rest[start:]
		n := tokenLength(text)
		ended := errors.Is(s.err, io.EOF)
		switch {
		case n == 0 && ended && len(text) == 0:
			return io.EOF
		case n == 0 && ended && text[0] == '"':
			return errors.New("the file is truncated: it ends inside a string")
		case n == 0 && ended:
			n = len(text)
		case n == 0 && s.err != nil:
			return s.err
		case n > maxLine || n == 0 && len(text) > maxLine:
			return fmt.Errorf("a value is longer than the limit of %d bytes", maxLine)
		}
		s.line += lineEnds(s.rest[:start+n])
		s.rest = text[n:]
		if n == 0 {
			s.refill()
			continue
		}
		if text[0] == '#' {
			continue
		}
		s.token = text[:n]
		s.quoted = text[0] == '"'
		if s.quoted {
			s.token = text[1 : n-1]
		}
		return nil
	}
}

// tokenLength returns the length of the token or comment at the start of text, or 0 if its end is not there.
func tokenLength(text []byte) int {
	switch {
	case len(text) == 0:
		return 0
	case text[0] == '[' || text[0] == ']':
		return 1
	case text[0] == '"':
		return through(text, 1, `"`)
	case text[0] == '#':
		return max(0, bytes.IndexAny(text, "\r\n"))
	}
	for i, c := range text {
		if c <= ' ' || c == '[' || c == ']' || c == '"' {
			return i
		}
	}
	return 0
}

func lineEnds(text []byte) (n int64) {
	for i, c := range text {
		if c == '\n' || c == '\r' && i+1 < len(text) && text[i+1] != '\n' {
			n++
		}
	}
	return n
}
