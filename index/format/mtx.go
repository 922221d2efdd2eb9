package format

// This file reads Matrix Market files.

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/kithdb/kithdb/internal/option"
)

// A matrixReader reads a Matrix Market file as an adjacency matrix.
type matrixReader struct {
	*reading
	banner        matrixBanner
	lastComment   []byte
	split         splitter
	sized         bool
	rows, columns uint64
	entries, read uint64
	row, column   uint64 // the next cell of a dense matrix, from 0
	a, b          nodeNumber
}

// A matrixBanner is what the first line says.
type matrixBanner struct {
	dense, pattern, valued, complex bool
	general, symmetric, skew        bool // a skew-symmetric matrix is symmetric too, as a graph
}

func parseBanner(line string) matrixBanner {
	words := vocabulary(strings.Fields(strings.ToLower(strings.ReplaceAll(line, "-", " "))))
	return matrixBanner{
		dense: words.has("array"), pattern: words.has("pattern"), valued: words.has("real") || words.has("integer"), complex: words.has("complex"),
		general: words.has("general"), symmetric: words.has("symmetric") || words.has("hermitian"), skew: words.has("skew"),
	}
}

func readMatrixMarket(r *reading) error {
	m := &matrixReader{reading: r, split: splitter{sep: spaces}}
	err := newLineReader(r.in.Reader).each(m.readLine)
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

func (m *matrixReader) readLine(line []byte) error {
	if isComment(line) {
		if !m.sized && m.banner == (matrixBanner{}) && bytes.Contains(bytes.ToLower(line), []byte("matrixmarket")) {
			m.banner = parseBanner(string(line))
		}
		m.lastComment = bytes.Clone(bytes.TrimLeft(line, "%# "))
		return nil
	}
	fields, err := m.split.split(line)
	if err != nil || len(fields) == 0 {
		return err
	}
	if !m.sized {
		commented := bytes.Fields(m.lastComment)
		if m.banner.dense || !isSizeAbove(commented, fields) {
			return m.readSize(fields)
		}
		if err := m.readSize(commented); err != nil {
			return err
		}
	}
	m.read++
	switch {
	case m.read > m.entries:
		return fmt.Errorf("the size line declares %d entries, and there are more", m.entries)
	case m.banner.dense:
		return m.readCell(fields[0])
	}
	return m.readEntry(fields)
}

// isSizeAbove reports whether a comment is the size line, as Network Repository has it, and so the line below is an
// entry. The count of entries would show a mistake.
func isSizeAbove(comment, below [][]byte) bool {
	if len(comment) != 3 || !all(asStrings(comment), isWhole) {
		return false
	}
	isSquare := func(size [][]byte) bool { return bytes.Equal(size[0], size[1]) }
	return len(below) != 3 || isSquare(comment) && (!isSquare(below) || !bytes.Equal(below[0], comment[0]))
}

func (m *matrixReader) readSize(fields [][]byte) (err error) {
	m.sized = true
	m.report.Directed = m.banner.general && !m.Bipartite
	if len(fields) != 3 && (len(fields) != 2 || !m.banner.dense) {
		return orEdgeList(errors.New("expected the size line: rows, columns and entries"))
	}
	m.rows, err = declaredCount(fields[0])
	if err != nil {
		return err
	}
	m.columns, err = declaredCount(fields[1])
	if err != nil {
		return err
	}
	switch {
	case m.rows != m.columns && !m.Bipartite:
		return option.Errorf("the matrix has %d rows and %d columns and is not square, so a row and a column with the same number "+
			"are different nodes; give %v to keep them apart", m.rows, m.columns, option.Bipartite)
	case m.Bipartite && m.rows+m.columns > maxNodes:
		return fmt.Errorf("the header declares %d nodes, and the limit is %d", m.rows+m.columns, uint64(maxNodes))
	case m.banner.complex && m.Weight != noWeights:
		return option.Errorf("complex values are no weights; %w", errIgnoreWeights)
	case m.banner.skew && m.Weight != noWeights && m.Negative != AbsNegative:
		return option.Errorf("in a skew-symmetric matrix each value stands for its negative too; give %v to count their size, or %w",
			option.Negative.Is(AbsNegative), errIgnoreWeights)
	case !m.banner.dense:
		m.entries, err = strconv.ParseUint(string(fields[2]), 10, 64)
		if err != nil {
			return fmt.Errorf("expected a number of entries, and found %.40q", fields[2])
		}
	case m.banner.symmetric:
		m.row = m.firstRow()
		m.entries = (m.rows - m.row) * (m.rows - m.row + 1) / 2
	default:
		m.entries = m.rows * m.columns
	}
	return nil
}

// firstRow returns where a column of a dense matrix begins. A symmetric one lists its lower triangle, and a
// skew-symmetric one leaves out the diagonal too.
func (m *matrixReader) firstRow() uint64 {
	switch {
	case m.banner.skew:
		return m.column + 1
	case m.banner.symmetric:
		return m.column
	}
	return 0
}

func (m *matrixReader) readEntry(fields [][]byte) error {
	if len(fields) < 2 || len(fields) < 3 && m.banner.valued {
		return errors.New("an entry needs a row, a column and, unless the matrix is a pattern, a value")
	}
	from, err := m.a.parse(fields[0], m.rows)
	if err != nil {
		return err
	}
	to, err := m.b.parse(fields[1], m.columns)
	weight := 1.0
	if err == nil && len(fields) > 2 && !m.banner.pattern {
		weight, err = m.value(fields[2])
	}
	if err != nil {
		return err
	}
	return m.link(from, to, weight, m.banner.symmetric)
}

// readCell reads the next value of a dense matrix, which is listed column by column.
func (m *matrixReader) readCell(field []byte) error {
	err := m.linkCell(m.row+1, m.column+1, field, m.banner.symmetric)
	m.row++
	if m.row == m.rows {
		m.column++
		m.row = m.firstRow()
	}
	return err
}
