package format

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kithdb/kithdb/internal/ident"
)

// readEdgeList reads one edge a row: SNAP, KONECT, CSV and TSV.
func readEdgeList(r *reading) error {
	t, err := r.openTable(newLineReader(r.in.Reader), r.namesEdges)
	if err != nil {
		return err
	}
	if err := r.readDeclarations(t.comments); err != nil {
		return err
	}
	rows := t.rows()
	if t.header != nil && hasRowNames(t.header, rows) {
		t.header = slices.Insert(t.header, 0, "")
	}
	var first *countLine
	if t.header == nil && r.Header == DetectHeader {
		if first = newCountLine(rows); first != nil {
			t.sample, rows = t.sample[1:], rows[1:]
		}
	}
	c, err := r.chooseColumns(t.header, rows)
	if err != nil {
		return err
	}
	numbered := r.Source == "" && r.Target == "" && hasNumberedEnds(rows, c)
	weights := weightParser{commaIsDecimal: t.split.sep == ';'}
	need, widest := max(c.source, c.target)+1, len(t.header)
	if c == (columns{0, 1, -1}) && !r.Bipartite {
		var ids []int64
		t.shortcut = func() error {
			for first == nil || first.skip(0) {
				if ids = t.lines.integerPairs(ids[:0], t.split.sep); len(ids) == 0 {
					break
				} else if first != nil {
					first.skip(len(ids) / 2)
				}
				if err := r.sink.Pairs(ids); err != nil {
					return err
				}
			}
			return nil
		}
	}
	err = t.each(func(fields [][]byte) (err error) {
		if len(fields) > widest {
			if t.header != nil && t.split.sep != '\t' && (c.weight >= 0 || t.split.sep != spaces) {
				return fmt.Errorf("the row has %d fields and the header has %d; quote any id or number that holds the separator",
					len(fields), len(t.header))
			}
			if widest = len(fields); widest > 2 {
				r.noteIgnored(c, t.header, rows, max(2, len(t.header)))
			}
		}
		if len(fields) < need || len(fields[c.source]) == 0 || len(fields[c.target]) == 0 {
			return missingEnd(fields, c, t.split.sep)
		}
		if numbered && (isMissing(string(fields[c.source])) || isMissing(string(fields[c.target]))) {
			return fmt.Errorf("the edge from %.40q to %.40q has a missing value for an end; remove such rows or, if that is an id, "+
				"give --source %d --target %d", fields[c.source], fields[c.target], c.source+1, c.target+1)
		}
		weight := 1.0
		if c.weight >= len(fields) {
			_, err = weights.parse(nil, t.line)
		} else if c.weight >= 0 {
			weight, err = weights.parse(fields[c.weight], t.line)
		}
		if first != nil {
			first.see(fields[c.source], fields[c.target])
		}
		if err != nil {
			return err
		}
		return r.edge(fields[c.source], fields[c.target], weight)
	})
	if err == nil {
		err = weights.finish()
	}
	if t.skipped > 0 {
		r.note("lines among the rows that start with # or %% were skipped as comments (%d); an id that starts so needs quotes", t.skipped)
	}
	if err != nil || first == nil {
		return err
	}
	return first.settle(r, c)
}

// readDeclarations heeds what SNAP and KONECT say about a graph in its leading comments.
func (r *reading) readDeclarations(comments []string) error {
	if len(comments) == 0 {
		return nil
	}
	kind, _, _ := strings.Cut(strings.ToLower(strings.TrimLeft(comments[0], "#% ")), " ")
	r.report.Directed = kind == "asym" || kind == "directed"
	if kind == "bip" && !r.Bipartite {
		return errors.New("the file declares two kinds of node, so a source and a target with the same id are different nodes; " +
			"give --bipartite to keep them apart")
	}
	return nil
}

// hasRowNames reports whether every row has a first field that the header lacks, as R's write.table makes them.
func hasRowNames(header []string, rows [][]string) bool {
	for i, row := range rows {
		if len(row) != len(header)+1 || row[0] != strconv.Itoa(i+1) {
			return false
		}
	}
	return len(rows) > 2
}

func missingEnd(fields [][]byte, c columns, sep byte) error {
	switch {
	case len(fields) == 1:
		return fmt.Errorf("the row has one field, %.40q, and an edge needs two: the target is missing (the separator is %q; --separator changes it)",
			fields[0], sep)
	case c.source >= len(fields) || len(fields[c.source]) == 0:
		return fmt.Errorf("the source field, column %d, is empty", c.source+1)
	}
	return fmt.Errorf("the target field, column %d, is empty", c.target+1)
}

// A countLine is a first row "N M" that is held back until the end shows whether it counts the nodes and rows below it.
type countLine struct {
	fields       []string
	nodes, edges int64
	rows         int64
	least, most  int64               // of the ids, while all are integers
	distinct     map[string]struct{} // until there are too many to matter
}

const countedIDs = 1 << 14

func newCountLine(rows [][]string) *countLine {
	if len(rows) < 2 || len(rows[0]) != 2 {
		return nil
	}
	nodes, ok1 := ident.Integer([]byte(rows[0][0]))
	edges, ok2 := ident.Integer([]byte(rows[0][1]))
	if !ok1 || !ok2 || nodes < 2 || nodes > maxNodes || edges < int64(len(rows)-1)/2 || len(rows) < sampleRows && edges > int64(len(rows)) {
		return nil
	}
	return &countLine{fields: rows[0], nodes: nodes, edges: edges, least: 1, distinct: map[string]struct{}{}}
}

// skip counts some rows, and reports whether ids no longer matter.
func (c *countLine) skip(rows int) bool {
	c.rows += int64(rows)
	return c.rows > c.edges || len(c.distinct) > countedIDs
}

func (c *countLine) see(from, to []byte) {
	if c.skip(1) {
		return
	}
	for _, id := range [2][]byte{from, to} {
		v, ok := ident.Integer(id)
		if !ok {
			v = -1
		}
		c.least, c.most = min(c.least, v), max(c.most, v)
		c.distinct[string(id[:min(len(id), 64)])] = struct{}{}
	}
}

// settle drops the row if it is a count, and otherwise adds it as the edge that it is.
func (c *countLine) settle(r *reading, at columns) error {
	seen := int64(len(c.distinct))
	numbered := c.least >= 0 && c.nodes == c.most+1-c.least && c.nodes > seen // some numbers have no edge
	// Among many rows, a second field that equals their number is no accident.
	if c.rows == c.edges && (c.nodes == seen || numbered || c.nodes > seen && c.rows >= 1000) {
		r.describe("a first row that counts %d nodes and %d edges", c.nodes, c.edges)
		return nil
	}
	if max(at.source, at.target, at.weight) > 1 {
		return errors.New("the first row has only two fields; if it counts the nodes and edges, its counts are wrong")
	}
	r.report.FirstEdge = nil
	return r.edge([]byte(c.fields[at.source]), []byte(c.fields[at.target]), 1)
}
