package names

// This file finds the rows whose id or name holds a text.

import (
	"bytes"
	"context"

	"github.com/RoaringBitmap/roaring/v2"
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
	blocks, err := t.blocksWith(p.text)
	if err != nil {
		return err
	}
	ids := t.ids.ScanIDs()
	names := t.cells(familyNames)
	for block := range roaring.Values(blocks) {
		if err := ctx.Err(); err != nil {
			return err
		}
		for i := range min(blockRows, t.Rows-block*blockRows) {
			row := block*blockRows + i
			name, err := names.at(row)
			if err != nil {
				return err
			}
			named := p.Matches(name)
			if !named && !byID {
				continue
			}
			id, err := ids.ID(row)
			if err != nil {
				return err
			}
			if (named || p.Matches(id)) && !each(id, name) {
				return nil
			}
		}
	}
	return nil
}
