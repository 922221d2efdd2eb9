package format

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// A parquetTable reads chosen columns of a Parquet file as rows of text, a page at a time.
type parquetTable struct {
	file  *parquet.File
	names []string
}

// withParquet opens the input. The library panics on some damaged files, which here becomes an error.
func (r *reading) withParquet(read func(*parquetTable) error) (err error) {
	if r.in.Size == 0 {
		return errors.New("this is not a Parquet file")
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the Parquet file is damaged: %v", cause)
		}
	}()
	file, err := parquet.OpenFile(r.in.Reader.(io.ReaderAt), r.in.Size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return fmt.Errorf("the Parquet file is truncated or damaged: %w", err)
	}
	t := &parquetTable{file: file}
	for _, path := range file.Schema().Columns() {
		t.names = append(t.names, strings.Join(path, "."))
	}
	r.describe("columns %s", strings.Join(t.names[:min(len(t.names), 8)], ", "))
	return read(t)
}

// each passes the chosen columns of every row. A null is an empty field.
func (t *parquetTable) each(chosen []int, f func(fields [][]byte) error) error {
	for _, c := range chosen {
		if c >= len(t.names) {
			return fmt.Errorf("there is no column %d: the file has %d", c+1, len(t.names))
		}
	}
	done := int64(0)
	for _, group := range t.file.RowGroups() {
		if err := eachInGroup(group, chosen, done, f); err != nil {
			return err
		}
		done += group.NumRows()
	}
	return nil
}

func eachInGroup(group parquet.RowGroup, chosen []int, before int64, f func([][]byte) error) (err error) {
	columns, fields := make([]parquetColumn, len(chosen)), make([][]byte, len(chosen))
	for i, c := range chosen {
		chunk := group.ColumnChunks()[c]
		if chunk.NumValues() != group.NumRows() {
			return fmt.Errorf("column %d holds lists, and needs one value a row", c+1)
		}
		columns[i] = parquetColumn{reader: parquet.NewColumnChunkValueReader(chunk), kind: chunk.Type().String()}
		defer columns[i].reader.Close()
	}
	for row := range group.NumRows() {
		for i := range columns {
			if fields[i], err = columns[i].next(fields[i][:0]); err != nil {
				return fmt.Errorf("column %d cannot be read: %w", chosen[i]+1, err)
			}
		}
		if err := f(fields); err != nil {
			return fmt.Errorf("row %d: %w", before+row+1, err)
		}
	}
	return nil
}

type parquetColumn struct {
	reader parquet.ColumnChunkValueReader
	kind   string // the logical type, such as INT(64,false) or DECIMAL(9,2)
	buf    [256]parquet.Value
	values []parquet.Value
}

func (c *parquetColumn) next(text []byte) ([]byte, error) {
	if len(c.values) == 0 {
		n, err := c.reader.ReadValues(c.buf[:])
		if n == 0 {
			return nil, fmt.Errorf("the file is damaged: %v", err) //nolint:errorlint // an early io.EOF must not pass for the end
		}
		c.values = c.buf[:n]
	}
	v := c.values[0]
	c.values = c.values[1:]
	switch kind, unsigned := v.Kind(), strings.HasSuffix(c.kind, ",false)"); {
	case v.IsNull():
		return text, nil
	case strings.HasPrefix(c.kind, "DECIMAL"):
		return appendDecimal(text, v, c.kind)
	case c.kind == "UUID":
		b := v.ByteArray()
		return fmt.Appendf(text, "%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:]), nil
	case kind == parquet.Int32 && unsigned:
		return strconv.AppendUint(text, uint64(v.Uint32()), 10), nil
	case kind == parquet.Int64 && unsigned:
		return strconv.AppendUint(text, v.Uint64(), 10), nil
	case kind == parquet.Int32:
		return strconv.AppendInt(text, int64(v.Int32()), 10), nil
	case kind == parquet.Int64:
		return strconv.AppendInt(text, v.Int64(), 10), nil
	case kind == parquet.Float:
		return appendFloat(text, float64(v.Float()), 32), nil
	case kind == parquet.Double:
		return appendFloat(text, v.Double(), 64), nil
	case kind == parquet.Boolean:
		return strconv.AppendBool(text, v.Boolean()), nil
	}
	return append(text, v.ByteArray()...), nil
}

// appendFloat writes whole numbers plainly, but with an exponent those that a float cannot hold exactly,
// so that as ids they are refused as rounded.
func appendFloat(text []byte, v float64, bits int) []byte {
	if v > 1<<53 || v < -(1<<53) {
		return strconv.AppendFloat(text, v, 'e', -1, bits)
	}
	return strconv.AppendFloat(text, v, 'f', -1, bits)
}

func appendDecimal(text []byte, v parquet.Value, kind string) ([]byte, error) {
	_, scale, _ := strings.Cut(strings.TrimSuffix(kind, ")"), ",")
	switch v.Kind() {
	case parquet.Int32:
		text = strconv.AppendInt(text, int64(v.Int32()), 10)
	case parquet.Int64:
		text = strconv.AppendInt(text, v.Int64(), 10)
	default:
		return nil, fmt.Errorf("%s has more than 18 digits; store it as text or as a double", kind)
	}
	if scale != "0" {
		text = append(append(text, "e-"...), scale...)
	}
	return text, nil
}

func readParquet(r *reading) error {
	return r.withParquet(func(t *parquetTable) error {
		c, err := r.chooseColumns(t.names, nil)
		if err != nil {
			return err
		}
		chosen := []int{c.source, c.target, c.weight}
		if c.weight < 0 {
			chosen = chosen[:2]
		}
		var weights weightParser
		err = t.each(chosen, func(fields [][]byte) (err error) {
			if len(fields[0]) == 0 || len(fields[1]) == 0 {
				return errors.New("the source or the target is null or empty")
			}
			weight := 1.0
			if len(fields) > 2 {
				if weight, err = weights.parse(fields[2], 0); err != nil {
					return err
				}
			}
			return r.edge(fields[0], fields[1], weight)
		})
		if err != nil {
			return err
		}
		return weights.finish()
	})
}
