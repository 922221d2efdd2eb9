package format

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

const (
	// The library holds a footer twice as bytes, and once as structs of several times their size.
	footerGrowth = 16
	// Columns to the right of these are not sampled, since each costs a page.
	sampledColumns = 32
)

// A parquetFile reads columns as rows of text, a page at a time.
type parquetFile struct {
	*parquet.File
	in     io.ReaderAt // not metered, for what is read ahead
	memory *allowance
}

// readParquet reads Parquet as a table, or as the next part of one.
func (r *reading) readParquet(reader tableReader) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // the library panics on some damaged files
			err = fmt.Errorf("the Parquet file is damaged: %v", cause)
		}
	}()
	footer := footerSize(r.in) * footerGrowth
	if err := r.memory.use(footer, "the footer of this Parquet file"); err != nil {
		return err
	}
	defer r.memory.release(footer)
	in := r.in.Reader.(io.ReaderAt)
	opened, err := parquet.OpenFile(in, r.in.Size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return fmt.Errorf("the Parquet file is truncated or damaged: %w", err)
	}
	if m, ok := in.(metered); ok {
		in = m.in.(io.ReaderAt)
	}
	f := &parquetFile{opened, in, &r.memory}
	var names []string
	for _, path := range f.Schema().Columns() {
		names = append(names, strings.Join(path, "."))
	}
	switch {
	case f.NumRows() == 0:
		return nil
	case r.table == nil:
		t := &table{header: names, reader: reader}
		t.sample, err = f.sample()
		if err != nil {
			return err
		}
		if err := r.beginTable(t); err != nil {
			return err
		}
	case !slices.Equal(names, r.table.header):
		return fmt.Errorf("this part has the columns %.200q, unlike the first", strings.Join(names, ", "))
	}
	return f.readRows(r.table)
}

// footerSize returns the length that stands before the closing magic number, or 0 if it cannot be right.
func footerSize(in Input) int64 {
	var tail [8]byte
	_, err := in.Reader.(io.ReaderAt).ReadAt(tail[:], in.Size-int64(len(tail)))
	size := int64(binary.LittleEndian.Uint32(tail[:]))
	if err != nil && !errors.Is(err, io.EOF) || size > in.Size {
		return 0
	}
	return size
}

// pageBytes returns the most memory that reading some columns of a row group takes. Each holds its dictionary and a
// page, and one at a time also what it takes to decode the next.
func (f *parquetFile) pageBytes(group int, columns ...int) (int64, error) {
	var held, decoding int64
	for _, column := range columns {
		h, d, err := f.measurePages(group, column)
		if err != nil {
			return 0, err
		}
		held += h
		decoding = max(decoding, d)
	}
	return held + decoding, nil
}

// measurePages walks the page headers of one column of a row group, since the footer has only the sum of their sizes.
func (f *parquetFile) measurePages(group, column int) (held, decoding int64, err error) {
	chunk := &f.Metadata().RowGroups[group].Columns[column].MetaData
	start := chunk.DataPageOffset
	if chunk.DictionaryPageOffset != 0 {
		start = chunk.DictionaryPageOffset
	}
	const (
		headerBytes = 256 // holds a header without statistics
		valueBytes  = 5   // an offset or an index into the dictionary, and whether the value is null
	)
	var dictionary, largest int64
	buffered := bufio.NewReaderSize(nil, headerBytes)
	for at, end := start, start+chunk.TotalCompressedSize; at < end; {
		section := io.NewSectionReader(f.in, at, end-at)
		buffered.Reset(section)
		var header format.PageHeader
		err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(buffered)).Decode(&header)
		if err != nil || header.CompressedPageSize < 0 {
			return 0, 0, fmt.Errorf("the Parquet file is damaged: a page of column %d has no header", column+1)
		}
		read, _ := section.Seek(0, io.SeekCurrent) // which cannot fail
		at += read - int64(buffered.Buffered()) + int64(header.CompressedPageSize)
		packed := int64(header.CompressedPageSize)
		plain := int64(header.UncompressedPageSize)
		values := int64(max(header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues, header.DictionaryPageHeader.V.NumValues))
		decoded := plain + valueBytes*values
		if header.Type == format.DictionaryPage {
			dictionary = decoded
			decoding = max(decoding, packed+plain) // it is copied
		} else {
			decoding = max(decoding, packed+largest) // the page before it is still held
			largest = max(largest, decoded)
		}
	}
	return dictionary + largest, decoding, nil
}

// sample returns the first rows. It reads a column at a time, and leaves out one whose pages are too large for that.
func (f *parquetFile) sample() ([][]string, error) {
	rows := make([][]string, min(f.NumRows(), sampleRows))
	for column := range min(len(f.Schema().Columns()), sampledColumns) {
		values, err := f.sampleColumn(column, len(rows))
		if err != nil {
			return nil, err
		}
		for i := range rows {
			rows[i] = append(rows[i], cell(values, i))
		}
	}
	return rows, nil
}

func (f *parquetFile) sampleColumn(column, n int) (values []string, err error) {
	const valueBytes = sampleBytes / sampleRows
	for g, group := range f.RowGroups() {
		if len(values) == n {
			break
		}
		if group.NumRows() == 0 {
			continue
		}
		need, err := f.pageBytes(g, column)
		if err != nil || need > f.memory.room() || f.holdsLists(column) {
			return nil, err
		}
		if err := f.memory.use(need, "the pages of this Parquet file"); err != nil {
			return nil, err
		}
		c := newParquetColumn(group.ColumnChunks()[column], false)
		for range min(group.NumRows(), int64(n-len(values))) {
			var text []byte
			text, err = c.next()
			if err != nil {
				break
			}
			values = append(values, string(text[:min(len(text), valueBytes)]))
		}
		f.memory.release(need)
		if err := errors.Join(err, c.reader.Close()); err != nil {
			return nil, fmt.Errorf("column %d cannot be read: %w", column+1, err)
		}
	}
	return values, nil
}

func (f *parquetFile) holdsLists(column int) bool {
	leaf, _ := f.Schema().Lookup(f.Schema().Columns()[column]...)
	return leaf.MaxRepetitionLevel > 0
}

// readRows passes every row to the table's reader. A null is an empty field, as is a column that it does not want.
func (f *parquetFile) readRows(t *table) error {
	wanted := t.wanted
	if wanted == nil {
		for column := range t.header {
			wanted = append(wanted, column)
		}
	}
	for _, column := range wanted {
		if column >= len(t.header) {
			return fmt.Errorf("there is no column %d: the file has %d", column+1, len(t.header))
		}
		if f.holdsLists(column) && (!t.joinsLists || slices.Contains(t.ids, column)) {
			return fmt.Errorf("column %d holds lists, and needs one value a row", column+1)
		}
	}
	need := int64(0)
	for g := range f.RowGroups() {
		n, err := f.pageBytes(g, wanted...)
		if err != nil {
			return err
		}
		need = max(need, n)
	}
	if err := f.memory.use(need, "the pages of this Parquet file"); err != nil {
		return err
	}
	defer f.memory.release(need)
	row := int64(0)
	for _, group := range f.RowGroups() {
		if err := f.readRowGroup(t, group, wanted, row); err != nil {
			return err
		}
		row += group.NumRows()
	}
	return nil
}

func (f *parquetFile) readRowGroup(t *table, group parquet.RowGroup, wanted []int, rowsBefore int64) (err error) {
	columns := make([]*parquetColumn, len(wanted))
	for i, column := range wanted {
		columns[i] = newParquetColumn(group.ColumnChunks()[column], slices.Contains(t.ids, column))
		columns[i].holdsLists = f.holdsLists(column)
		defer columns[i].reader.Close()
	}
	fields := make([][]byte, len(t.header))
	for row := range group.NumRows() {
		for i, column := range wanted {
			fields[column], err = columns[i].nextRow()
			if err != nil {
				return fmt.Errorf("row %d, column %d: %w", rowsBefore+row+1, column+1, err)
			}
		}
		if err := t.reader.row(fields); err != nil {
			return fmt.Errorf("row %d: %w", rowsBefore+row+1, err)
		}
	}
	return nil
}
