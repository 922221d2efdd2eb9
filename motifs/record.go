package motifs

// This file has the motifs of one centre, and their stored form.

import (
	"encoding/binary"
	"slices"

	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/wire"
)

// The states of a pair. Each has the bits of the one before, so answers combine by OR in any order.
const (
	stateOpen      = 0
	stateClosed    = 1
	stateDuplicate = 3 // closed, and kept by a centre with a lower number, which owns it

	stateBits = 2
)

// A Record is the motifs of one centre.
type Record struct {
	Centre uint32
	ring   []uint32
	states []uint8 // by pair
}

// Each passes the two other members of each motif that the centre owns, by rising pair.
func (r *Record) Each(each func(a, b uint32, closed bool)) {
	m := len(r.ring)
	for t, state := range r.states {
		if state != stateDuplicate {
			each(r.ring[t%m], r.ring[(t%m+1+t/m)%m], state == stateClosed)
		}
	}
}

// encodeRecord appends the ring's length, its members by rising number as gaps, a bit for each pair that is closed or
// duplicate, and for each of those a bit that is set if it is duplicate.
func encodeRecord(b []byte, centre uint32, members []uint32, states []uint8) []byte {
	b = binary.AppendUvarint(b, uint64(len(members)))
	if len(members) == 0 {
		return b
	}
	b = binary.AppendVarint(b, int64(members[0])-int64(centre))
	for i, j := range members[1:] {
		b = binary.AppendUvarint(b, uint64(j-members[i]-1))
	}
	closure := len(b)
	b = append(b, make([]byte, (len(states)+7)/8)...)
	closed := 0
	for t, state := range states {
		if state != stateOpen {
			b[closure+t/8] |= 1 << (t % 8)
			if closed%8 == 0 {
				b = append(b, 0)
			}
			b[len(b)-1] |= uint8(flat.Count(state == stateDuplicate)) << (closed % 8)
			closed++
		}
	}
	return b
}

func (r *Record) decode(from *wire.Reader, rings *ringMaker) {
	m := int(min(from.Uvarint(), uint64(rings.mostPairs())))
	r.ring = r.ring[:0]
	r.states = flat.Resize(r.states, rings.pairs(m))
	if m == 0 {
		return
	}
	r.ring = append(r.ring, r.Centre+uint32(from.Varint()))
	for i := range m - 1 {
		r.ring = append(r.ring, r.ring[i]+1+uint32(from.Uvarint()))
	}
	if m > rings.Delta { // the ring was sampled, and its order follows from the keys
		copy(r.ring, rings.of(r.Centre, r.ring))
	}
	closure := from.Take(uint64(len(r.states)+7) / 8)
	var duplicates []byte
	closed := 0
	for t := 0; t < len(r.states) && !from.Short; t++ {
		r.states[t] = closure[t/8] >> (t % 8) & 1
		if r.states[t] == stateOpen {
			continue
		}
		if closed%8 == 0 {
			duplicates = from.Take(1)
			if from.Short {
				return
			}
		}
		if duplicates[0]>>(closed%8)&1 != 0 {
			r.states[t] = stateDuplicate
		}
		closed++
	}
}

func sorted(buf, ring []uint32) []uint32 {
	buf = append(buf[:0], ring...)
	slices.Sort(buf)
	return buf
}
