// Package wire reads the fields of a stored record without a check after each: a short record sets a flag.
package wire

import (
	"encoding/binary"
	"math"
)

// A Reader consumes Data from the front. Past its end it returns zeros and sets Short.
type Reader struct {
	Data  []byte
	Short bool
}

// Uvarint reads an unsigned varint.
func (r *Reader) Uvarint() uint64 {
	v, n := binary.Uvarint(r.Data)
	if n <= 0 {
		r.Short = true
		return 0
	}
	r.Data = r.Data[n:]
	return v
}

// Totals fills totals with the running sums of as many unsigned varints, and returns the last sum in full.
func (r *Reader) Totals(totals []uint32) (sum uint64) {
	data := r.Data
	for i := range totals {
		if len(data) > 0 && data[0] < 0x80 { // most take one byte
			sum += uint64(data[0])
			data = data[1:]
		} else {
			r.Data = data
			sum += r.Uvarint()
			data = r.Data
		}
		totals[i] = uint32(sum)
	}
	r.Data = data
	return sum
}

// Varint reads a signed varint, which is an unsigned one in zigzag order: 0, −1, 1, −2 and so on.
func (r *Reader) Varint() int64 {
	v := r.Uvarint()
	if v%2 == 1 {
		return ^int64(v / 2)
	}
	return int64(v / 2)
}

// Take reads n bytes.
func (r *Reader) Take(n uint64) []byte {
	if n > uint64(len(r.Data)) {
		r.Short = true
		return nil
	}
	b := r.Data[:n]
	r.Data = r.Data[n:]
	return b
}

// Uint32 reads a little-endian uint32.
func (r *Reader) Uint32() uint32 {
	if b := r.Take(4); b != nil {
		return binary.LittleEndian.Uint32(b)
	}
	return 0
}

// Float32 reads a little-endian float32.
func (r *Reader) Float32() float32 { return math.Float32frombits(r.Uint32()) }

// AppendFloat32 writes what Float32 reads.
func AppendFloat32(b []byte, v float32) []byte {
	return binary.LittleEndian.AppendUint32(b, math.Float32bits(v))
}
