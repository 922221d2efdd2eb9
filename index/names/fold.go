package names

// This file takes from text what a search forgives.

import (
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// A folded text stands between these two marks, so that a pattern can hold on to either end.
// Folding turns control characters into spaces, so the text has neither.
const (
	startMark = '\x02'
	endMark   = '\x03'
)

// plainLetters has what people type for the letters and signs that Unicode does not decompose.
var plainLetters = map[rune]string{
	'ø': "o", 'ł': "l", 'đ': "d", 'ð': "d", 'ħ': "h", 'ı': "i", 'ŧ': "t", 'þ': "th", 'æ': "ae", 'œ': "oe",
	'‘': "'", '’': "'", 'ʼ': "'", '“': `"`, '”': `"`, '‐': "-", '–': "-", '—': "-",
}

// caseFolder keeps no state, so goroutines may share it.
var caseFolder = cases.Fold()

// appendFolded appends text between the marks, without case or accents, and with one space between its words.
func appendFolded(b, text []byte) []byte {
	b = append(b, startMark)
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c >= utf8.RuneSelf:
			letter, size := utf8.DecodeRune(text[i:])
			for _, c := range []byte(plainForm(letter)) {
				b = appendByte(b, c)
			}
			i += size - 1
		case c >= 'A' && c <= 'Z':
			b = append(b, c-'A'+'a')
		default:
			b = appendByte(b, c)
		}
	}
	if b[len(b)-1] == ' ' {
		b = b[:len(b)-1]
	}
	return append(b, endMark)
}

// appendByte appends c, but a space or a control character only as the one space after a word.
func appendByte(b []byte, c byte) []byte {
	switch {
	case c > ' ':
		return append(b, c)
	case b[len(b)-1] > ' ':
		return append(b, ' ')
	}
	return b
}

// plainForms remembers plainForm for the characters of the Basic Multilingual Plane.
var plainForms [1 << 16]atomic.Pointer[string]

// plainForm decomposes a character (NFKD), folds its case, and drops the marks that combine and what only formats.
func plainForm(letter rune) string {
	remembered := int(letter) < len(plainForms)
	if remembered && plainForms[letter].Load() != nil {
		return *plainForms[letter].Load()
	}
	var plain string
	for _, c := range caseFolder.String(norm.NFKD.String(string(letter))) {
		switch {
		case unicode.IsSpace(c):
			plain += " "
		case plainLetters[c] != "":
			plain += plainLetters[c]
		case !unicode.In(c, unicode.Mn, unicode.Cf):
			plain += string(c)
		}
	}
	if remembered {
		plainForms[letter].Store(&plain)
	}
	return plain
}

// Fold returns text as a search compares it.
func Fold(text string) string {
	marked := appendFolded(nil, []byte(text))
	return string(marked[1 : len(marked)-1])
}
