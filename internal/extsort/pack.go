package extsort

// This file has the form in which a run keeps its records: without the bytes that the bucket tells, or that are zero.

import (
	"encoding/binary"
	"math/bits"

	"github.com/kithdb/kithdb/internal/flat"
)

// A packing says how many low bytes of each key and of each value a run keeps.
//
// A field is written and read as a whole word, whose high bytes lie on the next field. So packed records need a word of
// room after their end. The memory of the unpacked ones has that, since the bucket saves each at least a byte.
type packing struct{ keyBytes, valueBytes int }

func (p packing) size() int { return p.keyBytes + p.valueBytes }

func bytesFor(width int) int { return (width + 7) / 8 }

func words[T Record](records []T) (all []uint64, stride int) {
	return flat.Cast[uint64](records), flat.Size[T]() / 8
}

// pack writes the low bits of each key − least, and the values.
func pack[T Record](to []byte, records []T, least uint64, keyBits uint) ([]byte, packing) {
	all, stride := words(records)
	p := packing{keyBytes: bytesFor(int(keyBits))}
	if stride == 1 {
		for i, key := range all {
			binary.LittleEndian.PutUint64(to[i*p.keyBytes:], key-least)
		}
		return to[:len(records)*p.size()], p
	}
	used := uint64(0)
	for i := 1; i < len(all); i += 2 {
		used |= all[i]
	}
	p.valueBytes = bytesFor(bits.Len64(used))
	for i := range records {
		binary.LittleEndian.PutUint64(to[i*p.size():], all[2*i]-least)
		binary.LittleEndian.PutUint64(to[i*p.size()+p.keyBytes:], all[2*i+1])
	}
	return to[:len(records)*p.size()], p
}

// unpack fills records with those of one bucket, whose keys start at least.
func unpack[T Record](records []T, from []byte, p packing, least uint64, keyBits uint) {
	all, stride := words(records)
	keyMask := uint64(1)<<keyBits - 1
	if stride == 1 {
		for i := range all {
			all[i] = least + binary.LittleEndian.Uint64(from[i*p.keyBytes:])&keyMask
		}
		return
	}
	valueMask := uint64(1)<<(8*p.valueBytes) - 1
	for i := range records {
		all[2*i] = least + binary.LittleEndian.Uint64(from[i*p.size():])&keyMask
		all[2*i+1] = binary.LittleEndian.Uint64(from[i*p.size()+p.keyBytes:]) & valueMask
	}
}
