package format

// This file cuts a line of delimited text into fields.

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"slices"
)

// A field takes 24 bytes outside the budget, and more in the sample.
const (
	mostColumns = 1 << 17
	mostIDs     = maxLine/2 + 1 // in a list, where each has a byte and a separator
	longLine    = 1 << 14       // from here on, the empty end of a line is cut off, and room for its fields is made at once
)

var errOpenQuote = errors.New("a quoted field is never closed")

const noBreakSpace = "\u00a0"

// A splitter cuts lines into fields. It undoes CSV quoting and drops the spaces around a field.
// It is not encoding/csv, which knows no runs of spaces and allocates for every row.
type splitter struct {
	sep      byte
	lists    bool // a line is a list of ids, and no row of a table
	fields   [][]byte
	unquoted []byte
}

// split returns the fields of a line without the empty ones at its end. They are valid until the next call.
func (s *splitter) split(line []byte) ([][]byte, error) {
	fields := s.fields[:0]
	sep := s.sep
	s.unquoted = s.unquoted[:0]
	if sep == twoColons {
		line = bytes.ReplaceAll(line, []byte("::"), []byte{twoColons})
	}
	most := mostColumns
	if s.lists {
		most = mostIDs
	}
	if len(line) > longLine {
		line = bytes.TrimRight(line, " \t"+string(sep))
		fields = slices.Grow(fields, min(most, bytes.Count(line, []byte{sep})+1))
	}
	for i := 0; i < len(line); i++ {
		if len(fields) == most {
			return nil, fmt.Errorf("the row has more than the limit of %d fields", most)
		}
		for i < len(line) && isBlank(line[i]) && (sep == spaces || line[i] != sep) {
			i++
		}
		if i == len(line) {
			break
		}
		if line[i] == '"' {
			field, n, err := s.unquote(line[i:])
			if err != nil {
				return nil, err
			}
			if n > 0 {
				fields = append(fields, field)
				i += n
				continue
			}
		}
		start := i
		switch {
		case line[i] == '{' && len(fields) == 2 && sep != '\t' && isDictionary(line[i:]):
			i = len(line)
		case sep == spaces:
			i += wordLength(line[i:])
		default:
			n := bytes.IndexByte(line[i:], sep)
			if n < 0 {
				n = len(line) - i
			}
			i += n
		}
		field := line[start:i]
		if n := len(field); n > 0 && (field[n-1] <= ' ' || field[n-1] == noBreakSpace[1] || field[0] == noBreakSpace[0]) {
			field = bytes.Trim(field, " \t"+noBreakSpace)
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

// wordLength returns the bytes before the first blank. It passes eight at a time up to one that is a space or less, which
// is where subtracting 0x21 from each first borrows.
func wordLength(text []byte) (n int) {
	const each = 0x0101010101010101
	for ; n+8 <= len(text); n += 8 {
		word := binary.LittleEndian.Uint64(text[n:])
		if low := (word - 0x21*each) &^ word & (0x80 * each); low != 0 {
			n += bits.TrailingZeros64(low) / 8
			break
		}
	}
	for n < len(text) && !isBlank(text[n]) {
		n++
	}
	return n
}

// isDictionary reports whether text is an edge's data as networkx writes it, unquoted whatever it holds.
func isDictionary(text []byte) bool {
	text = bytes.TrimRight(text, " \t")
	return string(text) == "{}" || bytes.HasPrefix(text, []byte("{'")) && bytes.HasSuffix(text, []byte("}"))
}

// unquote reads the quoted field at the start of text, and returns its length up to the separator.
// The length is 0 if more follows the closing quote, as in "Zed" O'Varra, where the quotes are part of the field.
func (s *splitter) unquote(text []byte) (field []byte, length int, err error) {
	start := len(s.unquoted)
	for i := 1; ; i++ {
		n := bytes.IndexByte(text[i:], '"')
		if n < 0 {
			return nil, 0, errOpenQuote
		}
		field = text[i : i+n]
		i += n + 1
		if i < len(text) && text[i] == '"' {
			s.unquoted = append(append(s.unquoted, field...), '"')
			continue
		}
		if len(s.unquoted) > start { // only a field with doubled quotes needs a copy
			s.unquoted = append(s.unquoted, field...)
			field = s.unquoted[start:]
		}
		for s.sep != spaces && i < len(text) && text[i] != s.sep && isBlank(text[i]) {
			i++
		}
		if i < len(text) && text[i] != s.sep && !isBlank(text[i]) {
			return nil, 0, nil
		}
		return field, i, nil
	}
}

// splitText returns the fields of a line as strings, or nothing if a quote stays open.
func splitText(line string, sep byte) []string {
	s := splitter{sep: sep}
	fields, _ := s.split([]byte(line))
	return asStrings(fields)
}

func asStrings(fields [][]byte) []string {
	row := make([]string, len(fields))
	for i, field := range fields {
		row[i] = string(field)
	}
	return row
}
