// Package ident holds the rules by which the text of a node id is, or is not, a number.
package ident

import (
	"bytes"
	"cmp"
	"math"
	"strconv"
)

// MaxLen is the most bytes in an id. It leaves room for a URL or a path, and keeps a page of ids within a MiB.
const MaxLen = 4096

const (
	int64Digits  = 19
	mostExponent = 400 // beyond any float64, so no program wrote the id as a number
	// A spreadsheet shows a number in scientific form from this length on, and saves what it shows.
	spreadsheetDigits = 12
	printfDigits      = 6       // that %g keeps by default
	exactInFloat64    = 1 << 53 // up to which a float64 holds every whole number
)

// Integer returns the value of id if id is how that int64 is printed: no sign but a minus, and no leading zero.
func Integer(id []byte) (int64, bool) {
	digits := id
	if len(id) > 1 && id[0] == '-' {
		digits = id[1:]
	}
	if len(digits) == 0 || len(digits) > int64Digits || digits[0] == '0' && len(id) > 1 {
		return 0, false
	}
	var v uint64
	for _, c := range digits {
		c -= '0' // a byte below '0' wraps round, so one test covers both sides
		if c > 9 {
			return 0, false
		}
		v = v*10 + uint64(c)
	}
	if len(digits) < len(id) {
		return -int64(v), v <= 1<<63
	}
	return int64(v), v <= math.MaxInt64
}

// A Spelling says how an id that is not an Integer relates to the whole numbers.
type Spelling int

const (
	// Text is no whole number.
	Text Spelling = iota
	// Digits is a whole number that keeps its spelling: 007, or one beyond 64 bits.
	Digits
	// Float is an Integer written as a floating-point number: 3.0 or 1e+05.
	Float
	// Rounded is a whole number whose last digits were lost when it was written: 1.23457E+17.
	Rounded
)

// Classify returns the spelling of an id that is not an Integer and, for a Float, its value.
func Classify(id []byte) (Spelling, int64) {
	unsigned, negative := bytes.CutPrefix(id, []byte("-"))
	whole, rest := leadingDigits(unsigned)
	switch {
	case len(whole) == 0:
		return Text, 0
	case len(rest) == 0:
		return Digits, 0
	case whole[0] == '0' && len(whole) > 1:
		return Text, 0
	}
	var fraction []byte
	if rest[0] == '.' || rest[0] == ',' && bytes.Contains(rest, []byte("E+")) {
		fraction, rest = leadingDigits(rest[1:])
		if len(fraction) == 0 {
			return Text, 0
		}
	}
	exponent := 0
	if len(rest) > 0 {
		// Programs write the sign of an exponent. Without one, 12e34 is far more likely a hexadecimal name.
		e, err := strconv.Atoi(string(rest[1:]))
		if rest[0] != 'e' && rest[0] != 'E' || err != nil || rest[1] != '+' || e > mostExponent {
			return Text, 0
		}
		exponent = e
	}
	digits := append(bytes.Clone(whole), fraction...)
	length := len(whole) + exponent
	if len(digits) < length {
		bySpreadsheet := length >= spreadsheetDigits && (len(fraction) > 0 || rest[0] == 'E')
		byPrintf := length < spreadsheetDigits && len(digits) == printfDigits
		if bySpreadsheet || byPrintf {
			return Rounded, 0
		}
		digits = append(digits, bytes.Repeat([]byte("0"), length-len(digits))...)
	}
	if len(bytes.Trim(digits[length:], "0")) > 0 {
		return Text, 0
	}
	v, err := strconv.ParseInt(string(digits[:length]), 10, 64)
	if err != nil || v > exactInFloat64 {
		return Rounded, 0
	}
	if negative {
		v = -v
	}
	return Float, v
}

func leadingDigits(s []byte) (digits, rest []byte) {
	n := 0
	for n < len(s) && s[n]-'0' <= 9 {
		n++
	}
	return s[:n], s[n:]
}

// Whole reports whether id is a whole number in any spelling.
func Whole(id []byte) bool {
	if _, ok := Integer(id); ok {
		return true
	}
	spelling, _ := Classify(id)
	return spelling != Text
}

// Respell returns a Float as the Integer that it stands for, and any other id as it is.
func Respell(id []byte) []byte {
	if spelling, v := Classify(id); spelling == Float {
		return strconv.AppendInt(nil, v, 10)
	}
	return id
}

// Compare orders ids as node numbers do: integers by value, and after them text by its bytes.
func Compare(a, b []byte) int {
	x, aIsInteger := Integer(a)
	y, bIsInteger := Integer(b)
	switch {
	case aIsInteger && bIsInteger:
		return cmp.Compare(x, y)
	case aIsInteger:
		return -1
	case bIsInteger:
		return 1
	}
	return bytes.Compare(a, b)
}
