package format

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kithdb/kithdb/internal/ident"
)

// This file is about a first row that may or may not be an edge. Often only the rest of the file can tell.

// A heldRow is a first row whose meaning waits for the end of the file.
type heldRow interface {
	// see takes the ends of each further edge.
	see(from, to []byte)
	// skip counts rows of integers that see does not get, and reports whether that is all right.
	skip(rows int) bool
	// settle drops the row, adds it as an edge, or refuses the file.
	settle(e *edgeList) error
}

// holdFirstRow takes a doubtful first row out of the sample of a table without a header.
func holdFirstRow(t *table) (heldRow, error) {
	if len(t.sample) < 2 || len(t.sample[0]) < 2 {
		return nil, nil
	}
	top := t.sample[0]
	below := t.sample[1:]
	line := t.text.sampled[0].number
	if counts := newCountRow(top, below); counts != nil {
		t.dropFirst()
		return counts, nil
	}
	if t.separator() != spaces && len(t.comments) == 0 && mayNumberColumns(top, below) {
		return nil, atLine(line, t.refuse("this row may be an edge, or the numbers that a data frame gives its columns", errHeaderOrNot))
	}
	if t.firstMayBeHeader && !recurs(top, below) && !slices.ContainsFunc(top[:2], func(name string) bool { return hasLookalike(name, below) }) {
		if namesColumns(top, below) {
			t.takeHeader()
			return &wordRow{fields: top, isHeader: true}, nil
		}
		isCoded := hasDigit(top[0]+top[1]) && slices.ContainsFunc(below, func(row []string) bool { return hasDigit(row[0]) })
		if !isCoded && len(below) > 1 && (len(t.sample) >= sampleRows/2 || !isMatching(below)) {
			return &wordRow{fields: t.dropFirst(), line: line}, nil
		}
	}
	if len(below) >= leastRows && all(below, startsWithWholes) && slices.ContainsFunc(top[:2], isName) {
		return &wordRow{fields: t.dropFirst(), line: line}, nil
	}
	return nil, nil
}

// mayNumberColumns reports whether top is 0, 1, 2 and so on, and does not fit in as an edge.
func mayNumberColumns(top []string, below [][]string) bool {
	const small = 10 // an id that follows 0 and 1 in a sorted list, or a weight such as 2
	isSmall := func(value string) bool {
		n, ok := ident.Integer([]byte(value))
		return ok && n <= small
	}
	if !countsFrom(0, top) || len(below) < leastRows {
		return false
	}
	if !recurs(top[:2], below) && !slices.ContainsFunc(below[0][:min(2, len(below[0]))], isSmall) {
		return true
	}
	for i := 2; i < len(top); i++ {
		if !slices.ContainsFunc(below, func(row []string) bool { return isSmall(cell(row, i)) }) {
			return true
		}
	}
	return len(top) > 2 && newColumn(below, 0).distinct() > 1 && slices.ContainsFunc(below, func(row []string) bool {
		return cell(row, 0) == "0" && cell(row, 1) == "1" && len(row) == len(top)
	})
}

var digits = lazyRegexp(`\d+`)

// pattern returns a name with each of its numbers as 0.
func pattern(name string) string { return digits().ReplaceAllString(name, "0") }

// hasLookalike reports whether an id below is built like name: n7 like n1, or any letter like a.
func hasLookalike(name string, rows [][]string) bool {
	isLetter := utf8.RuneCountInString(name) == 1
	if !isLetter && !hasDigit(name) {
		return false
	}
	wanted := pattern(name)
	return slices.ContainsFunc(rows, func(row []string) bool {
		if isLetter {
			return utf8.RuneCountInString(row[0]) == 1
		}
		return row[0] != name && pattern(row[0]) == wanted
	})
}

// namesColumns reports whether a row of words is a pair or a series of names, or speaks of nodes, or stands above
// ids that are codes.
func namesColumns(top []string, below [][]string) bool {
	speaksOfNodes := func(name string) bool {
		_, known := nounOf(name)
		return known || slices.ContainsFunc(wordsOf(name), func(word string) bool {
			return idSuffixes.has(word) || roleNouns.has(word) || propertyWords.has(word)
		})
	}
	isCode := func(id string) bool { return strings.ContainsAny(id, "0123456789@/") }
	areCodes := len(below) >= leastRows && all(below, func(row []string) bool { return isCode(row[0]) && isCode(cell(row, 1)) })
	isSeries := len(top) > 2 && all(top, func(name string) bool { return hasDigit(name) && pattern(name) == pattern(top[0]) })
	return len(namedPairs(top)) > 0 || isSeries || all(top[:2], speaksOfNodes) || areCodes && !slices.ContainsFunc(top[:2], isCode)
}

// isMatching reports whether no id has two edges, so that an edge on its own is nothing strange.
func isMatching(rows [][]string) bool {
	a := newColumn(rows, 0)
	b := newColumn(rows, 1)
	return a.isKey() && b.isKey() && a.shared(b) == 0
}

// A wordRow is a first row of words. If one of them comes again as an id, the row is an edge. If none does, it is the
// header where its names say so, and is otherwise refused: a header always stands alone, and an edge seldom.
type wordRow struct {
	fields   []string
	line     int64
	isHeader bool
	recurs   bool
}

func (w *wordRow) see(from, to []byte) {
	for _, word := range w.fields[:2] {
		w.recurs = w.recurs || (string(from) == word || string(to) == word) && isName(word)
	}
}

func (w *wordRow) skip(int) bool { return true }

func (w *wordRow) settle(e *edgeList) error {
	switch {
	case w.recurs && w.isHeader && (e.ends != ends{0, 1} || e.weight >= 0):
		return e.table.refuse("the first row looks like a header, but its names come again as ids", errHeaderOrNot)
	case w.recurs:
		e.report.Layout = slices.DeleteFunc(e.report.Layout, func(phrase string) bool { return strings.HasPrefix(phrase, "header ") })
		return e.restore(w.fields)
	case w.isHeader:
		return nil
	}
	doubt := fmt.Sprintf("the first row, %.40q and %.40q, may be a header or an edge, since no other row has such an id", w.fields[0], w.fields[1])
	return atLine(w.line, e.table.refuse(doubt, errHeaderOrNot))
}

// A countRow is a first row "N M", or "N N M" as in a matrix, which may count the nodes and the rows below it.
type countRow struct {
	fields       []string
	nodes, edges int64
	rows         int64
	least, most  int64               // of the ids, while all are integers
	distinct     map[string]struct{} // until there are too many to matter
}

const (
	countedIDs     = 1 << 14 // beyond them, the number of rows is evidence enough
	countedIDBytes = 64      // which bounds their memory to 1 MiB
	// Among so many rows, a second field that equals their number is no accident.
	convincingRows = 1000
)

func newCountRow(top []string, below [][]string) *countRow {
	if len(top) != 2 && (len(top) != 3 || top[0] != top[1]) {
		return nil
	}
	nodes, ok1 := ident.Integer([]byte(top[0]))
	edges, ok2 := ident.Integer([]byte(top[len(top)-1]))
	if !ok1 || !ok2 || nodes < 2 || nodes > maxNodes || edges < int64(len(below)) {
		return nil
	}
	return &countRow{fields: top, nodes: nodes, edges: edges, least: 1, distinct: map[string]struct{}{}}
}

func (c *countRow) skip(rows int) bool {
	c.rows += int64(rows)
	return c.rows > c.edges || len(c.distinct) > countedIDs
}

func (c *countRow) see(from, to []byte) {
	if c.skip(1) {
		return
	}
	for _, id := range [2][]byte{from, to} {
		v, ok := ident.Integer(id)
		if !ok {
			v = -1
		}
		c.least = min(c.least, v)
		c.most = max(c.most, v)
		c.distinct[string(id[:min(len(id), countedIDBytes)])] = struct{}{}
	}
}

func (c *countRow) settle(e *edgeList) error {
	seen := int64(len(c.distinct))
	numbered := c.least >= 0 && c.nodes == c.most+1-c.least && c.nodes > seen // some numbers have no edge
	if c.rows == c.edges && (c.nodes == seen || numbered || c.nodes > seen && c.rows >= convincingRows) {
		e.describe("a first row that counts %d nodes and %d edges", c.nodes, c.edges)
		return nil
	}
	if max(e.source, e.target, e.weight) >= len(c.fields) {
		return errors.New("the first row has too few fields; if it counts the nodes and edges, its counts are wrong")
	}
	return e.restore(c.fields)
}
