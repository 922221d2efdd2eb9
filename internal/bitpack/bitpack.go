// Package bitpack shortens words that are mostly small, for scratch files, messages between ranks and layers.
// Each run of 32 takes as many bits a word as its greatest needs (binary packing; Lemire and Boytsov 2015).
// The packed form is part of the store format.
package bitpack

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	run = 32
	// slack lets every word be read and written as the eight bytes from its first.
	slack = 8
)

// Append appends the packed form of some words.
func Append(to []byte, words []uint32) []byte {
	at := len(to)
	to = slices.Grow(to, 4*len(words)+len(words)/run+1+slack)
	to = to[:cap(to)]
	for some := range slices.Chunk(words, run) {
		union := uint32(0)
		for _, word := range some {
			union |= word
		}
		width := uint(bits.Len32(union))
		to[at] = byte(width)
		at++
		pending, count := uint64(0), uint(0)
		for _, word := range some {
			pending |= uint64(word) << (count % 64)
			binary.LittleEndian.PutUint64(to[at:], pending)
			count += width
			at += int(count / 8)
			pending >>= count &^ 7 % 64
			count %= 8
		}
		at += int(count+7) / 8
	}
	clear(to[at:][:slack])
	return to[:at+slack]
}

// Holds reports whether Unpack can read so many words from some bytes.
func Holds(from []byte, words int) bool {
	at := 0
	for ; words > 0 && at < len(from) && from[at] <= 32; words -= run {
		at += 1 + (min(words, run)*int(from[at])+7)/8
	}
	return words <= 0 && at+slack <= len(from)
}

// Unpack fills words, which has the length that was packed, and returns the bytes that follow.
func Unpack(words []uint32, from []byte) []byte {
	for some := range slices.Chunk(words, run) {
		width := uint(from[0])
		mask := uint64(1)<<width - 1
		from = from[1:]
		bit := uint(0)
		for i := range some {
			some[i] = uint32(binary.LittleEndian.Uint64(from[bit/8:bit/8+8]) >> (bit % 8) & mask)
			bit += width
		}
		from = from[(bit+7)/8:]
	}
	return from[slack:]
}
