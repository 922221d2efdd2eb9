package format

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kithdb/kithdb/internal/work"
)

// This file reads the tables that say something about nodes: their attributes, or their true communities.

var (
	pairWords  = []string{"attribute", "attr", "feature", "word", "term", "tag", "keyword"}
	idWords    = []string{"node", "id", "nodeid", "vertex"}
	labelWords = []string{"community", "label", "class", "group", "cluster", "block", "department", "truth"}
)

// namesNodes reports whether a row is the header of a table about nodes.
func namesNodes(names []string) bool {
	if len(names) < 2 {
		return false
	}
	second := plain(names[1])
	return slices.Contains(nodeWords, plain(names[0])) && isName(names[1]) || nodeColumn(names) > 0 && all(names[1:], isName) ||
		isName(names[0]) && len(names) == 2 && (slices.Contains(pairWords, second) || slices.Contains(labelWords, second))
}

// nodeColumn returns the column that is named like an id, or else the first.
func nodeColumn(header []string) int {
	return max(0, slices.IndexFunc(header, func(name string) bool { return slices.Contains(idWords, plain(name)) }))
}

// otherColumns returns the columns of a row but the node's, and but the row numbers that a data frame leaves unnamed.
func otherColumns(header []string, width int) (columns []int) {
	for i, node := 0, nodeColumn(header); i < width; i++ {
		if i != node && (i > 0 || header[0] != "") {
			columns = append(columns, i)
		}
	}
	return columns
}

var errNoNode = errors.New("the node field is empty")

// A nodeTable is delimited text or Parquet.
type nodeTable struct {
	header []string
	sample [][]string
	line   func() int64 // tells the pieces of a long line from the next line; nil for Parquet
	each   func(f func(fields [][]byte) error) error
}

func readNodeTable(s *work.Space, in Input, o Options, long bool, read func(nodeTable) error) error {
	r := &reading{Options: Options{Encoding: o.Encoding, Header: o.Header, Separator: o.Separator, Member: o.Member}, space: s}
	return r.run(in, func() error {
		switch format, err := r.detect(); {
		case err != nil:
			return err
		case format == "parquet":
			return r.withParquet(func(t *parquetTable) error {
				chosen := make([]int, len(t.names))
				for i := range chosen {
					chosen[i] = i
				}
				return read(nodeTable{header: t.names, each: func(f func([][]byte) error) error { return t.each(chosen, f) }})
			})
		case format != "edges":
			return fmt.Errorf("this is a graph in %s format, and a table is needed here", format)
		}
		lines := newLineReader(r.in.Reader)
		if long {
			lines.cutAt = "\t ,;"
		}
		t, err := r.openTable(lines, namesNodes)
		if err != nil {
			return err
		}
		return read(nodeTable{t.header, t.rows(), func() int64 { return t.line }, t.each})
	})
}

// ReadAttributes passes the attributes in a file: rows of a node and an attribute that it has, for which column is
// empty, or a table with one row a node and a categorical column each. An empty cell is a missing value.
func ReadAttributes(s *work.Space, in Input, o Options, each func(id []byte, column, value string) error) error {
	return readNodeTable(s, in, o, false, func(t nodeTable) error {
		node, others := nodeColumn(t.header), otherColumns(t.header, len(t.header))
		pairs := len(others) == 1 && slices.Contains(pairWords, plain(t.header[others[0]])) ||
			t.header == nil && all(t.sample, func(row []string) bool { return len(row) <= 2 })
		rows := 0
		err := t.each(func(fields [][]byte) error {
			if rows++; node >= len(fields) || len(fields[node]) == 0 {
				return errNoNode
			} else if pairs && t.header == nil && len(fields) > 2 || t.header != nil && len(fields) > len(t.header) {
				return fmt.Errorf("the row has %d fields, which is more than the rows above it; quote any value that holds the separator", len(fields))
			}
			if t.header == nil && len(others) < len(fields)-1 {
				others = otherColumns(nil, len(fields))
			}
			for _, i := range others {
				column := ""
				if t.header != nil && !pairs {
					column = t.header[i]
				}
				if column == "" && !pairs {
					column = "column " + strconv.Itoa(i+1)
				}
				if i < len(fields) && len(fields[i]) > 0 {
					if err := each(fields[node], column, string(fields[i])); err != nil {
						return err
					}
				}
			}
			return nil
		})
		if err == nil && rows == 0 {
			return errors.New("the file holds no attributes")
		}
		return err
	})
}

// The layouts of a truth.
const (
	TruthCommunities = "cmty"   // one community a line
	TruthLabels      = "labels" // a node and its label on each line
)

// ReadTruth passes each member of each true community, numbering the communities from 0 as they come.
// Layout is TruthCommunities, TruthLabels, or empty to tell from the content. Label names or counts the column of labels.
func ReadTruth(s *work.Space, in Input, o Options, layout, label string, each func(id []byte, community uint32) error) error {
	return readNodeTable(s, in, o, true, func(t nodeTable) error {
		if layout == TruthLabels || layout == "" && (label != "" || holdsLabels(t)) {
			return readLabels(s, t, label, each)
		}
		communities, line := uint32(0), int64(0)
		return t.each(func(fields [][]byte) error {
			if t.line == nil || t.line() != line {
				if communities++; t.line != nil {
					line = t.line()
				}
			}
			for _, id := range fields {
				if len(id) > 0 {
					if err := each(id, communities-1); err != nil {
						return err
					}
				}
			}
			return nil
		})
	})
}

// holdsLabels reports whether the table has a header, or two columns of which the second repeats itself.
func holdsLabels(t nodeTable) bool {
	if t.header != nil {
		return true
	}
	labels := map[string]bool{}
	for _, row := range t.sample {
		if len(row) != 2 {
			return false
		}
		labels[row[1]] = true
	}
	return len(labels) < len(t.sample)
}

// labelColumn returns the column that was asked for, or the only one that can hold the labels.
func labelColumn(header []string, asked string) (int, error) {
	if asked != "" {
		if column := findColumn(header, asked); column >= 0 {
			return column, nil
		} else if n, _ := strconv.Atoi(asked); n > 0 && (header == nil || n <= len(header)) {
			return n - 1, nil
		}
		return 0, fmt.Errorf("--label %s names no column: give a number from 1, or a name in the header (%s)", asked, strings.Join(header, ", "))
	}
	others := otherColumns(header, max(2, len(header)))
	known := slices.DeleteFunc(slices.Clone(others), func(i int) bool { return i >= len(header) || !slices.Contains(labelWords, plain(header[i])) })
	if len(others) == 1 {
		return others[0], nil
	} else if len(known) == 1 {
		return known[0], nil
	}
	return 0, fmt.Errorf("the columns are %s; name the one that holds the communities with --label", strings.Join(header, ", "))
}

func readLabels(s *work.Space, t nodeTable, label string, each func([]byte, uint32) error) error {
	numbers, node := map[string]uint32{}, nodeColumn(t.header)
	column, err := labelColumn(t.header, label)
	if err != nil {
		return err
	}
	return t.each(func(fields [][]byte) error {
		if node >= len(fields) || len(fields[node]) == 0 {
			return errNoNode
		} else if len(fields) <= column || len(fields[column]) == 0 {
			return nil // a node without a label
		}
		number, ok := numbers[string(fields[column])]
		if !ok {
			const overhead = 80 // of an entry in numbers
			if err := s.Take(int64(overhead+len(fields[column])), "the labels of the truth"); err != nil {
				return err
			}
			number = uint32(len(numbers))
			numbers[string(fields[column])] = number
		}
		return each(fields[node], number)
	})
}
