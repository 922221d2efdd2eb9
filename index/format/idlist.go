package format

// This file reads a list of node ids.

import (
	"cmp"
	"errors"
	"strings"

	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/internal/work"
)

// ReadIDs passes the ids in a file: one a line, or those in the column of a table that o.Node names.
func ReadIDs(s *work.Space, in Input, o Options, each func(id []byte) error) error {
	list := &idList{nodeTable: nodeTable{asked: o.Node}, each: each}
	if o.Node == "" {
		o.Separator = cmp.Or(o.Separator, "tab") // an id may hold spaces and commas
		if o.Header == DetectHeader {
			o.Header = NoHeader // a text id above numbers is still an id
			list.mayHaveHeader = true
		}
	}
	if err := readNodeTable(s, in, o, false, list); !errors.Is(err, errNoRows) {
		return err
	}
	return nil
}

type idList struct {
	nodeTable
	mayHaveHeader bool // of one word such as id
	each          func(id []byte) error
}

func (l *idList) begin(t *table) error {
	if l.mayHaveHeader && t.text != nil && len(t.sample) > 0 {
		first := t.sample[0]
		if l.knows(strings.Split(first[0], ",")) {
			return l.refuseColumns()
		}
		if len(first) == 1 && idWords.has(first[0]) {
			t.takeHeader()
		}
	}
	var err error
	if l.asked != "" {
		err = l.findNode(t)
	}
	t.ids = []int{l.node}
	return err
}

func (l *idList) refuseColumns() error {
	return option.Errorf("this is a table, and not one id a line; name its column of ids with %v", option.Node)
}

func (l *idList) row(fields [][]byte) error {
	if l.asked == "" && len(fields) > 1 {
		return l.refuseColumns()
	}
	id, err := l.id(fields)
	if err != nil {
		return err
	}
	return l.each(id)
}

func (l *idList) end() error { return nil }
