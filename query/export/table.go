package export

// This file has the table that CSV and Parquet share: a row for each share of a node.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kithdb/kithdb/internal/option"
)

// A kind is the type of a column.
type kind int

const (
	text kind = iota
	integer
	fraction // a float32
	boolean
)

// A column of a table. Only one that is optional has empty cells.
type column struct {
	name     string
	kind     kind
	optional bool
}

// A cell holds a value of its column's kind, where a boolean is a number.
type cell struct {
	filled bool
	text   string
	number float64
}

func textCell(s string) cell { return cell{filled: s != "", text: s} }

func numberCell(v float64) cell { return cell{filled: true, number: v} }

// A table passes its rows, each valid for one call.
type table struct {
	columns []column
	rows    func(each func([]cell) error) error
}

var usualColumns = []column{{"id", text, false}, {"community", integer, true}, {"weight", fraction, true}}

// The further columns that are no property.
const (
	memberColumn = "member"
	nameColumn   = "name"
	pathColumn   = "path"
)

// checkColumns refuses a further column that the store does not have, or that is asked for twice.
func (s *Source) checkColumns() error {
	known := append([]string{memberColumn, nameColumn, pathColumn}, s.Answers.Graph().Properties()...)
	for i, name := range s.Columns {
		switch {
		case !slices.Contains(known, name):
			return option.Refusef("%v: there is no column %q; choose from %s", option.Columns, name, listColumns(known))
		case slices.Contains(s.Columns[:i], name):
			return option.Refusef("%v: %q is there twice", option.Columns, name)
		}
	}
	return nil
}

// listColumns quotes the first names of a list that may have a thousand.
func listColumns(names []string) string {
	const most = 20
	var listed []string
	for _, name := range names[:min(len(names), most)] {
		listed = append(listed, strconv.Quote(name))
	}
	if len(names) > most {
		listed = append(listed, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(listed, ", ")
}

// freeName returns the name of a property, behind a prefix if the format uses the name itself.
func (s *Source) freeName(property string, used ...string) string {
	name := property
	for slices.Contains(used, name) || name != property && slices.Contains(s.Names.Columns(), name) {
		name = "property_" + name
	}
	return name
}

// table has one row for each membership, and one with empty cells for a node without any.
func (s *Source) table() table {
	if s.Summary {
		return s.summaryTable()
	}
	columns := slices.Clone(usualColumns)
	member := slices.Index(s.Columns, memberColumn)
	for i, name := range s.Columns {
		c := column{s.freeName(name, "id", "community", "weight"), text, true}
		if i == member {
			c.kind = boolean
		}
		columns = append(columns, c)
	}
	return table{columns, func(each func([]cell) error) error {
		cells := make([]cell, len(columns))
		further := cells[len(usualColumns):]
		return s.scan(len(further) > 0, func(n *node) error {
			clear(cells)
			cells[0] = textCell(n.ID)
			for i, name := range s.Columns {
				further[i] = textCell(n.text(name))
			}
			if n.row.Len == 0 {
				return each(cells)
			}
			for slot, e := range s.shares(n) {
				cells[1] = numberCell(float64(e.Community))
				cells[2] = numberCell(float64(e.Weight))
				if member >= 0 {
					further[member] = numberCell(float64(n.row.Cover >> slot & 1))
				}
				if err := each(cells); err != nil {
					return err
				}
			}
			return nil
		})
	}}
}

// text returns what a node has in a further column, if that is the same for all its shares.
func (n *node) text(column string) string {
	switch column {
	case memberColumn:
		return ""
	case nameColumn:
		return n.Name
	case pathColumn:
		steps := make([]string, n.levels*min(1, n.row.Len))
		for level := range steps {
			steps[level] = strconv.Itoa(int(n.path[level]))
		}
		return strings.Join(steps, "/")
	}
	return n.Properties[column]
}
