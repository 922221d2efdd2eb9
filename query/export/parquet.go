package export

import (
	"bufio"

	"github.com/parquet-go/parquet-go"

	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/query"
)

// groupBytes is about how much of the table one row group holds, and so how much the writer keeps in memory.
const groupBytes = 2 << 20

// batchRows are handed to the writer at a time, which makes the cost of a call vanish.
const batchRows = 256

type parquetRow struct {
	ID        string   `parquet:"id,plain"` // older Spark cannot read the library's default, which encodes the lengths apart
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
		rows = rows[:0]
		if err == nil && held >= groupBytes {
			held = 0
			err = table.Flush()
		}
		return err
	}
	err := s.Each(func(id []byte, row *membership.Row) error {
		text := string(id)
		if row.Len == 0 {
			rows = append(rows, parquetRow{ID: text})
		}
		for _, e := range row.Entries() {
			rows = append(rows, parquetRow{text, new(int64(e.Community)), new(query.Shortest(e.Weight))})
		}
		held += max(1, row.Len) * (len(id) + 16)
		if len(rows) < batchRows {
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
