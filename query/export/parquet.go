package export

import (
	"bufio"

	"github.com/parquet-go/parquet-go"

	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/query"
)

// groupBytes is about how much of the table one row group holds, and so how much the writer keeps in memory.
const groupBytes = 2 << 20

type parquetRow struct {
	ID        string   `parquet:"id"`
	Community *int64   `parquet:"community,optional"`
	Weight    *float64 `parquet:"weight,optional"`
}

// writeParquet writes the rows of the CSV, with nulls for its empty cells and every id as it is.
func writeParquet(s *Source, w *bufio.Writer, _ *Report) error {
	table := parquet.NewGenericWriter[parquetRow](w, parquet.Compression(&parquet.Snappy), parquet.CreatedBy("kithdb", "", ""))
	var rows []parquetRow
	held := 0
	flush := func() error {
		_, err := table.Write(rows)
		if rows = rows[:0]; err == nil && held >= groupBytes {
			held, err = 0, table.Flush()
		}
		return err
	}
	err := s.Each(func(id []byte, row *membership.Row) error {
		node := query.NodeOf(s.Fit, string(id), row)
		if row.Len == 0 {
			rows = append(rows, parquetRow{ID: node.ID})
		}
		for _, m := range node.Memberships {
			rows = append(rows, parquetRow{node.ID, new(int64(m.Community)), new(m.Weight)})
		}
		if held += max(1, row.Len) * (len(id) + 16); len(rows) < 256 {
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
	return table.Close()
}
