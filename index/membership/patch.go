package membership

// This file has the stored form of a revised fit. It shares the tables of the last fit that was written whole, and adds
// one patch with all that has changed since. A patch is small enough to be held in memory, so a read costs no more for it.

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/wire"
	"github.com/kithdb/kithdb/storage"
)

// MostPatchBytes bounds the memory of an open fit, and the time to open or revise it.
const MostPatchBytes = 2 << 20

// A Place names a community among those of all levels.
type Place uint64

// PlaceOf returns the place of a community.
func PlaceOf(level int, k uint32) Place { return Place(level)<<32 | Place(k) }

// Split returns the level and the number.
func (p Place) Split() (level int, k uint32) { return int(p >> 32), uint32(p) }

// A table has records by rising key.
type table[K uint32 | Place] struct {
	keys []K
	ends []uint32
	data []byte
}

// add ends the record that has been appended to data.
func (t *table[K]) add(key K, data []byte) {
	t.data = data
	t.keys = append(t.keys, key)
	t.ends = append(t.ends, uint32(len(data)))
}

func (t *table[K]) at(i int) []byte {
	if i == 0 {
		return t.data[:t.ends[0]]
	}
	return t.data[t.ends[i-1]:t.ends[i]]
}

// find returns a record, or nil.
func (t *table[K]) find(key K) []byte {
	if i, ok := slices.BinarySearch(t.keys, key); ok {
		return t.at(i)
	}
	return nil
}

// A patch is all that revisions have changed in a fit. Its nodes have their present numbers.
type patch struct {
	numbers     []uint32 // of each level in the shared tables
	shift       index.Shift
	rows        table[uint32]
	communities table[Place]
	between     table[Place] // the other community of each count that has changed, and by how much
	lineages    []uint32     // of the communities that were born, end to end
	state       []byte
	trace       []byte

	shares func() []uint64 // listShares, once
}

// parts lists the slices of a patch in their stored order.
func (p *patch) parts() []part {
	return []part{
		partOf(&p.numbers), partOf(&p.shift.Removed), partOf(&p.shift.Added),
		partOf(&p.rows.keys), partOf(&p.rows.ends), partOf(&p.rows.data),
		partOf(&p.communities.keys), partOf(&p.communities.ends), partOf(&p.communities.data),
		partOf(&p.between.keys), partOf(&p.between.ends), partOf(&p.between.data),
		partOf(&p.lineages), partOf(&p.state), partOf(&p.trace),
	}
}

// A part is a slice, stored as its length and then its values in little-endian order.
type part struct {
	encode func([]byte) []byte
	decode func(*wire.Reader)
}

func partOf[T byte | uint32 | Place](values *[]T) part {
	return part{
		encode: func(b []byte) []byte {
			b, _ = binary.Append(binary.AppendUvarint(b, uint64(len(*values))), binary.LittleEndian, *values) // T has a fixed size
			return b
		},
		decode: func(r *wire.Reader) {
			*values = make([]T, min(r.Uvarint(), MostPatchBytes))
			_, _ = binary.Decode(r.Take(uint64(binary.Size(*values))), binary.LittleEndian, *values) // the reader notes a lack
		},
	}
}

func (p *patch) encode() (b []byte) {
	for _, part := range p.parts() {
		b = part.encode(b)
	}
	return b
}

func loadPatch(a *storage.Artefact) (*patch, error) {
	return storage.Cached(a, familyPatch, 0, func() (*patch, int, error) {
		data, err := a.Long(familyPatch)
		if err != nil {
			return nil, 0, err
		}
		p := new(patch)
		p.shares = sync.OnceValue(p.listShares)
		r := wire.Reader{Data: data}
		for _, part := range p.parts() {
			part.decode(&r)
		}
		if r.Short {
			return nil, 0, a.Damaged(errRecord)
		}
		return p, len(data), nil
	})
}
