package format

// This file spells the values of a Parquet column as text.

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
)

// A parquetColumn returns the values of one column of a row group as the text that a CSV file would hold.
type parquetColumn struct {
	reader parquet.ColumnChunkValueReader
	spell  func(text []byte, v parquet.Value) []byte
	// exact is the size from which a float of this column skips whole numbers, if it holds ids.
	exact  float64
	buf    [256]parquet.Value // enough to make the cost of a call vanish
	values []parquet.Value
	text   []byte

	holdsLists bool
	list       []byte
}

func newParquetColumn(chunk parquet.ColumnChunk, holdsIDs bool) *parquetColumn {
	c := &parquetColumn{reader: parquet.NewColumnChunkValueReader(chunk), spell: speller(chunk.Type())}
	if holdsIDs {
		c.exact = map[parquet.Kind]float64{parquet.Float: 1 << 24, parquet.Double: 1 << 53}[chunk.Type().Kind()]
	}
	return c
}

// nextRow is like next, but joins the items of a list, as far as a line could hold them.
func (c *parquetColumn) nextRow() ([]byte, error) {
	first, err := c.next()
	if err != nil || !c.holdsLists {
		return first, err
	}
	c.list = append(c.list[:0], first...)
	for {
		if err := c.fill(); len(c.values) == 0 && !errors.Is(err, io.EOF) {
			return nil, damagedColumn(err)
		}
		if len(c.values) == 0 || c.values[0].RepetitionLevel() == 0 {
			return c.list, nil
		}
		item, err := c.next()
		if err != nil {
			return nil, err
		}
		if len(item) > 0 && len(c.list) < maxLine {
			c.list = append(append(c.list, ListSeparator), item...)
		}
	}
}

// fill reads further values if none is left. Its error counts only if there still is none.
func (c *parquetColumn) fill() error {
	if len(c.values) > 0 {
		return nil
	}
	n, err := c.reader.ReadValues(c.buf[:])
	c.values = c.buf[:n]
	return err
}

func damagedColumn(cause error) error {
	return fmt.Errorf("the file is damaged: %v", cause) //nolint:errorlint // an early io.EOF must not pass for the end
}

// next returns a value that is valid until the next call, or nothing for a null.
func (c *parquetColumn) next() ([]byte, error) {
	if err := c.fill(); len(c.values) == 0 {
		return nil, damagedColumn(err)
	}
	v := c.values[0]
	c.values = c.values[1:]
	if v.IsNull() {
		return nil, nil
	}
	c.text = c.spell(c.text[:0], v)
	if c.exact > 0 && math.Abs(asFloat(v)) >= c.exact {
		return nil, fmt.Errorf("the id %s is too large for its float to be exact, so distinct ids may have been rounded to one; "+
			"store the ids as integers or text", c.text)
	}
	return c.text, nil
}

func asFloat(v parquet.Value) float64 {
	if v.Kind() == parquet.Float {
		return float64(v.Float())
	}
	return v.Double()
}

func asInteger(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

// speller returns the function that appends a value of this type.
func speller(t parquet.Type) func([]byte, parquet.Value) []byte {
	logical := t.String() // such as INT(64,false), DECIMAL(9,2) or TIME(isAdjustedToUTC=true,unit=MILLIS)
	name, parameters, _ := strings.Cut(strings.TrimSuffix(logical, ")"), "(")
	_, last, _ := strings.Cut(parameters, ",")
	kind := t.Kind()
	switch {
	case name == "DECIMAL":
		scale, _ := strconv.Atoi(last) // the library prints a number
		return func(text []byte, v parquet.Value) []byte { return appendDecimal(text, v, scale) }
	case name == "UUID":
		return func(text []byte, v parquet.Value) []byte {
			b := v.ByteArray()
			return fmt.Appendf(text, "%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
		}
	case name == "DATE":
		return timeSpeller(time.DateOnly, func(v parquet.Value) time.Time { return time.Unix(0, 0).UTC().AddDate(0, 0, int(v.Int32())) })
	case name == "TIMESTAMP" || name == "TIME":
		perSecond := map[string]int64{"unit=MILLIS": 1e3, "unit=MICROS": 1e6, "unit=NANOS": 1e9}[last]
		layout := map[string]string{"TIMESTAMP": time.RFC3339Nano, "TIME": "15:04:05.999999999"}[name]
		return timeSpeller(layout, func(v parquet.Value) time.Time {
			return time.Unix(asInteger(v)/perSecond, asInteger(v)%perSecond*(1e9/perSecond))
		})
	case kind == parquet.Int96: // Spark's timestamps: the nanoseconds of a Julian day
		return timeSpeller(time.RFC3339Nano, func(v parquet.Value) time.Time {
			const epochDay, secondsADay = 2440588, 86400
			return time.Unix((int64(v.Int96()[2])-epochDay)*secondsADay, v.Int96().Int64())
		})
	case kind == parquet.Int32 && last == "false":
		return func(text []byte, v parquet.Value) []byte { return strconv.AppendUint(text, uint64(v.Uint32()), 10) }
	case kind == parquet.Int64 && last == "false":
		return func(text []byte, v parquet.Value) []byte { return strconv.AppendUint(text, v.Uint64(), 10) }
	case kind == parquet.Int32 || kind == parquet.Int64:
		return func(text []byte, v parquet.Value) []byte { return strconv.AppendInt(text, asInteger(v), 10) }
	case kind == parquet.Float:
		return func(text []byte, v parquet.Value) []byte { return strconv.AppendFloat(text, asFloat(v), 'f', -1, 32) }
	case kind == parquet.Double:
		return func(text []byte, v parquet.Value) []byte { return strconv.AppendFloat(text, v.Double(), 'f', -1, 64) }
	case kind == parquet.Boolean:
		return func(text []byte, v parquet.Value) []byte { return strconv.AppendBool(text, v.Boolean()) }
	}
	return func(text []byte, v parquet.Value) []byte { return append(text, v.ByteArray()...) }
}

func timeSpeller(layout string, moment func(parquet.Value) time.Time) func([]byte, parquet.Value) []byte {
	return func(text []byte, v parquet.Value) []byte { return moment(v).UTC().AppendFormat(text, layout) }
}

// appendDecimal spells unscaled × 10^−scale. A byte array holds the unscaled number in two's complement, high byte first.
func appendDecimal(text []byte, v parquet.Value, scale int) []byte {
	const mostDigits = 76 // of the widest decimal that any writer knows, with 256 bits
	unscaled := new(big.Int)
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		unscaled.SetInt64(asInteger(v))
	} else if b := v.ByteArray(); len(b) > 0 {
		unscaled.SetBytes(b)
		unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(int64(b[0]>>7)), uint(8*len(b))))
	}
	if scale <= 0 || scale > mostDigits {
		return unscaled.Append(text, 10)
	}
	divisor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return append(text, new(big.Rat).SetFrac(unscaled, divisor).FloatString(scale)...)
}
