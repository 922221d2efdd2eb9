package format

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
)

const sampleRows = 200

type sampledLine struct {
	text   string
	number int64
}

// A table reads delimited text, whose separator and header it has decided from a sample of the first rows.
type table struct {
	lines    *lineReader
	comments []string      // those above the first row
	sample   []sampledLine // rows that were read ahead, without title and header
	split    splitter
	header   []string
	repeat   []byte // the header as a line, which comes again where files were joined
	line     int64  // of the row just returned
	joined   []byte
	skipped  int64 // comments between rows
	// Shortcut, if set, may take lines that are simple enough before each row is read in the general way.
	shortcut func() error
}

// openTable decides the layout. Known reports whether a row holds column names that the caller knows.
func (r *reading) openTable(lines *lineReader, known func(names []string) bool) (*table, error) {
	t := &table{lines: lines}
	t.split.sep, _ = r.separator() // validated before any reading
	for size := 0; len(t.sample) < sampleRows && size < 256<<10 && !lines.cut; {
		line, err := lines.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		switch first := len(t.sample) == 0; {
		case isComment(line) && first && len(t.comments) < 100:
			t.comments = append(t.comments, string(line[:min(len(line), 4<<10)]))
		case isComment(line):
			t.skipped++
		case first && len(line) == 5 && bytes.HasPrefix(line, []byte("sep=")): // how Excel is told the separator
			t.split.sep = line[4]
		case len(bytes.Trim(line, " \t,;\"\x1a")) > 0:
			t.sample, size = append(t.sample, sampledLine{string(line), lines.number}), size+len(line)
		}
	}
	if err := t.decideLayout(r, known); err != nil {
		return nil, err
	}
	if name := separatorNames[t.split.sep]; name != "" {
		r.describe("%s-separated", name)
	}
	if t.header != nil {
		r.describe("header %s", strings.Join(t.header[:min(len(t.header), 8)], ", "))
	}
	return t, nil
}

func (t *table) nextLine() ([]byte, int64, error) {
	if len(t.sample) > 0 {
		first := t.sample[0]
		t.sample = t.sample[1:]
		return []byte(first.text), first.number, nil
	}
	line, err := t.lines.next()
	return line, t.lines.number, err
}

// next returns the fields of the next row that has any, or io.EOF. They are valid until the next call.
func (t *table) next() ([][]byte, error) {
	for {
		line, number, err := t.nextLine()
		if err != nil {
			return nil, err
		}
		if t.line = number; isComment(line) {
			t.skipped++
			continue
		} else if t.repeat != nil && bytes.Equal(line, t.repeat) {
			continue
		}
		fields, err := t.split.split(line)
		if err != nil {
			if fields, err = t.joinQuoted(line); err != nil {
				return nil, err
			}
		}
		if len(fields) > 1 || len(fields) == 1 && string(fields[0]) != "\x1a" { // the end mark of DOS
			return fields, nil
		}
	}
}

// joinQuoted reads on to the end of a row in which a quoted field holds line ends.
func (t *table) joinQuoted(line []byte) ([][]byte, error) {
	t.joined = append(t.joined[:0], line...)
	for lines := 0; len(t.joined) <= maxLine && lines < 1000; lines++ {
		more, _, err := t.nextLine()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		t.joined = append(append(t.joined, '\n'), more...)
		if fields, err := t.split.split(t.joined); err == nil {
			return fields, nil
		}
	}
	return nil, atLine(t.line, errOpenQuote)
}

// each passes every row. It gives the row's line to an error that has none.
func (t *table) each(f func(fields [][]byte) error) error {
	for {
		if t.shortcut != nil && len(t.sample) == 0 {
			if err := t.shortcut(); err != nil {
				return err
			}
		}
		fields, err := t.next()
		if err != nil {
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		}
		if err := f(fields); err != nil {
			return atLine(t.line, err)
		}
	}
}

// rows returns the sample as fields.
func (t *table) rows() [][]string { return splitAll(t.sample, t.split.sep) }

func splitAll(lines []sampledLine, sep byte) [][]string {
	rows := make([][]string, len(lines))
	for i, l := range lines {
		rows[i] = words(l.text, sep)
	}
	return rows
}

func all[T any](s []T, match func(T) bool) bool {
	return !slices.ContainsFunc(s, func(v T) bool { return !match(v) })
}
