package model

// This file has the reading of an earlier fit, for a warm start.

import (
	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/ident"
)

// Earlier is a fit to start from, which may have been made on an older graph.
type Earlier struct {
	Fit      *membership.Fit // on level 0
	Old, New *index.Graph
}

// K returns the count of community numbers in use, all of which a later fit keeps.
func (e *Earlier) K() int { return e.Fit.Numbers }

// Weak reports whether the earlier fit found no more structure than a random graph has.
func (e *Earlier) Weak() bool { return e.Fit.Weak }

// EarlierRows returns a function that gives the earlier row of each node, matched by id, or an empty row for a new
// node or without an earlier fit. Nodes must come in rising order, and a row is valid until the next call.
func (p *Problem) EarlierRows() func(node uint32) (*membership.Row, error) {
	var row membership.Row
	e := p.Earlier
	if e == nil {
		return func(uint32) (*membership.Row, error) { return &row, nil }
	}
	rows := e.Fit.ScanRows()
	if e.Old.Entry.Dir == e.New.Entry.Dir {
		return func(node uint32) (*membership.Row, error) { return &row, rows.Row(node, &row) }
	}
	oldNumber := e.matcher()
	return func(node uint32) (*membership.Row, error) {
		old, found, err := oldNumber(node)
		if !found {
			row = membership.Row{}
			return &row, err
		}
		return &row, rows.Row(old, &row)
	}
}

// matcher returns a function that finds the nodes of the new graph, in rising order, in the old one. It is a merge join,
// since both dictionaries are sorted.
func (e *Earlier) matcher() func(node uint32) (old uint32, found bool, err error) {
	oldIDs, newIDs := e.Old.ScanIDs(), e.New.ScanIDs()
	old := uint32(0)
	return func(node uint32) (uint32, bool, error) {
		id, err := newIDs.ID(node)
		if err != nil {
			return 0, false, err
		}
		for ; old < e.Old.Nodes; old++ {
			was, err := oldIDs.ID(old)
			if err != nil {
				return 0, false, err
			}
			if order := ident.Compare(was, id); order >= 0 {
				return old, order == 0, nil
			}
		}
		return 0, false, nil
	}
}
