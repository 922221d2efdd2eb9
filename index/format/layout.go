package format

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize/english"

	"github.com/kithdb/kithdb/internal/ident"
)

// titleRows is how far down a header is looked for.
const titleRows = 20

var separators = []byte{'\t', ';', ',', '|', spaces}

// decideLayout sets the separator and the header, and takes title and header out of the sample.
func (t *table) decideLayout(r *reading, known func([]string) bool) error {
	at := -1
	if r.Header != NoHeader {
		at = t.findKnownHeader(known)
	}
	if t.split.sep == 0 {
		t.split.sep = chooseSeparator(t.sample)
	}
	rows := t.rows()
	switch {
	case r.Header == NoHeader || len(rows) == 0:
	case at >= 0:
		if r.Header == DetectHeader && looksLikeData(rows[:at], rows[at:]) {
			return atLine(t.sample[at].number, errors.New("this row looks like a header, but the rows above it look like data; "+
				"give --header to skip them as a title, or --no-header to read every row as data"))
		}
	case r.Header == WithHeader:
		at = 0
	default:
		if t.header = t.commentHeader(known, rows[0]); t.header == nil {
			at = wordsAboveNumbers(rows)
		}
	}
	if at >= 0 {
		title := at + 1
		if len(rows[at]) > 1 {
			t.header, t.repeat, title = rows[at], []byte(t.sample[at].text), at
		}
		if t.sample = t.sample[at+1:]; title > 0 {
			r.describe("%s skipped", english.Plural(title, "title line", ""))
		}
	}
	return nil
}

// findKnownHeader returns the first row with names that the caller knows, or -1. That row also shows the separator.
func (t *table) findKnownHeader(known func([]string) bool) int {
	for i, line := range t.sample[:min(titleRows, len(t.sample))] {
		for _, sep := range separators {
			if t.split.sep != 0 {
				sep = t.split.sep
			}
			names := words(line.text, sep)
			if !known(names) {
				continue
			}
			// A title such as "links from A to B" holds known names too, but not the columns of the rows below.
			below := t.sample[i+1:]
			if t.split.sep == 0 && len(below) > 0 && chooseSeparator(below) != sep && (sep == spaces || sep == '\t') {
				sep = chooseSeparator(below)
				if sep != spaces && sep != '\t' {
					continue
				}
			}
			if sep == spaces && len(below) > 0 && len(names) > 2 && len(names) > len(words(below[len(below)-1].text, sep))+1 {
				continue
			}
			if len(words(line.text, sep)) != len(names) {
				t.sample[i].text = strings.Join(names, string(sep))
			}
			t.split.sep = sep
			return i
		}
	}
	return -1
}

// looksLikeData reports whether the rows above a header have the shape of those from the header on.
func looksLikeData(above, below [][]string) bool {
	width := len(below[len(below)-1])
	if len(above) == 0 || !all(above, func(row []string) bool { return len(row) == width && width > 1 }) {
		return false
	}
	if len(below) > 1 && all(below[1:], startsWithIntegers) {
		return slices.ContainsFunc(above, startsWithIntegers)
	}
	// Among text ids, one of them coming up again tells an edge from a line such as "Exported by,Ann".
	return len(above) > 3 || slices.ContainsFunc(above, func(row []string) bool {
		return slices.ContainsFunc(below[1:], func(b []string) bool { return len(b) > 1 && (b[0] == row[0] || b[1] == row[0]) })
	})
}

// commentHeader returns the last comment above the data if it names the columns of row.
func (t *table) commentHeader(known func([]string) bool, row []string) []string {
	for _, comment := range slices.Backward(t.comments) {
		for _, sep := range separators {
			if names := words(strings.TrimLeft(comment, "#% \t"), sep); len(names) == len(row) && known(names) {
				return names
			}
		}
	}
	return nil
}

// wordsAboveNumbers returns the last of the leading rows of words, if the rows below them hold numbers, or -1.
func wordsAboveNumbers(rows [][]string) int {
	if hasRowNames(rows[0], rows[1:]) && all(rows[0], isName) {
		return 0
	}
	first := slices.IndexFunc(rows, startsWithIntegers)
	if first > 0 && first <= titleRows && all(rows[first:], func(row []string) bool { return len(row) < 2 || startsWithIntegers(row) }) {
		if last := rows[first-1]; len(last) != len(rows[first]) || !slices.ContainsFunc(last[:2], isWhole) {
			// Many rows of the data's width are a graph whose first ids happen to be words.
			if first <= 3 || !all(rows[:first], func(row []string) bool { return len(row) == len(rows[first]) }) {
				return first - 1
			}
		}
	}
	top := rows[0]
	if len(rows) > 1 && len(top) > 2 && top[0] == "" { // a data frame leaves its column of row numbers unnamed
		if all(rows[1:], func(row []string) bool { return len(row) > 0 && isWhole(row[0]) }) {
			return 0
		}
	}
	for column := 2; column < len(top) && len(rows) > 1 && !slices.ContainsFunc(top, isNumber); column++ {
		if all(rows[1:], func(row []string) bool { return len(row) == len(top) && isNumber(row[column]) }) && isName(top[column]) {
			return 0
		}
	}
	return -1
}

func isWhole(field string) bool { return ident.Whole([]byte(field)) }

func startsWithIntegers(row []string) bool {
	return len(row) >= 2 && isWhole(row[0]) && isWhole(row[1])
}

func isNumber(field string) bool {
	return strings.ContainsAny(field, "0123456789") && strings.Trim(field, "0123456789.,+-eE") == ""
}

// isName reports whether field could name a column, and is not how programs write a missing number.
func isName(field string) bool {
	return strings.ContainsFunc(field, unicode.IsLetter) && !slices.Contains([]string{"na", "nan", "null", "none"}, plain(field))
}

// chooseSeparator returns the first separator that gives most rows two fields.
func chooseSeparator(sample []sampledLine) byte {
	bySpace := splitAll(sample, spaces)
	// In "1 2<tab>5", "1 2 0,5" and "a b {'x': 1, 'y': 2}" spaces part the ids, whatever comes after them.
	if len(sample) > 0 && all(bySpace, func(row []string) bool {
		if len(row) < 2 || strings.ContainsAny(row[0]+row[1], ",;|") {
			return false
		}
		return len(row) > 2 && (row[2][:min(1, len(row[2]))] == "{" || startsWithIntegers(row) && isNumber(row[2]))
	}) && !strings.Contains(strings.Fields(strings.ReplaceAll(sample[0].text, "\t", "\x00"))[0], "\x00") {
		return spaces
	}
	for _, sep := range separators[:len(separators)-1] {
		split, spaced := 0, 0
		for i, row := range splitAll(sample, sep) {
			if len(row) >= 2 || row == nil {
				split++
			} else if sep == '\t' && startsWithIntegers(bySpace[i]) {
				spaced++ // some rows have tabs and others spaces
			}
		}
		last := len(sample) > 0 && len(words(sample[len(sample)-1].text, sep)) >= 2
		if spaced == 0 && (2*split > len(sample) || 2*split == len(sample) && last) && len(sample) > 0 {
			return sep
		}
	}
	return spaces
}

// plain returns a column's name in lower case, without spaces and punctuation.
func plain(name string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return unicode.ToLower(c)
		}
		return -1
	}, name)
}
