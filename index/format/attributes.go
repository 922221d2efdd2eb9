package format

// This file reads the node attributes that a block model takes as evidence.

import (
	"cmp"
	"strconv"

	"github.com/kithdb/kithdb/internal/work"
)

// ReadAttributes passes the attributes in a file: rows of a node and an attribute that it has, for which column is
// empty, or a table with one row a node and a categorical column each. An empty cell is a missing value.
func ReadAttributes(s *work.Space, in Input, o Options, each func(id []byte, column, value string) error) error {
	return readNodeTable(s, in, o, false, &attributeTable{nodeTable: nodeTable{asked: o.Node}, each: each})
}

// An attributeTable reads the attributes in a table.
type attributeTable struct {
	nodeTable
	each    func(id []byte, column, value string) error
	table   *table
	width   int
	columns []int
	names   []string // of those columns
}

func (a *attributeTable) begin(t *table) error {
	a.settleHeader(t)
	if err := a.findNode(t); err != nil {
		return err
	}
	t.ids = []int{a.node}
	a.table = t
	if t.header != nil {
		a.setWidth(len(t.header))
	} else {
		a.setWidth(max(2, t.width()))
	}
	return nil
}

// setWidth names the columns of attributes.
func (a *attributeTable) setWidth(width int) {
	t := a.table
	a.width = width
	a.columns = a.otherColumns(t, width)
	a.names = a.names[:0]
	arePairs := len(a.columns) == 1 && (t.header == nil || pairWords.has(t.name(a.columns[0])))
	for _, i := range a.columns {
		name := cmp.Or(t.name(i), "column "+strconv.Itoa(i+1))
		if arePairs {
			name = ""
		}
		a.names = append(a.names, name)
	}
}

func (a *attributeTable) row(fields [][]byte) error {
	id, err := a.id(fields)
	if err != nil {
		return err
	}
	if a.table.header == nil && a.width > 2 && len(fields) > a.width {
		a.setWidth(len(fields))
	}
	if err := checkWidth(fields, a.width); err != nil {
		return err
	}
	for n, i := range a.columns {
		if i >= len(fields) || len(fields[i]) == 0 {
			continue
		}
		if err := a.each(id, a.names[n], string(fields[i])); err != nil {
			return err
		}
	}
	return nil
}

func (a *attributeTable) end() error { return nil }
