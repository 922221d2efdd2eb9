package index

// This file has an id in the form in which ids are ordered.

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"strconv"

	"github.com/kithdb/kithdb/internal/ident"
	"github.com/kithdb/kithdb/internal/wire"
)

// A nodeID is an integer or, if text is not nil, that text.
type nodeID struct {
	integer int64
	text    []byte
}

// parseID shares the memory of id.
func parseID(id []byte) nodeID {
	if integer, ok := ident.Integer(id); ok {
		return nodeID{integer: integer}
	}
	if id == nil {
		id = []byte{}
	}
	return nodeID{text: id}
}

// compare puts integers by value before text by its bytes.
func (a nodeID) compare(b nodeID) int {
	switch {
	case a.text == nil && b.text == nil:
		return cmp.Compare(a.integer, b.integer)
	case a.text == nil:
		return -1
	case b.text == nil:
		return 1
	}
	return bytes.Compare(a.text, b.text)
}

// appendTo appends the id as users write it.
func (a nodeID) appendTo(b []byte) []byte {
	if a.text == nil {
		return strconv.AppendInt(b, a.integer, 10)
	}
	return append(b, a.text...)
}

// encode appends the length of the text and the text, or else 0 and the integer. The text must not be empty.
func (a nodeID) encode(b []byte) []byte {
	b = binary.AppendUvarint(b, uint64(len(a.text)))
	if a.text == nil {
		return binary.AppendVarint(b, a.integer)
	}
	return append(b, a.text...)
}

// decodeID shares the memory of r.
func decodeID(r *wire.Reader) nodeID {
	if length := r.Uvarint(); length > 0 {
		return nodeID{text: r.Take(length)}
	}
	return nodeID{integer: r.Varint()}
}
