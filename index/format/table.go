package format

// This file has the view of rows and columns that delimited text and Parquet share.

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kithdb/kithdb/internal/option"
)

// The sample from which a table's layout is decided. A thousand rows of a sorted list span several sources, and cost
// under a millisecond. The bytes bound the memory that wide rows take.
const (
	sampleRows  = 1000
	sampleBytes = 256 << 10
)

// listedColumns is as many columns as a message or a report can list.
const listedColumns = 12

// A table is delimited text or Parquet, in one file or in parts, with the evidence for how to read it.
// Edge lists, adjacency lists, attributes and truths are all read as tables.
type table struct {
	header   []string   // or nil
	sample   [][]string // the first rows below the header, without the empty fields at their ends
	comments []string   // the lines above the first row that start with # or %
	// firstMayBeHeader says that the first row of the sample is words above words, which leaves it to the reader.
	firstMayBeHeader bool
	columns          map[int]*column

	text *textRows // nil for Parquet
	line int64     // of the row being read, or 0 in Parquet
	// continued says that the row being read is a further piece of a long line.
	continued bool
	reader    tableReader
	// A reader may narrow what Parquet decodes to some columns. Ids are the columns that have to be exact.
	wanted, ids []int
	// joinsLists lets any other column of Parquet hold lists, whose items then have ListSeparator between them.
	joinsLists bool
}

// A tableReader makes something of a table.
type tableReader interface {
	// knows reports whether a row holds column names that leave no doubt that it is the header.
	knows(names []string) bool
	// begin decides from the evidence how to read the rows.
	begin(t *table) error
	// row takes fields that are valid for one call.
	row(fields [][]byte) error
	end() error
}

// readTable passes the rows of the unwrapped input to reader or, in a later part of a folder, to the reader that has
// begun. With longLines, a line beyond the limit comes in several rows.
func (r *reading) readTable(reader tableReader, longLines bool) error {
	if r.table != nil && r.isParquet != (r.table.text == nil) {
		return errors.New("the folder mixes Parquet and text")
	}
	if r.isParquet {
		return r.readParquet(reader)
	}
	lines := newLineReader(r.in.Reader)
	if longLines {
		lines.cutAt = "\t ,;"
	}
	return r.readText(reader, lines)
}

// beginTable hands a table with its evidence to its reader.
func (r *reading) beginTable(t *table) error {
	r.table = t
	err := t.reader.begin(t)
	if t.header != nil {
		r.describe("header %s", strings.Join(t.header[:min(len(t.header), listedColumns)], ", "))
	}
	return err
}

// dropFirst takes the first row of the sample out of the data, and returns it. Only text has such rows.
func (t *table) dropFirst() []string {
	first := t.sample[0]
	t.sample = t.sample[1:]
	t.columns = nil
	t.firstMayBeHeader = false
	t.text.dropFirst()
	return first
}

// takeHeader makes the first row of the sample the header.
func (t *table) takeHeader() {
	t.text.headerLine = []byte(t.text.sampled[0].text)
	t.header = t.dropFirst()
}

// separator returns that of text, or 0.
func (t *table) separator() byte {
	if t.text == nil {
		return 0
	}
	return t.text.split.sep
}

// width returns the number of columns, as far as the header and the sample show.
func (t *table) width() int { return max(len(t.header), widest(t.sample)) }

func widest(rows [][]string) (width int) {
	for _, row := range rows {
		width = max(width, len(row))
	}
	return width
}

// name returns the name of a column, or "".
func (t *table) name(i int) string { return cell(t.header, i) }

func cell(row []string, i int) string {
	if i < len(row) {
		return row[i]
	}
	return ""
}

// column returns what the sample shows of a column.
func (t *table) column(i int) *column {
	if t.columns == nil {
		t.columns = map[int]*column{}
	}
	if t.columns[i] == nil {
		t.columns[i] = newColumn(t.sample, i)
	}
	return t.columns[i]
}

// find returns the column that the value of an option names, or counts from 1.
func (t *table) find(name option.Name, value string) (int, error) {
	n, err := strconv.Atoi(value)
	isPosition := err == nil && n <= t.width() // even where a data frame has named its columns 0, 1, 2
	if i := findName(t.header, value); i >= 0 && !isPosition {
		return i, nil
	}
	if err != nil || n < 1 || t.text == nil && n > len(t.header) {
		return 0, option.Errorf("%v names no column: give a name or a number from 1; %s", name.Is(value), t.listColumns())
	}
	return n - 1, nil
}

// optionValue returns how an option would name a column.
func (t *table) optionValue(i int) string {
	if findName(t.header, t.name(i)) == i && isName(t.name(i)) {
		return t.name(i)
	}
	return strconv.Itoa(i + 1)
}

// listColumns describes the columns for a message, each with its number, its name and a value.
func (t *table) listColumns() string {
	var columns []string
	for i := range min(t.width(), listedColumns) {
		text := strconv.Itoa(i + 1)
		if t.name(i) != "" {
			text += fmt.Sprintf(" %.40q", t.name(i))
		}
		if at := slices.IndexFunc(t.sample, func(row []string) bool { return cell(row, i) != "" }); at >= 0 {
			text += fmt.Sprintf(" (such as %.24q)", t.sample[at][i])
		}
		columns = append(columns, text)
	}
	if more := t.width() - len(columns); more > 0 {
		columns = append(columns, fmt.Sprintf("and %d more", more))
	}
	return "the columns are " + strings.Join(columns, ", ")
}

// refuse is the answer to every doubt about a table: what the doubt is, the columns, and the options that settle it.
func (t *table) refuse(doubt string, advice error) error {
	return option.Errorf("%s; %s; %w", doubt, t.listColumns(), advice)
}

var errHeaderOrNot = option.Errorf("give %v or %v", option.WithHeader, option.NoHeader)
