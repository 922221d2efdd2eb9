package index

// This file packs the local numbers of rows, as Stream VByte does (Lemire, Kurz and Rupp, 2018): first a byte for each row
// with the lengths of its two ends, and then the ends. An end is its difference from the one above it, in zigzag order.
// Dumps are sorted by source and ids are numbered as they come, so a row takes about half of its eight bytes.

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	lengthBits = 4
	// An end is written and read as four bytes, whatever its length, so that many must follow the last.
	endBytes = 4
)

func zigzag(difference uint32) uint32 { return difference<<1 ^ uint32(int32(difference)>>31) }

func unzigzag(code uint32) uint32 { return code>>1 ^ -(code & 1) }

// appendEnds packs two ends for each row.
func appendEnds(b []byte, ends []uint32) []byte {
	rows := len(ends) / 2
	b = slices.Grow(b, rows+endBytes*(len(ends)+2))
	lengths := b[len(b):][:rows]
	data := b[len(b)+rows : cap(b)]
	var from, to uint32
	at := 0
	for i := range lengths {
		first := zigzag(ends[2*i] - from)
		second := zigzag(ends[2*i+1] - to)
		from, to = ends[2*i], ends[2*i+1]
		n := (bits.Len32(first) + 7) >> 3
		m := (bits.Len32(second) + 7) >> 3
		binary.LittleEndian.PutUint64(data[at:], uint64(first)|uint64(second)<<(8*n&63))
		lengths[i] = byte(n | m<<lengthBits)
		at += n + m
	}
	return b[:len(b)+rows+at+endBytes]
}

// unpackEnds undoes appendEnds, and adds an offset to every end.
func unpackEnds(ends []uint32, packed []byte, offset uint32) {
	lengths := packed[:len(ends)/2]
	data := packed[len(lengths):]
	from, to := offset, offset
	at := 0
	for i, both := range lengths {
		n := int(both % (1 << lengthBits))
		m := int(both >> lengthBits)
		from += unzigzag(binary.LittleEndian.Uint32(data[at:]) & uint32(uint64(1)<<(8*n&63)-1))
		to += unzigzag(binary.LittleEndian.Uint32(data[at+n:]) & uint32(uint64(1)<<(8*m&63)-1))
		ends[2*i], ends[2*i+1] = from, to
		at += n + m
	}
}
