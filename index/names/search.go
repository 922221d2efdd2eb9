package names

// This file finds the rows whose id or name holds a text.

import (
	"bytes"
	"context"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/kithdb/kithdb/index"
)

// A Place says where a text must hold a folded one. Each but the last is a closer match than those after it.
type Place int

// The places.
const (
	Whole Place = iota
	Start
	WordStart
	Anywhere
	End
)

// A Pattern is a folded text at a place. It belongs to one goroutine.
type Pattern struct{ text, folded []byte }

// NewPattern returns the pattern of a text that Fold has returned, or of a piece of one. Only a Whole may be empty.
func NewPattern(folded string, at Place) *Pattern {
	before := map[Place]string{Whole: string(startMark), Start: string(startMark), WordStart: " "}[at]
	after := map[Place]string{Whole: string(endMark), End: string(endMark)}[at]
	return &Pattern{text: []byte(before + folded + after)}
}

// Matches reports whether text holds the pattern, once it is folded.
func (p *Pattern) Matches(text []byte) bool {
	p.folded = appendFolded(p.folded[:0], text)
	return bytes.Contains(p.folded, p.text)
}

// Search passes the id and name of the rows whose name matches, or with byID whose id does, in order and for as long
// as each returns true. They are valid for one call. An id that is an integer is not found as a Whole.
func (t *Table) Search(ctx context.Context, p *Pattern, byID bool, each func(id, name []byte) bool) error {
	if t == nil {
		return nil
	}
	inNames, err := t.blocksWith(p.text, 0)
	inIDs := roaring.New()
	if err == nil && byID {
		inIDs, err = t.blocksWith(p.text, ofID)
	}
	if err != nil {
		return err
	}
	s := blockSearch{pattern: p, ids: t.ids.ScanIDs(), names: t.cells(familyNames)}
	for block := range roaring.Values(roaring.Or(inNames, inIDs)) {
		s.byName = inNames.Contains(block)
		s.byID = inIDs.Contains(block)
		for i := range min(blockRows, t.Rows-block*blockRows) {
			id, name, err := s.match(block*blockRows + i)
			if err != nil || id != nil && !each(id, name) {
				return err
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// A blockSearch reads of a block only the texts that may match.
type blockSearch struct {
	pattern      *Pattern
	ids          *index.IDScanner
	names        cellCursor
	byName, byID bool
}

// match returns the id and name of a row, or nil if it does not match.
func (s *blockSearch) match(row uint32) (id, name []byte, err error) {
	matches := false
	if s.byName {
		name, err = s.names.at(row)
		matches = len(name) > 0 && s.pattern.Matches(name)
	}
	if err != nil || !matches && !s.byID {
		return nil, nil, err
	}
	id, err = s.ids.ID(row)
	if err != nil || !matches && !s.pattern.Matches(id) {
		return nil, nil, err
	}
	name, err = s.names.at(row)
	return id, name, err
}
