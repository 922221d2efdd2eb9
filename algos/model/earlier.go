package model

import (
	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/ident"
)

// Earlier is a fit to start from, which may have been made on an older graph.
type Earlier struct {
	Fit      *membership.Fit
	Old, New *index.Graph
}

// K returns the count of community numbers in use, all of which a later fit keeps.
func (e *Earlier) K() int { return e.Fit.Numbers }

// EarlierRows returns a function that gives the earlier row of each node, matched by id, or an empty row for a new
// node or without an earlier fit. Nodes must come in rising order, and a row is valid until the next call.
func (p *Problem) EarlierRows() func(node uint32) (*membership.Row, error) {
	var row membership.Row
	e := p.Earlier
	if e == nil {
		return func(uint32) (*membership.Row, error) { return &row, nil }
	}
	rows, oldIDs, newIDs := e.Fit.ScanRows(), e.Old.ScanIDs(), e.New.ScanIDs()
	old := uint32(0)
	return func(node uint32) (*membership.Row, error) {
		if e.Old.Entry.Dir == e.New.Entry.Dir {
			return &row, rows.Row(node, &row)
		}
		id, err := newIDs.ID(node)
		for ; err == nil && old < e.Old.Nodes; old++ { // both dictionaries are sorted
			var was []byte
			if was, err = oldIDs.ID(old); err != nil {
				break
			} else if order := ident.Compare(was, id); order == 0 {
				return &row, rows.Row(old, &row)
			} else if order > 0 {
				break
			}
		}
		row = membership.Row{}
		return &row, err
	}
}
