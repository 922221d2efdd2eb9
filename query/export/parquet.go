package export

// This file writes a table as Parquet, with nulls for its empty cells and all text as it is.

import (
	"bufio"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/query"
)

// groupBytes is about how much of the table one row group holds, and so how much the writer keeps in memory.
const groupBytes = 2 << 20

// batchRows are handed to the writer at a time, which makes the cost of a call vanish.
const batchRows = 256

// An orderedGroup keeps its columns in their order. A parquet.Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func schemaOf(columns []column) *parquet.Schema {
	nodes := map[kind]parquet.Node{
		// Older Spark cannot read the library's default for text, which encodes the lengths apart.
		text:     parquet.Encoded(parquet.String(), &parquet.Plain),
		integer:  parquet.Int(64),
		fraction: parquet.Leaf(parquet.DoubleType),
		boolean:  parquet.Leaf(parquet.BooleanType),
	}
	root := orderedGroup{Group: parquet.Group{}}
	for _, c := range columns {
		node := nodes[c.kind]
		if c.optional {
			node = parquet.Optional(node)
		}
		root.Group[c.name] = node
		root.fields = append(root.fields, parquet.Group{c.name: node}.Fields()...)
	}
	return parquet.NewSchema("kithdb", root)
}

func (c cell) parquet(k kind) parquet.Value {
	switch {
	case !c.filled:
		return parquet.NullValue()
	case k == integer:
		return parquet.Int64Value(int64(c.number))
	case k == fraction:
		return parquet.DoubleValue(query.Shortest(float32(c.number)))
	case k == boolean:
		return parquet.BooleanValue(c.number != 0)
	}
	return parquet.ByteArrayValue([]byte(c.text))
}

func writeParquet(s *Source, w *bufio.Writer, _ *Report) error {
	t := s.table()
	out := parquet.NewWriter(w, schemaOf(t.columns), parquet.Compression(&parquet.Snappy), parquet.CreatedBy("kithdb", "", ""))
	var rows []parquet.Row
	held := 0
	flush := func() error {
		_, err := out.WriteRows(rows)
		rows = rows[:0]
		if err == nil && held >= groupBytes {
			held = 0
			err = out.Flush()
		}
		return err
	}
	err := t.rows(func(cells []cell) error {
		rows = slices.Grow(rows, 1)[:len(rows)+1] // it takes over the memory of an earlier row
		row := &rows[len(rows)-1]
		*row = (*row)[:0]
		for i, c := range cells {
			defined := flat.Count(c.filled && t.columns[i].optional)
			*row = append(*row, c.parquet(t.columns[i].kind).Level(0, defined, i))
			held += len(c.text) + 8
		}
		if len(rows) < batchRows && held < groupBytes {
			return nil
		}
		return flush()
	})
	if err == nil {
		err = flush()
	}
	if err != nil {
		return err
	}
	return out.Close()
}
