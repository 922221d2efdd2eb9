package membership

// This file finds a node's row in the stored pages: through the cache for a look-up, and past it for a scan.

import (
	"slices"

	"github.com/kithdb/kithdb/internal/wire"
	"github.com/kithdb/kithdb/storage"
)

// rowsPerPage keeps a page of the longest rows, at 91 bytes each, within the reach of a 16-bit offset.
const rowsPerPage = 256

// A rowPage is a page of rows as stored, with where each begins, as far as that has been needed.
type rowPage struct {
	data   []byte
	starts []uint16
}

func (f *Fit) readRows(p *rowPage, number uint32, buf *[]byte) (err error) {
	p.data, err = f.artefact.Get(storage.Key(familyRows, number), buf)
	p.starts = append(slices.Grow(p.starts[:0], rowsPerPage), 0)
	return err
}

// findStarts finds the starts of so many rows, or of all that the page has.
func (p *rowPage) findStarts(rows int) {
	for at := int(p.starts[len(p.starts)-1]); len(p.starts) < rows && at < len(p.data); {
		at = rowEnd(p.data, at)
		if at < len(p.data) {
			p.starts = append(p.starts, uint16(at))
		}
	}
}

func (f *Fit) rowIn(p *rowPage, node uint32, row *Row, path *Lineage) error {
	if int(node%rowsPerPage) >= len(p.starts) {
		return f.artefact.Damaged(errRecord)
	}
	r := wire.Reader{Data: p.data[p.starts[node%rowsPerPage]:]}
	row.decode(&r)
	if r.Short {
		return f.artefact.Damaged(errRecord)
	}
	return f.Lift(row, path)
}

// Row reads the row of a node.
func (f *Fit) Row(node uint32, row *Row) error {
	if f.written != nil {
		return f.written.row(node, row)
	}
	return f.RowAndPath(node, row, nil)
}

// RowAndPath reads the row of a node and, if that has an entry, its strongest community on each level.
func (f *Fit) RowAndPath(node uint32, row *Row, path *Lineage) error {
	node, patched := f.patch.row(node, row)
	if patched {
		return f.Lift(row, path)
	}
	p, err := storage.Cached(f.artefact, familyRows, node/rowsPerPage, func() (*rowPage, int, error) {
		var buf []byte
		p := new(rowPage)
		err := f.readRows(p, node/rowsPerPage, &buf)
		p.findStarts(rowsPerPage)
		return p, cap(buf) + 2*cap(p.starts), err
	})
	if err != nil {
		return err
	}
	return f.rowIn(p, node, row, path)
}

// HoldsDegrees reports whether Degree is as quick in any order of nodes.
func (f *Fit) HoldsDegrees() bool { return f.written != nil }

// Degree returns the Degree of a node's row.
func (f *Fit) Degree(node uint32) (int, error) {
	if f.written != nil {
		return f.written.degree(node)
	}
	var row Row
	err := f.Row(node, &row)
	return int(row.Degree), err
}

// A RowScanner reads rows without filling the cache, fastest for nodes that come in rising order.
type RowScanner struct {
	fit    *Fit
	page   rowPage
	number uint32 // of the page, if it is loaded
	loaded bool
	buf    []byte
}

// ScanRows returns a scanner for one goroutine.
func (f *Fit) ScanRows() *RowScanner { return &RowScanner{fit: f} }

// Row reads the row of a node.
func (s *RowScanner) Row(node uint32, row *Row) error { return s.RowAndPath(node, row, nil) }

// RowAndPath is like Fit.RowAndPath.
func (s *RowScanner) RowAndPath(node uint32, row *Row, path *Lineage) error {
	node, patched := s.fit.patch.row(node, row)
	if patched {
		return s.fit.Lift(row, path)
	}
	if number := node / rowsPerPage; !s.loaded || s.number != number {
		s.loaded = false
		if err := s.fit.readRows(&s.page, number, &s.buf); err != nil {
			return err
		}
		s.number = number
		s.loaded = true
	}
	s.page.findStarts(int(node%rowsPerPage) + 1)
	return s.fit.rowIn(&s.page, node, row, path)
}
