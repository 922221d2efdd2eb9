package names

// This file has the stored form of a row's texts and properties.

import (
	"bytes"
	"encoding/binary"
	"iter"

	"github.com/kithdb/kithdb/index/format"
	"github.com/kithdb/kithdb/internal/wire"
)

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
