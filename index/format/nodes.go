package format

// This file reads a table with one row a node: its name and its properties.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/internal/work"
)

// The limits on properties. Their names stand in the manifest, which every command reads.
const (
	mostProperties  = 1000
	longestProperty = 256
)

// noDisplay, as Options.Display, says that nothing holds the names.
const noDisplay = "none"

// ListSeparator stands between the items of a value that is a list, as in Comedy|Drama.
const ListSeparator = '|'

// A NodeRow is what a file says about one node. The slices are valid for one call.
type NodeRow struct {
	ID, Name   []byte
	Properties []Property
}

// A Property is a value that is not empty, with the name of its column.
type Property struct {
	Column string
	Value  []byte
}

// CheckProperty refuses a further property, after so many others, that is beyond a limit.
func CheckProperty(column string, others int) error {
	switch {
	case others >= mostProperties:
		return fmt.Errorf("there are more than %d properties, which is the limit", mostProperties)
	case column == "" || len(column) > longestProperty || !utf8.ValidString(column):
		return fmt.Errorf("the name of the property %.40q must be text of 1 to %d bytes", column, longestProperty)
	}
	return nil
}

// ReadNodes passes the rows of a table about nodes, or the nodes of a graph file that describes them.
// IsNode reports whether the graph has an id, and is asked about a sample of a table.
func ReadNodes(s *work.Space, in Input, o Options, isNode func(id string) bool, each func(*NodeRow) error) (Report, error) {
	r := newNodeReading(s, o)
	r.Display = o.Display
	r.Weight = noWeights
	r.sink = noSink{}
	r.nodeRows = each
	rows := &describingTable{nodeTable: nodeTable{asked: o.Node, isNode: isNode}, reading: r}
	err := r.run(in, func(format string) error {
		r.report.Format = format
		switch format {
		case "edges", "parquet":
			return r.readTable(rows, false)
		case "gml", "graphml", "gexf", "pajek":
			return readers[format](r)
		}
		return errNoTable(format)
	})
	r.report.Format = strings.Replace(r.report.Format, "edges", "table", 1)
	r.report.FirstEdge = nil
	return r.report, err
}

// noSink passes over a graph.
type noSink struct{}

func (noSink) Node([]byte) error                 { return nil }
func (noSink) Edge(_, _ []byte, _ float64) error { return nil }
func (noSink) Pairs([]int64) error               { return nil }

// A describingTable reads the names and properties in a table.
type describingTable struct {
	nodeTable
	reading *reading
	table   *table
	width   int
	display int      // the column of names, or −1
	isProse bool     // all that follows the id is the name, spaces and all
	columns []string // the property of each column, or "" if it is none
	current NodeRow
	prose   []byte
}

// knows also takes for the header a row with the column that Options.Display names.
func (d *describingTable) knows(names []string) bool {
	return d.nodeTable.knows(names) || d.reading.Display != noDisplay && namesOption(names, d.reading.Display)
}

func (d *describingTable) begin(t *table) (err error) {
	d.table = t
	if d.reading.Header == DetectHeader {
		d.settleHeader(t)
	}
	if err := d.findNode(t); err != nil {
		return err
	}
	t.ids = []int{d.node}
	t.joinsLists = true
	d.width = t.width()
	if t.header != nil {
		d.width = len(t.header)
	}
	if d.width < 2 {
		return t.refuse("the table has only one column", option.Errorf("if it has more, name what stands between them with %v", option.Separator))
	}
	isRagged := slices.ContainsFunc(t.sample, func(row []string) bool { return len(row) != len(t.sample[0]) })
	if t.separator() == spaces && t.header == nil && d.node == 0 && isRagged && d.reading.Display == "" {
		d.isProse = true
		d.reading.describe("names after the ids")
		return nil
	}
	d.display, err = d.findDisplay(t)
	if err != nil {
		return err
	}
	return d.nameColumns(t)
}

// displayWords name a column of names, the likeliest first. Its own name may also end in one, as page_name does.
var displayWords = strings.Fields("name displayname fullname label title")

// findDisplay chooses the column of names: the one that the options name, or else the one that is called so.
// Without a header it is the only one of text. Names mostly differ, which tells a label from a class.
func (d *describingTable) findDisplay(t *table) (int, error) {
	switch asked := d.reading.Display; asked {
	case noDisplay:
		return -1, nil
	case "":
	default:
		column, err := t.find(option.Display, asked)
		if err == nil && column >= d.width {
			err = option.Errorf("%v names no column; %s", option.Display.Is(asked), t.listColumns())
		}
		return column, err
	}
	others := d.otherColumns(t, d.width)
	if at := slices.IndexFunc(others, func(i int) bool { return plain(t.name(i)) == "name" }); at >= 0 {
		return others[at], nil
	}
	texts := slices.DeleteFunc(others, func(i int) bool {
		c := t.column(i)
		return c.kind != words || 2*c.distinct() <= len(c.values)
	})
	tests := []func(name, word string) bool{
		func(name, word string) bool { return plain(name) == word },
		func(name, word string) bool { return t.header == nil || strings.HasSuffix(plain(name), word) },
	}
	for _, isCalled := range tests {
		for _, word := range displayWords {
			called := slices.DeleteFunc(slices.Clone(texts), func(i int) bool { return !isCalled(t.name(i), word) })
			if len(called) == 1 {
				return called[0], nil
			}
		}
	}
	if len(texts) > 0 {
		d.reading.note("nothing shows which column holds the names; %v would take them from there", option.Display.Is(t.optionValue(texts[0])))
	}
	return -1, nil
}

// nameColumns gives each column of properties a name of its own.
func (d *describingTable) nameColumns(t *table) error {
	name := func(i int) string {
		if t.name(i) == "" || slices.Index(t.header, t.name(i)) < i {
			return "column " + strconv.Itoa(i+1)
		}
		return strings.TrimSuffix(strings.TrimSuffix(t.name(i), ".list.element"), ".list.item") // as Parquet names a list's items
	}
	d.columns = make([]string, d.width)
	for n, i := range slices.DeleteFunc(d.otherColumns(t, d.width), func(i int) bool { return i == d.display }) {
		d.columns[i] = name(i)
		if err := CheckProperty(d.columns[i], n); err != nil {
			return err
		}
	}
	d.reading.describe("ids from %s", name(d.node))
	if d.display >= 0 {
		d.reading.describe("names from %s", name(d.display))
	}
	return nil
}

func (d *describingTable) row(fields [][]byte) error {
	id, err := d.id(fields)
	if err != nil {
		return err
	}
	row := &d.current
	*row = NodeRow{ID: id, Properties: row.Properties[:0]}
	if d.isProse {
		d.prose = d.prose[:0]
		for _, word := range fields[1:] {
			d.prose = append(append(d.prose, word...), ' ')
		}
		row.Name = d.prose[:max(0, len(d.prose)-1)]
		return d.reading.nodeRows(row)
	}
	if err := checkWidth(fields, d.width); err != nil {
		return err
	}
	for i, value := range fields {
		switch {
		case d.table.text == nil && !utf8.Valid(value): // lines have been checked
			d.reading.note("column %d has values that are not UTF-8 text, which are ignored", i+1)
		case i == d.display:
			row.Name = value
		case d.columns[i] != "" && len(value) > 0:
			row.Properties = append(row.Properties, Property{d.columns[i], value})
		}
	}
	return d.reading.nodeRows(row)
}

func (d *describingTable) end() error { return nil }
