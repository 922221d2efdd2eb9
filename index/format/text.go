package format

// This file reads delimited text as a table.

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	// The first comment declares the kind of graph and the last may be the header, so those between them can go.
	keptComments = 100
	commentBytes = 4 << 10
	// A quote that is still open after so many lines is a stray one, and the refusal should come soon.
	quotedLines = 1000
	dosEndMark  = "\x1a"
)

type numberedLine struct {
	text   string
	number int64
}

// A sampledRow places a row of the sample among the lines.
type sampledRow struct {
	numberedLine     // its first
	after        int // how many of the lines that were read ahead follow it
}

// textRows reads the rows of delimited text.
type textRows struct {
	lines      *lineReader    // nil while the sample is split
	ahead      []numberedLine // lines that were read for the sample, and come first
	sampled    []sampledRow
	split      splitter
	headerLine []byte // which comes again where files were joined
	line       []byte // the first of the row just returned
	number     int64  // of that line
	joined     []byte
	comments   int64 // among the rows
	// shortcut, if set, may take lines that are simple enough before each row is read in the general way.
	shortcut func(*lineReader) error
}

// readText reads delimited text as a table, or as the next part of one.
func (r *reading) readText(reader tableReader, lines *lineReader) error {
	x := &textRows{lines: lines, split: splitter{lists: lines.cutAt != ""}}
	x.split.sep, _ = r.separator() // validated before any reading
	comments, err := x.readAhead()
	if err != nil || len(x.ahead) == 0 {
		return err
	}
	if r.table != nil {
		return r.table.continueWith(x)
	}
	if x.split.sep == 0 {
		x.split.sep = chooseSeparator(x.linesWithData())
	}
	r.describe("%s-separated", cmp.Or(separatorNames[x.split.sep], string(x.split.sep)))
	t := &table{text: x, comments: comments, sample: x.splitSample(), reader: reader}
	if err := r.findHeader(t); err != nil {
		return err
	}
	if len(t.sample) == 0 && x.isExhausted() {
		return nil // a part with a header alone is no evidence for the others
	}
	if err := r.beginTable(t); err != nil {
		return err
	}
	return t.readTextRows()
}

// readAhead reads the lines of the sample, and returns the comments above them.
func (x *textRows) readAhead() (comments []string, err error) {
	for size := 0; len(x.ahead) < sampleRows && size < sampleBytes && !x.lines.cut; {
		line, err := x.lines.next()
		switch {
		case errors.Is(err, io.EOF):
			return comments, nil
		case err != nil:
			return nil, err
		case len(x.ahead) > 0 || holdsData(line) && !isSeparatorLine(line):
			x.ahead = append(x.ahead, numberedLine{string(line), x.lines.number})
			size += len(line)
		case isComment(line):
			comments = append(comments[:min(len(comments), keptComments)], string(line[:min(len(line), commentBytes)]))
		case isSeparatorLine(line):
			x.split.sep = line[len(line)-1]
		}
	}
	return comments, nil
}

// isSeparatorLine knows the line by which Excel is told the separator.
func isSeparatorLine(line []byte) bool {
	return len(line) == len("sep=;") && bytes.HasPrefix(line, []byte("sep="))
}

func holdsData(line []byte) bool {
	return !isComment(line) && len(bytes.TrimSpace(bytes.Trim(line, " \t,;\""+dosEndMark))) > 0
}

func (x *textRows) linesWithData() (lines []string) {
	for _, line := range x.ahead {
		if holdsData([]byte(line.text)) {
			lines = append(lines, line.text)
		}
	}
	return lines
}

// splitSample returns the rows in the lines that were read ahead, and leaves them to be read again.
func (x *textRows) splitSample() (rows [][]string) {
	again := textRows{ahead: x.ahead, split: splitter{sep: x.split.sep, lists: x.split.lists}}
	for {
		fields, err := again.next()
		if err != nil { // the end, or a quote that the real reading will judge
			return rows
		}
		rows = append(rows, asStrings(fields))
		x.sampled = append(x.sampled, sampledRow{numberedLine{string(again.line), again.number}, len(again.ahead)})
	}
}

// isExhausted reports whether every line has been taken.
func (x *textRows) isExhausted() bool {
	return len(x.ahead) == 0 && len(x.lines.rest) == 0 && errors.Is(x.lines.err, io.EOF)
}

func (x *textRows) dropFirst() {
	x.ahead = x.ahead[len(x.ahead)-x.sampled[0].after:]
	x.sampled = x.sampled[1:]
}

// continueWith reads a later part as the first was read.
func (t *table) continueWith(part *textRows) error {
	t.text.lines = part.lines
	t.text.ahead = part.ahead
	first := splitText(part.ahead[0].text, t.separator())
	inHeader := func(field string) bool { return field != "" && slices.Contains(t.header, field) }
	if part.ahead[0].text != string(t.text.headerLine) && (t.reader.knows(first) || count(first, inHeader) > 1) {
		return fmt.Errorf("this part has the header %.200q, unlike the first", strings.Join(first, ", "))
	}
	return t.readTextRows()
}

// readTextRows passes every row to the reader. It gives the row's line to an error that has none.
func (t *table) readTextRows() error {
	x := t.text
	t.line = 0
	for {
		if x.shortcut != nil && len(x.ahead) == 0 {
			if err := x.shortcut(x.lines); err != nil {
				return err
			}
		}
		fields, err := x.next()
		if err != nil {
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		}
		t.continued = t.line == x.number
		t.line = x.number
		if err := t.reader.row(fields); err != nil {
			return atLine(t.line, err)
		}
	}
}

func (x *textRows) nextLine() ([]byte, int64, error) {
	if len(x.ahead) > 0 {
		first := x.ahead[0]
		x.ahead = x.ahead[1:]
		return []byte(first.text), first.number, nil
	}
	if x.lines == nil {
		return nil, 0, io.EOF
	}
	line, err := x.lines.next()
	return line, x.lines.number, err
}

// next returns the fields of the next row that has any, or io.EOF. They are valid until the next call.
func (x *textRows) next() (fields [][]byte, err error) {
	for {
		x.line, x.number, err = x.nextLine()
		if err != nil {
			return nil, err
		}
		if isComment(x.line) {
			x.comments++
			continue
		}
		if x.headerLine != nil && bytes.Equal(x.line, x.headerLine) {
			continue
		}
		fields, err = x.split.split(x.line)
		if errors.Is(err, errOpenQuote) {
			return x.joinQuoted()
		}
		if err != nil {
			return nil, atLine(x.number, err)
		}
		if len(fields) > 1 || len(fields) == 1 && holdsData(x.line) {
			return fields, nil
		}
	}
}

// joinQuoted reads on to the end of a row in which a quoted field holds line ends.
func (x *textRows) joinQuoted() ([][]byte, error) {
	x.joined = append(x.joined[:0], x.line...)
	for lines := 0; len(x.joined) <= maxLine && lines < quotedLines; lines++ {
		more, _, err := x.nextLine()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		x.joined = append(append(x.joined, '\n'), more...)
		if fields, err := x.split.split(x.joined); err == nil {
			return fields, nil
		}
	}
	return nil, atLine(x.number, errOpenQuote)
}
