package format

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A matrixReader reads a Matrix Market file as an adjacency matrix.
type matrixReader struct {
	*reading
	banner        []string
	sized         bool
	rows, columns uint64
	entries, read uint64
	row, column   uint64 // the next cell of a dense matrix
}

func readMatrixMarket(r *reading) error {
	m, split := &matrixReader{reading: r}, splitter{sep: spaces}
	err := newLineReader(r.in.Reader).each(func(line []byte) error {
		if isComment(line) {
			if m.banner == nil && bytes.Contains(bytes.ToLower(line), []byte("matrixmarket")) {
				m.banner = strings.Fields(strings.ToLower(string(line)))
			}
			return nil
		}
		fields, err := split.split(line)
		switch {
		case err != nil || len(fields) == 0:
			return err
		case !m.sized:
			return m.readSize(fields)
		}
		if m.read++; m.read > m.entries {
			return fmt.Errorf("the size line declares %d entries, and there are more", m.entries)
		} else if m.is("array") {
			return m.readCell(fields)
		}
		return m.readEntry(fields)
	})
	switch {
	case err != nil:
		return err
	case m.read < m.entries:
		return fmt.Errorf("the file is truncated: it declares %d entries and holds %d", m.entries, m.read)
	case !r.Bipartite:
		return r.declare("", m.rows)
	}
	return errors.Join(r.declare(LeftPrefix, m.rows), r.declare(RightPrefix, m.columns))
}

func (m *matrixReader) is(word string) bool { return slices.Contains(m.banner, word) }

func (m *matrixReader) symmetric() bool {
	return m.is("symmetric") || m.is("skew-symmetric") || m.is("hermitian")
}

func (m *matrixReader) readSize(fields [][]byte) (err error) {
	m.sized, m.report.Directed = true, m.is("general") && !m.Bipartite
	if len(fields) != 3 && (len(fields) != 2 || !m.is("array")) {
		return errors.New("expected the size line: rows, columns and entries")
	}
	if m.rows, err = declaredCount(fields[0]); err != nil {
		return err
	}
	if m.columns, err = declaredCount(fields[1]); err != nil {
		return err
	}
	switch {
	case m.rows != m.columns && !m.Bipartite:
		return fmt.Errorf("the matrix has %d rows and %d columns and is not square, so a row and a column with the same number "+
			"are different nodes; give --bipartite to keep them apart", m.rows, m.columns)
	case m.Bipartite && m.rows+m.columns > maxNodes:
		return fmt.Errorf("the header declares %d nodes, and the limit is %d", m.rows+m.columns, uint64(maxNodes))
	case m.is("complex") && m.Weight != "none":
		return errors.New("complex values are no weights; --weight none reads the file without them")
	case !m.is("array"):
		if m.entries, err = strconv.ParseUint(string(fields[2]), 10, 64); err != nil {
			return fmt.Errorf("expected a number of entries, and found %.40q", fields[2])
		}
	case m.symmetric():
		m.entries = m.rows * (m.rows + 1) / 2
	default:
		m.entries = m.rows * m.columns
	}
	return nil
}

func (m *matrixReader) readEntry(fields [][]byte) error {
	if len(fields) < 2 || len(fields) < 3 && (m.is("real") || m.is("integer")) {
		return errors.New("an entry needs a row, a column and, unless the matrix is a pattern, a value")
	} else if m.is("pattern") {
		fields = fields[:2]
	}
	var a, b nodeNumber
	from, err1 := a.parse(fields[0], m.rows)
	to, err2 := b.parse(fields[1], m.columns)
	weight, err3 := m.valueAt(fields, 2)
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	return m.link(from, to, weight, m.symmetric())
}

// readCell reads the next value of a dense matrix, which is listed column by column.
func (m *matrixReader) readCell(fields [][]byte) error {
	from, to := strconv.AppendUint(nil, m.row+1, 10), strconv.AppendUint(nil, m.column+1, 10)
	if m.row++; m.row == m.rows {
		if m.column, m.row = m.column+1, 0; m.symmetric() {
			m.row = m.column
		}
	}
	if value, err := parseWeight(fields[0]); err != nil || value == 0 {
		return err
	}
	weight, err := m.valueAt(fields, 0)
	if err != nil {
		return err
	}
	return m.link(from, to, weight, m.symmetric())
}
