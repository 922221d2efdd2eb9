package names

// This file stores a run of bytes for each number, in pages. It also has the form of a row's properties.

import (
	"bytes"
	"encoding/binary"
	"iter"

	"github.com/kithdb/kithdb/index/format"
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

// A cellCursor reads what a cellWriter stored.
type cellCursor struct {
	from   *storage.Artefact
	family byte
	first  uint32
	cells  [][]byte
	buf    []byte
}

func (t *Table) cells(family byte) cellCursor { return cellCursor{from: t.artefact, family: family} }

// at returns a cell, which is valid until the next call.
func (c *cellCursor) at(number uint32) ([]byte, error) {
	if number-c.first >= uint32(len(c.cells)) { // a number below the first wraps round
		if err := c.load(number); err != nil {
			c.cells = nil
			return nil, err
		}
	}
	return c.cells[number-c.first], nil
}

func (c *cellCursor) load(number uint32) error {
	wanted := storage.Key(c.family, number)
	key, page, err := c.from.Seek(wanted, &c.buf)
	if err != nil {
		return err
	}
	if c.cells == nil {
		c.cells = make([][]byte, 0, blockRows)
	}
	c.cells = c.cells[:0]
	r := wire.Reader{Data: page}
	for len(r.Data) > 0 && !r.Short {
		c.cells = append(c.cells, takeText(&r))
	}
	if r.Short || len(key) != len(wanted) || key[0] != c.family {
		return c.from.Damaged(errRecord)
	}
	c.first = binary.BigEndian.Uint32(key[1:]) + 1 - uint32(len(c.cells))
	if number < c.first {
		return c.from.Damaged(errRecord)
	}
	return nil
}

func appendText(b, text []byte) []byte {
	return append(binary.AppendUvarint(b, uint64(len(text))), text...)
}

func takeText(r *wire.Reader) []byte { return r.Take(r.Uvarint()) }

// appendField adds a property to a cell: its column, and its value.
func appendField(cell []byte, column int, value []byte) []byte {
	return appendText(binary.AppendUvarint(cell, uint64(column)), value)
}

// fields lists the columns and values in a cell of properties.
func fields(cell []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		r := wire.Reader{Data: cell}
		for len(r.Data) > 0 {
			column := int(uint16(r.Uvarint()))
			value := takeText(&r)
			if r.Short || !yield(column, value) {
				return
			}
		}
	}
}

// items lists the items of a value, which is itself if it is no list.
func items(value []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := value; len(rest) > 0; {
			var item []byte
			item, rest, _ = bytes.Cut(rest, []byte{format.ListSeparator})
			item = bytes.TrimSpace(item)
			if len(item) > 0 && !yield(item) {
				return
			}
		}
	}
}
