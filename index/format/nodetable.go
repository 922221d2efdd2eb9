package format

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/internal/work"
)

// This file has what the tables about nodes share: how their header and their column of ids are found.

var (
	// pairWords name the second column of rows of a node and an attribute that it has.
	pairWords = vocabulary(strings.Fields("attribute attr feature word term tag keyword"))
	// labelWords name a column of communities.
	labelWords = vocabulary(strings.Fields("community label class group cluster block department truth membership modularityclass"))
)

var (
	errNoNode = errors.New("the node field is empty")
	errNoRows = errors.New("the file holds no row about a node")
)

// newNodeReading begins a reading with those of the options that concern any table.
func newNodeReading(s *work.Space, o Options) *reading {
	return &reading{Options: Options{Encoding: o.Encoding, Header: o.Header, Separator: o.Separator, Member: o.Member}, space: s}
}

func errNoTable(format string) error {
	return fmt.Errorf("this is a graph in %s format, and a table is needed here", format)
}

// readNodeTable passes a file to reader.
func readNodeTable(s *work.Space, in Input, o Options, longLines bool, reader tableReader) error {
	r := newNodeReading(s, o)
	err := r.run(in, func(format string) error {
		if format != "edges" && format != "parquet" {
			return errNoTable(format)
		}
		return r.readTable(reader, longLines)
	})
	if err == nil && r.table == nil {
		return &Error{File: r.report.File, Err: errNoRows}
	}
	return err
}

// A nodeTable is the part of a tableReader that finds the ids.
type nodeTable struct {
	asked string // the column of ids, by the options
	// isNode, if there is a graph to ask, is evidence for where the ids are.
	isNode   func(id string) bool
	node     int
	numbered bool // the ids are whole numbers, so that a word for a missing value is not one of them
}

func (n *nodeTable) knows(names []string) bool {
	isNamed := func(name string) bool { return name == "" || isName(name) }
	switch {
	case len(names) < 2 || len(names) > mostNames:
		return false
	case namesOption(names, n.asked):
		return true
	case n.isNode != nil && n.isNode(names[0]) && n.isNode(names[1]): // in a graph of words
		return false
	case nodeWords.has(names[0]) && isName(names[1]), slices.ContainsFunc(names, idWords.has) && all(names, isNamed):
		return true
	}
	return len(names) == 2 && isName(names[0]) && (pairWords.has(names[1]) || labelWords.has(names[1]))
}

// settleHeader takes a first row of words for the header if its first is no node, though those below it are.
// Without a graph, the evidence is that of an edge list's names, or that each further word stands alone above categories.
func (n *nodeTable) settleHeader(t *table) {
	if t.header != nil || t.text == nil || len(t.sample) < 2 || len(t.sample[0]) < 2 {
		return
	}
	top := t.sample[0]
	below := t.sample[1:]
	ids := newColumn(below, 0)
	isHeader := false
	switch {
	case countsFrom(0, top): // a data frame's numbers, if node 0 has another row
		isHeader = ids.isKey() && ids.set["0"] && all(below, func(row []string) bool { return len(row) <= len(top) })
	case !t.firstMayBeHeader || widest(below) > len(top) || recurs(top, below):
	case n.isNode != nil:
		isHeader = !slices.ContainsFunc(top, n.isNode) && most(ids.values, n.isNode)
	default:
		last := newColumn(below, len(top)-1)
		isCategory := len(below) >= manyRows && 2*last.distinct() < len(below) && !last.set[top[len(top)-1]]
		isHeader = !hasLookalike(top[0], below) && (namesColumns(top, below) || isCategory && len(top) > 2)
	}
	if isHeader {
		t.takeHeader()
	}
}

// findNode chooses the column of ids: the one that the options name, the one that is named like an id, or the first.
// It refuses where another has as good a claim.
func (n *nodeTable) findNode(t *table) (err error) {
	if n.asked != "" {
		n.node, err = t.find(option.Node, n.asked)
		return err
	}
	n.node = max(0, slices.IndexFunc(t.header, idWords.has))
	chosen := t.column(n.node)
	n.numbered = chosen.kind == wholes
	isRowNumber := !idWords.has(t.name(n.node)) && t.header != nil && recordWords.has(t.name(n.node)) &&
		(countsFrom(0, chosen.values) || countsFrom(1, chosen.values))
	for i := range min(t.width(), sampledColumns) {
		other := t.column(i)
		if i == n.node || !other.isKey() || !other.mayHoldIDs() || slices.Equal(other.values, chosen.values) {
			continue
		}
		words := wordsOf(t.name(i))
		isNamedID := idWords.has(t.name(i)) || isRowNumber && len(words) > 0 && (idSuffixes.has(words[len(words)-1]) || nodeWords.has(t.name(i)))
		hasClaim := isNamedID
		if n.isNode != nil {
			known := count(chosen.values, n.isNode)
			otherKnown := count(other.values, n.isNode)
			hasClaim = isNamedID && otherKnown >= known && otherKnown > 0 || t.header != nil && otherKnown > 2*known && 2*otherKnown > len(t.sample)
		}
		if hasClaim {
			return t.refuse(fmt.Sprintf("the ids of the nodes may be in column %d or in column %d", n.node+1, i+1),
				option.Errorf("name theirs, such as %v", option.Node.Is(t.optionValue(i))))
		}
	}
	return nil
}

// otherColumns returns the columns but the node's, and but the row numbers of a data frame.
func (n *nodeTable) otherColumns(t *table, width int) (columns []int) {
	for i := range width {
		if i != n.node && (i > 0 || t.header == nil || !recordWords.has(t.header[0])) {
			columns = append(columns, i)
		}
	}
	return columns
}

// id returns the node of a row.
func (n *nodeTable) id(fields [][]byte) ([]byte, error) {
	if n.node >= len(fields) || len(fields[n.node]) == 0 {
		return nil, errNoNode
	}
	if n.numbered && isMissing(string(fields[n.node])) {
		return nil, option.Errorf("the node %.40q is a missing value; remove such rows or, if that is an id, give %v",
			fields[n.node], option.Node.Is(strconv.Itoa(n.node+1)))
	}
	return fields[n.node], nil
}

// checkWidth refuses a row in which a value holds the separator, and so has moved those after it.
func checkWidth(fields [][]byte, width int) error {
	if len(fields) > width {
		return fmt.Errorf("the row has %d fields, which is more than the rows above it; quote any value that holds the separator", len(fields))
	}
	return nil
}
