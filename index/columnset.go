package index

// This file turns sorted numbers into a roaring bitmap in its portable format, and back, as
// https://github.com/RoaringBitmap/RoaringFormatSpec describes it. The library would allocate several times for each
// container, and a page of a large graph has hundreds with a few numbers each. The tests hold this to the library.

import (
	"encoding/binary"
	"math/bits"

	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/wire"
)

const (
	cookieWithoutRuns = 12346
	cookieWithRuns    = 12347
	leastWithOffsets  = 4    // containers, in a bitmap with runs
	mostInArray       = 4096 // numbers of one container; more lie in a bitset
	bitsetBytes       = 1 << 16 / 8
)

// A container holds the numbers that share their high 16 bits: as an array, a bitset or runs, whichever is shortest.
type container struct{ numbers, runs int }

func (c container) runBytes() int   { return 2 + 4*c.runs }
func (c container) plainBytes() int { return min(2*c.numbers, bitsetBytes) }
func (c container) hasRuns() bool   { return c.runBytes() < c.plainBytes() }

// containersOf appends the containers of a set, and reports whether any has runs.
func containersOf(containers []container, set []uint32) (_ []container, anyRuns bool) {
	for len(set) > 0 {
		c := container{numbers: 1, runs: 1}
		for last := set[0] | 0xffff; c.numbers < len(set) && set[c.numbers] <= last; c.numbers++ {
			c.runs += flat.Count(set[c.numbers] != set[c.numbers-1]+1)
		}
		containers = append(containers, c)
		anyRuns = anyRuns || c.hasRuns()
		set = set[c.numbers:]
	}
	return containers, anyRuns
}

// appendSet appends the bitmap of some distinct numbers that rise.
func (c *pageCodec) appendSet(b []byte, set []uint32) []byte {
	containers, anyRuns := containersOf(c.containers[:0], set)
	c.containers = containers
	start := len(b)
	if anyRuns {
		b = binary.LittleEndian.AppendUint32(b, cookieWithRuns|uint32(len(containers)-1)<<16)
	} else {
		b = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(b, cookieWithoutRuns), uint32(len(containers)))
	}
	runFlags := len(b)
	keys := runFlags + flat.Count(anyRuns)*(len(containers)+7)/8
	offsets := keys + 4*len(containers)
	hasOffsets := !anyRuns || len(containers) >= leastWithOffsets
	b = append(b, make([]byte, offsets+flat.Count(hasOffsets)*4*len(containers)-len(b))...)
	for i, c := range containers {
		binary.LittleEndian.PutUint32(b[keys+4*i:], set[0]>>16|uint32(c.numbers-1)<<16)
		if hasOffsets {
			binary.LittleEndian.PutUint32(b[offsets+4*i:], uint32(len(b)-start))
		}
		if c.hasRuns() {
			b[runFlags+i/8] |= 1 << (i % 8)
		}
		b = c.appendTo(b, set[:c.numbers])
		set = set[c.numbers:]
	}
	return b
}

func (c container) appendTo(b []byte, set []uint32) []byte {
	switch {
	case c.hasRuns():
		b = binary.LittleEndian.AppendUint16(b, uint16(c.runs))
		first := 0
		for i, number := range set {
			if i+1 == len(set) || set[i+1] != number+1 {
				b = binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint16(b, uint16(set[first])), uint16(i-first))
				first = i + 1
			}
		}
	case len(set) <= mostInArray:
		for _, number := range set {
			b = binary.LittleEndian.AppendUint16(b, uint16(number))
		}
	default:
		b = append(b, make([]byte, bitsetBytes)...)
		bitset := b[len(b)-bitsetBytes:]
		for _, number := range set {
			bitset[uint16(number)/8] |= 1 << (number % 8)
		}
	}
	return b
}

// decodeSet fills the start of set with the numbers in a bitmap. It is an error if they are more.
func decodeSet(set []uint32, data []byte) ([]uint32, error) {
	count, err := scanSet(data, len(set), func(c storedContainer) int { return c.decode(set) })
	return set[:count], err
}

// A storedContainer has the numbers at some places of a set.
type storedContainer struct {
	first, numbers int
	high           uint32
	hasRuns        bool
	data           []byte // from its start to the end of the bitmap
}

func (c *storedContainer) decode(set []uint32) (size int) {
	return decodeContainer(set[c.first:][:c.numbers], c.high, c.hasRuns, c.data)
}

// scanSet passes the containers of a bitmap of at most so many numbers, and returns how many there are. Each returns
// the size of a container, or 0 if it is malformed.
func scanSet(data []byte, most int, each func(storedContainer) (size int)) (int, error) {
	r := wire.Reader{Data: data}
	cookie := r.Uint32()
	containers := uint64(cookie>>16) + 1
	var runFlags []byte
	switch {
	case cookie == cookieWithoutRuns:
		containers = uint64(r.Uint32())
	case cookie&0xffff == cookieWithRuns:
		runFlags = r.Take((containers + 7) / 8)
	default:
		return 0, errPage
	}
	keys := r.Take(4 * containers)
	if runFlags == nil || containers >= leastWithOffsets {
		r.Take(4 * containers)
	}
	filled := 0
	data = r.Data
	for i := 0; i < len(keys)/4 && !r.Short; i++ {
		key := binary.LittleEndian.Uint32(keys[4*i:])
		numbers := int(key>>16) + 1
		if filled+numbers > most {
			return 0, errPage
		}
		hasRuns := runFlags != nil && runFlags[i/8]>>(i%8)&1 != 0
		size := each(storedContainer{filled, numbers, key << 16, hasRuns, data})
		if size == 0 {
			return 0, errPage
		}
		data = data[size:]
		filled += numbers
	}
	if r.Short {
		return 0, errPage
	}
	return filled, nil
}

// storedSize returns the bytes of a container at the start of data, or 0 if that is too short.
func storedSize(numbers int, hasRuns bool, data []byte) int {
	c := container{numbers: numbers}
	size := c.plainBytes()
	if hasRuns && len(data) >= 2 {
		c.runs = int(binary.LittleEndian.Uint16(data))
		size = c.runBytes()
	}
	return size * flat.Count(size <= len(data))
}

// decodeContainer fills set, whose numbers have the given high bits. It returns the bytes read, or 0 if they are malformed.
func decodeContainer(set []uint32, high uint32, hasRuns bool, data []byte) (size int) {
	size = storedSize(len(set), hasRuns, data)
	if size == 0 {
		return 0
	}
	filled := set[:0:len(set)] // it grows beyond set only if the container is malformed
	switch {
	case hasRuns:
		for at := 2; at < size && len(filled) <= len(set); at += 4 {
			first := high | uint32(binary.LittleEndian.Uint16(data[at:]))
			for i := range uint32(binary.LittleEndian.Uint16(data[at+2:])) + 1 {
				filled = append(filled, first+i)
			}
		}
	case len(set) <= mostInArray:
		for i := range set {
			set[i] = high | uint32(binary.LittleEndian.Uint16(data[2*i:]))
		}
		filled = set
	default:
		for at := 0; at < size; at += 8 {
			for word := binary.LittleEndian.Uint64(data[at:]); word != 0; word &= word - 1 {
				filled = append(filled, high|uint32(8*at+bits.TrailingZeros64(word)))
			}
		}
	}
	return size * flat.Count(len(filled) == len(set))
}
