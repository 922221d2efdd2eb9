package names

// This file stores a run of bytes for each number, in pages.

import (
	"encoding/binary"

	"github.com/kithdb/kithdb/internal/wire"
	"github.com/kithdb/kithdb/storage"
)

const (
	// blockRows rows make a block, which is what a search reads at a time. No page reaches beyond its block.
	blockRows = 32
	pageBytes = 16 << 10 // ends a page of long cells sooner
)

// A cellWriter stores the cells of one family. A page holds each cell behind its length, and is keyed by its last.
type cellWriter struct {
	family byte
	store  func(key, payload []byte) error
	cells  uint32
	page   []byte
}

func (w *cellWriter) add(cell []byte) error {
	w.page = appendText(w.page, cell)
	w.cells++
	if w.cells%blockRows == 0 || len(w.page) >= pageBytes {
		return w.flush()
	}
	return nil
}

func (w *cellWriter) flush() error {
	if len(w.page) == 0 {
		return nil
	}
	page := w.page
	w.page = w.page[:0]
	return w.store(storage.Key(w.family, w.cells-1), page)
}

// A cellPage is a page with the places of its cells.
type cellPage struct {
	page, buf    []byte
	first, cells uint32
	starts       [blockRows]uint16 // each is below pageBytes
}

func (p *cellPage) has(number uint32) bool { return number-p.first < p.cells } // one below the first wraps round

func (p *cellPage) at(number uint32) []byte {
	return takeText(&wire.Reader{Data: p.page[p.starts[number-p.first]:]})
}

// A cellCursor reads what a cellWriter stored.
type cellCursor struct {
	from   *storage.Artefact
	family byte
	cached bool
	shared *cellPage // from the cache, or nil
	own    cellPage
}

// cells returns a cursor for a scan.
func (t *Table) cells(family byte) cellCursor { return cellCursor{from: t.artefact, family: family} }

// cachedCells returns a cursor for look-ups. The cache keeps the first page of a block, which is mostly all of it.
func (t *Table) cachedCells(family byte) cellCursor {
	return cellCursor{from: t.artefact, family: family, cached: true}
}

// at returns a cell, which is valid until the next call and must not be changed.
func (c *cellCursor) at(number uint32) (cell []byte, err error) {
	if c.cached && (c.shared == nil || !c.shared.has(number)) {
		c.shared, err = storage.Cached(c.from, c.family, number/blockRows, func() (*cellPage, int, error) {
			p := new(cellPage)
			err := c.load(p, number/blockRows*blockRows)
			return p, cap(p.buf), err
		})
		if err != nil {
			c.shared = nil
			return nil, err
		}
	}
	if c.shared != nil && c.shared.has(number) {
		return c.shared.at(number), nil
	}
	if !c.own.has(number) {
		if err := c.load(&c.own, number); err != nil {
			c.own.cells = 0
			return nil, err
		}
	}
	return c.own.at(number), nil
}

// load fills p with the page that has a cell.
func (c *cellCursor) load(p *cellPage, number uint32) error {
	wanted := storage.Key(c.family, number)
	key, page, err := c.from.Seek(wanted, &p.buf)
	if err != nil {
		return err
	}
	p.page = page
	r := wire.Reader{Data: page}
	for p.cells = 0; len(r.Data) > 0 && p.cells < blockRows && len(page)-len(r.Data) < pageBytes; p.cells++ {
		p.starts[p.cells] = uint16(len(page) - len(r.Data))
		takeText(&r)
	}
	if r.Short || len(r.Data) > 0 || len(key) != len(wanted) || key[0] != c.family {
		return c.from.Damaged(errRecord)
	}
	p.first = binary.BigEndian.Uint32(key[1:]) + 1 - p.cells
	if !p.has(number) {
		return c.from.Damaged(errRecord)
	}
	return nil
}
