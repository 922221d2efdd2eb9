package names

// This file takes from text what a search forgives.

import (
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
	for _, c := range text {
		if c >= utf8.RuneSelf {
			text = withoutAccents(text)
			break
		}
	}
	b = append(b, startMark)
	start := len(b)
	for _, c := range text {
		switch {
		case c >= 'A' && c <= 'Z':
			b = append(b, c-'A'+'a')
		case c > ' ':
			b = append(b, c)
		case len(b) > start && b[len(b)-1] != ' ':
			b = append(b, ' ')
		}
	}
	if b[len(b)-1] == ' ' {
		b = b[:len(b)-1]
	}
	return append(b, endMark)
}

// withoutAccents folds the case, decomposes (NFKD), and drops the marks that combine and the characters that only format.
func withoutAccents(text []byte) []byte {
	plain := make([]byte, 0, len(text))
	for _, c := range string(caseFolder.Bytes(norm.NFKD.Bytes(text))) {
		switch {
		case c < utf8.RuneSelf:
			plain = append(plain, byte(c))
		case unicode.IsSpace(c):
			plain = append(plain, ' ')
		case plainLetters[c] != "":
			plain = append(plain, plainLetters[c]...)
		case !unicode.In(c, unicode.Mn, unicode.Cf):
			plain = utf8.AppendRune(plain, c)
		}
	}
	return plain
}

// Fold returns text as a search compares it.
func Fold(text string) string {
	marked := appendFolded(nil, []byte(text))
	return string(marked[1 : len(marked)-1])
}
