package format

// This file decides whether delimited text has a header, and in which row.

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/kithdb/kithdb/internal/option"
)

// titleRows is how far down a header is looked for. The titles of reports and spreadsheets are shorter.
const titleRows = 20

// findHeader takes the header of delimited text, and any title above it, out of the sample. The evidence, strongest
// first: names that the reader knows, in a row or in a comment; words above values of another kind; and the numbers
// that a data frame gives its columns. Words above words are left to the reader.
func (r *reading) findHeader(t *table) error {
	if r.Header == NoHeader || len(t.sample) == 0 {
		return nil
	}
	at := t.knownRow()
	if at >= 0 && r.Header == DetectHeader && looksLikeData(t.sample[:at], t.sample[at:]) {
		return atLine(t.text.sampled[at].number, option.Errorf("this row looks like a header, but the rows above it look like data; "+
			"give %v to skip them as a title, or %v to read every row as data", option.WithHeader, option.NoHeader))
	}
	if at < 0 {
		at = t.rowAboveValues()
	}
	if at < 0 {
		at = t.namesBelowTitle()
	}
	isAsked := r.Header == WithHeader && all(t.sample[0], isName) && !recurs(t.sample[0], t.sample[1:])
	if at < 0 && !isAsked {
		t.header = t.headerInComment()
	}
	if at < 0 && t.header == nil && (r.Header == WithHeader || t.startsWithFrameHeader()) {
		at = 0
	}
	if at < 0 {
		t.firstMayBeHeader = t.header == nil && len(t.sample) > 1 && all(t.sample[0], isName)
		return nil
	}
	// A title with no header below it does not have the columns of the data.
	names := len(t.sample[at])
	width := widest(t.sample[at+1:])
	isTitle := names == 1 && width > 1 || t.separator() == spaces && names > width && !t.reader.knows(t.sample[at])
	if isTitle {
		at++
	}
	for range at {
		t.dropFirst()
	}
	if at > 0 {
		r.describe("%s skipped", english.Plural(at, "title line", ""))
	}
	if !isTitle {
		t.takeHeader()
		t.nameRowNames()
	}
	return nil
}

// knownRow returns the first row with names that the reader knows, or −1.
func (t *table) knownRow() int {
	for i, row := range t.sample[:min(titleRows, len(t.sample))] {
		below := t.sample[i+1:]
		width := widest(below)
		if len(row) == 1 { // it may have been typed above the data, with another separator
			row = t.knownNames(t.text.sampled[i].text, width)
		}
		// A title such as "links from A to B" holds known names too, but not the columns of the rows below.
		isProse := t.separator() == spaces && len(below) > 0 && len(row) > width+1
		if t.reader.knows(row) && !isProse && !t.isEdgeOfNumberedNodes(row) {
			t.sample[i] = row
			return i
		}
	}
	return -1
}

// isEdgeOfNumberedNodes reports whether a row such as node1, node2 stands among others such as node2, node3.
func (t *table) isEdgeOfNumberedNodes(row []string) bool {
	isMarked := func(p namedPair) bool { return !p.sure && p.namesEnds() }
	namesNumbers := isName(cell(row, 2)) && isNumber(cell(t.sample[len(t.sample)-1], 2))
	if namesNumbers || !slices.ContainsFunc(namedPairs(row[:min(2, len(row))]), isMarked) {
		return false
	}
	return recurs(row[:2], t.sample) || hasLookalike(row[0], t.sample)
}

// knownNames splits line into so many names that the reader knows, with any separator, or returns nil.
func (t *table) knownNames(line string, width int) []string {
	for _, sep := range []byte(separators + string(spaces)) {
		if names := splitText(line, sep); len(names) == width && t.reader.knows(names) {
			return names
		}
	}
	return nil
}

// looksLikeData reports whether the rows above a header have the shape of those from the header on.
func looksLikeData(above, below [][]string) bool {
	const mostLabelledLines = 3 // such as "Exported by,Ann"
	width := len(below[len(below)-1])
	if len(above) == 0 || !all(above, func(row []string) bool { return len(row) == width && width > 1 }) {
		return false
	}
	if len(below) > 1 && all(below[1:], startsWithWholes) {
		return slices.ContainsFunc(above, startsWithWholes)
	}
	return len(above) > mostLabelledLines || slices.ContainsFunc(above, func(row []string) bool { return recurs(row[:1], below[1:]) })
}

// recurs reports whether one of the values stands in the first two columns of a row, other than a copy of themselves.
func recurs(values []string, rows [][]string) bool {
	return slices.ContainsFunc(rows, func(row []string) bool {
		isCopy := slices.Equal(row[:min(len(row), len(values))], values) && len(values) > 1
		return !isCopy && slices.ContainsFunc(row[:min(2, len(row))], func(v string) bool { return v != "" && slices.Contains(values, v) })
	})
}

// rowAboveValues returns the row of words below which some column holds only numbers, dates or truth values, or −1.
func (t *table) rowAboveValues() int {
	const searched = 32 // columns; a wider table shows its kinds among them
	for i := range min(widest(t.sample), searched) {
		at := lastWords(t.sample, i)
		if at < 0 || at >= titleRows || at == len(t.sample)-1 {
			continue
		}
		row := t.sample[at]
		below := t.sample[at+1:]
		k := newColumn(below, i).kind
		if k == empty || k == words {
			continue
		}
		isData := func(above []string) bool {
			return len(above) > 1 && all(above, isNumber) || i > 1 && kindOf(cell(above, i)) == k
		}
		text := slices.DeleteFunc(slices.Clone(row), isNumber)
		if recurs(text, below) || looksLikeData(t.sample[:at], t.sample[at:]) || slices.ContainsFunc(t.sample[:at], isData) {
			continue
		}
		isHeader := !slices.ContainsFunc(row, isNumber) && !slices.ContainsFunc(row[:min(2, len(row))], isMissing)
		isTitle := len(row) != len(below[0]) && all(below, startsWithWholes) && !startsWithWholes(row) && (len(row) == 1 || len(text) > 1)
		if isHeader || isTitle {
			return at
		}
	}
	return -1
}

// namesBelowTitle returns the row that follows lines of one field, if it reads like names for the words below, or −1.
func (t *table) namesBelowTitle() int {
	at := slices.IndexFunc(t.sample, func(row []string) bool { return len(row) > 1 })
	if at < 1 || at >= titleRows {
		return -1
	}
	row := t.sample[at]
	below := t.sample[at+1:]
	if !all(row, isName) || recurs(row, below) || hasLookalike(row[0], below) || !namesColumns(row, below) {
		return -1
	}
	return at
}

// lastWords returns the last row that has words in a column, or that ends before a second one, or −1.
// Copies of the first such row do not count, since joined files repeat their header.
func lastWords(rows [][]string, i int) int {
	last := -1
	for at, row := range rows {
		isWords := kindOf(cell(row, i)) == words || at == 0 && len(row) == 1 && i == 1 && all(rows[1:], startsWithWholes)
		if isWords && (last < 0 || !slices.Equal(row, rows[last])) {
			last = at
		}
		if last >= titleRows {
			break
		}
	}
	return last
}

// headerInComment returns the names in a comment above the data, or nil. Unless the reader knows them, they must
// stand right above the data and be parted as it is, which prose is not.
func (t *table) headerInComment() []string {
	width := widest(t.sample)
	for _, comment := range slices.Backward(t.comments) {
		if names := t.knownNames(strings.TrimLeft(comment, "#% \t"), width); names != nil {
			return names
		}
	}
	if len(t.comments) == 0 {
		return nil
	}
	last := t.comments[len(t.comments)-1]
	for _, line := range []string{strings.TrimLeft(last, "#% \t"), last} { // # may name a column of row numbers
		names := splitText(line, t.separator())
		isProse := t.separator() == spaces || strings.Contains(line, ", ")
		if len(names) >= width && (t.reader.knows(names) && t.separator() != spaces || !isProse && width > 1 && all(names, isName)) {
			return names
		}
	}
	return nil
}

// startsWithFrameHeader reports whether the first row is a data frame's: it has no name for the row names, or it
// numbers columns that hold no number.
func (t *table) startsWithFrameHeader() bool {
	top := t.sample[0]
	below := t.sample[1:]
	switch {
	case len(top) < 2 || len(below) == 0:
		return false
	case top[0] == "":
		names := top[1:]
		isNumbered := len(names) > 1 && (countsFrom(0, names) || countsFrom(1, names))
		return (isNumbered || len(names) > 1 && all(names, isName)) && all(below, func(row []string) bool { return row[0] != "" })
	case all(top, isName):
		return hasRowNames(top, below)
	case !countsFrom(0, top):
		return false
	}
	for i := range top {
		c := newColumn(below, i)
		if c.kind >= dates && !slices.ContainsFunc(c.values, isNumber) {
			return true
		}
	}
	return false
}

// hasRowNames reports whether every row has a first field that the header lacks, as R's write.table makes them.
// They rise, with gaps where rows were filtered out.
func hasRowNames(header []string, rows [][]string) bool {
	first := newColumn(rows, 0)
	return len(rows) >= leastRows && first.isKey() && first.isSorted() && all(rows, func(row []string) bool { return len(row) == len(header)+1 })
}

// nameRowNames gives the header a place for R's row names.
func (t *table) nameRowNames() {
	if hasRowNames(t.header, t.sample) {
		t.header = slices.Insert(t.header, 0, "")
	}
}
