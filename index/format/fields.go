package format

import (
	"bytes"
	"errors"
	"fmt"
)

// spaces stands for runs of spaces and tabs as the separator.
const spaces = ' '

var separatorNames = map[byte]string{'\t': "tab", ',': "comma", ';': "semicolon", spaces: "space", '|': "bar"}

// separator returns the one that the options name, or 0.
func (o *Options) separator() (byte, error) {
	for c, name := range separatorNames {
		if o.Separator == name {
			return c, nil
		}
	}
	switch s := o.Separator; {
	case s == "":
		return 0, nil
	case s == `\t`:
		return '\t', nil
	case len(s) == 1 && s != `"` && s[0] < 0x80:
		return s[0], nil
	}
	return 0, fmt.Errorf("unknown separator %q: give one character, or tab, comma, semicolon or space", o.Separator)
}

var errOpenQuote = errors.New("a quoted field is never closed")

// A splitter cuts lines into fields. It undoes CSV quoting and drops the spaces around a field.
// It is not encoding/csv, which knows no runs of spaces and allocates for every row.
type splitter struct {
	sep      byte
	fields   [][]byte
	unquoted []byte
}

// split returns the fields of a line without the empty ones at its end. They are valid until the next call.
func (s *splitter) split(line []byte) ([][]byte, error) {
	fields, sep := s.fields[:0], s.sep
	s.unquoted = s.unquoted[:0]
	for i := 0; i < len(line); i++ {
		for i < len(line) && isBlank(line[i]) && (sep == spaces || line[i] != sep) {
			i++
		}
		start := i
		if i < len(line) && line[i] == '"' {
			field, n, err := s.unquote(line[i:])
			if err != nil {
				return nil, err
			} else if n > 0 {
				fields, i = append(fields, field), i+n
				continue
			}
		}
		if sep == spaces {
			for i < len(line) && !isBlank(line[i]) {
				i++
			}
		} else {
			for i < len(line) && line[i] != sep {
				i++
			}
		}
		field := line[start:i]
		if n := len(field); n > 0 && (field[n-1] <= ' ' || field[n-1] == 0xa0 || field[0] == 0xc2) {
			field = bytes.Trim(field, " \t\u00a0")
		}
		fields = append(fields, field)
	}
	for len(fields) > 0 && len(fields[len(fields)-1]) == 0 {
		fields = fields[:len(fields)-1]
	}
	s.fields = fields
	return fields, nil
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

// unquote reads the quoted field at the start of text, and returns its length up to the separator.
// The length is 0 if more follows the closing quote, as in "Zed" O'Varra, where the quotes are part of the field.
func (s *splitter) unquote(text []byte) (field []byte, length int, err error) {
	start := len(s.unquoted)
	for i := 1; ; i++ {
		n := bytes.IndexByte(text[i:], '"')
		if n < 0 {
			return nil, 0, errOpenQuote
		}
		s.unquoted, i = append(s.unquoted, text[i:i+n]...), i+n+1
		if i < len(text) && text[i] == '"' {
			s.unquoted = append(s.unquoted, '"')
			continue
		}
		for s.sep != spaces && i < len(text) && text[i] != s.sep && isBlank(text[i]) {
			i++
		}
		if i < len(text) && text[i] != s.sep && !isBlank(text[i]) {
			return nil, 0, nil
		}
		return s.unquoted[start:], i, nil
	}
}

// words returns the fields of a line as strings, or nothing if a quote stays open.
func words(line string, sep byte) []string {
	s := splitter{sep: sep}
	fields, err := s.split([]byte(line))
	if err != nil {
		return nil
	}
	out := make([]string, len(fields))
	for i, f := range fields {
		out[i] = string(f)
	}
	return out
}
