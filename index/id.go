package index

// This file says what an id may be, and has the form in which ids are ordered.

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"unicode/utf8"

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

func checkID(id []byte) error {
	switch {
	case len(id) == 0:
		return errors.New("a node id is empty")
	case len(id) > ident.MaxLen:
		return fmt.Errorf("the id that starts %.30q has %d bytes, and the limit is %d", id, len(id), ident.MaxLen)
	case !isPlainASCII(id) && (bytes.IndexByte(id, 0) >= 0 || !utf8.Valid(id)):
		return fmt.Errorf("the id %.60q is not UTF-8 text", id)
	}
	return nil
}

// isPlainASCII reports whether every byte lies between 1 and 127. It looks at eight at a time: the high bit of a byte
// or of that byte less 1 shows any other.
func isPlainASCII(id []byte) bool {
	const each = 0x0101010101010101
	var seen uint64
	if len(id) < 8 {
		for _, c := range id {
			seen |= uint64(c | (c - 1))
		}
		return seen < 0x80
	}
	for at := 0; at < len(id); at += 8 {
		word := binary.LittleEndian.Uint64(id[min(at, len(id)-8):])
		seen |= word | (word - each)
	}
	return seen&(0x80*each) == 0
}
