package format

// This file is the fast path for lines of two plain integers.

import (
	"encoding/binary"
	"math/bits"
)

// integerPairs takes the lines ahead for as long as they are two integers, plain or in quotes, with one separator
// between them, which nearly all lines of a large dump are, and appends the integers.
func (l *lineReader) integerPairs(ids []int64, sep byte) []int64 {
	const (
		most   = 4096 // 32 KiB of ids stay in the first cache
		margin = 48   // two quoted integers of 16 digits and a line end can be read without a look at the length
	)
	rest := l.rest
	if l.afterCR && len(rest) > 0 && rest[0] == '\n' {
		rest = rest[1:]
	}
	for len(ids) < most && len(rest) >= margin {
		from, n := leadingInteger((*[integerRoom]byte)(rest))
		if n == 0 || rest[n] != sep && (sep != spaces || rest[n] != '\t') {
			break
		}
		to, m := leadingInteger((*[integerRoom]byte)(rest[n+1:]))
		n += 1 + m
		if rest[n] == '\r' {
			n++
		}
		if m == 0 || rest[n] != '\n' {
			break
		}
		ids = append(ids, from, to)
		rest = rest[n+1:]
	}
	if len(ids) > 0 {
		l.rest = rest
		l.afterCR = false
		l.number += int64(len(ids) / 2)
	}
	return ids
}

// integerRoom holds 16 digits between two quotes.
const integerRoom = 1 + 16 + 1

var powersOfTen = [...]int64{1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// leadingInteger reads up to 16 digits without a leading zero, eight at a time, and any quotes around them. It returns how
// many bytes that was.
func leadingInteger(text *[integerRoom]byte) (value int64, length int) {
	digits := text[:integerRoom-1]
	quoted := text[0] == '"'
	if quoted {
		digits = text[1:]
	}
	value, length = eightDigits(digits)
	if length == 8 {
		low, more := eightDigits(digits[8:])
		value = value*powersOfTen[more] + low
		length += more
	}
	switch {
	case digits[0] == '0' && length > 1:
	case !quoted:
		return value, length
	case length > 0 && digits[length] == '"':
		return value, length + len(`""`)
	}
	return 0, 0
}

// eightDigits reads the digits among the first eight bytes. It treats one word as a vector of bytes (SWAR), which
// saves a branch a digit: a byte is a digit if its value and that plus 6 both fit in four bits, and three
// multiplications join the digits into pairs, fours and the whole.
func eightDigits(text []byte) (value int64, digits int) {
	const each = 0x0101010101010101
	word := binary.LittleEndian.Uint64(text) ^ '0'*each
	digits = bits.TrailingZeros64((word|(word+6*each))&(0xf0*each)) / 8
	word <<= 64 - 8*digits
	word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
	word = (word*100 + word>>16) & 0x0000ffff0000ffff
	return int64((word*10000 + word>>32) & 0xffffffff), digits
}
