// Package bitpack shortens words that are mostly small, for scratch files, messages between ranks and layers.
// Each run of 32 takes as many bits a word as its greatest needs (binary packing; Lemire and Boytsov 2015).
// The packed form is part of the store format.
package bitpack

import (
	"math/bits"
	"slices"

	"github.com/parquet-go/bitpack"

	"github.com/kithdb/kithdb/internal/flat"
)

const (
	run = 32
	// slack zeros end the packed form, since unpacking may read so far beyond the last word.
	slack = 16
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
		width := bits.Len32(union)
		to[at] = byte(width)
		bitpack.Pack(to[at+1:], flat.Cast[int32](some), uint(width))
		at += 1 + (width*len(some)+7)/8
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
	for rest := flat.Cast[int32](words); len(rest) > 0; {
		n := min(len(rest), run)
		width := int(from[0])
		bitpack.Unpack(rest[:n], from[1:], uint(width))
		rest = rest[n:]
		from = from[1+(width*n+7)/8:]
	}
	return from[slack:]
}
