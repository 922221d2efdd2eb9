package membership

// This file has the row of one node, and its stored form.

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/wire"
)

// Slots is the most communities in a row. Row.Cover has a bit for each.
const Slots = 8

// An Entry is a node's share in one community.
type Entry struct {
	Community uint32
	Weight    float32
}

// A Row is what a fit says about one node. A node without links may have no entry.
type Row struct {
	Len     int
	Slots   [Slots]Entry // strongest first; the weights sum to 1
	Cover   uint8        // bit i is set if the node counts as a member of the community in slot i
	Degree  uint32       // its neighbours in the graph, in either direction
	Links   float32      // how much of its link weight the communities explain, where the model says
	Out, In float32      // its factors in the rate of a link from it and to it
}

// Entries returns the used slots.
func (r *Row) Entries() []Entry { return r.Slots[:r.Len] }

// InCover reports whether the node counts as a member of the community in a slot.
func (r *Row) InCover(slot int) bool { return r.Cover>>slot&1 != 0 }

// CoverFrom makes the node a member of each community in which it has at least a share, and of no other.
// A membership of its strongest community stays, whatever the share.
func (r *Row) CoverFrom(least float64) {
	r.Cover &= 1
	for slot, e := range r.Entries() {
		if float64(e.Weight) >= least {
			r.Cover |= 1 << slot
		}
	}
}

// Rename gives each entry the community that the function returns. It drops those for which that reports false, and
// their share goes to the rest. Entries of one community add up. The first entry must be kept, and stays the strongest.
func (r *Row) Rename(of func(slot int, community uint32) (uint32, bool)) {
	kept := r.Slots[:0]
	cover := uint8(0)
	total := float32(0)
	for slot, e := range r.Entries() {
		k, ok := of(slot, e.Community)
		if !ok {
			continue
		}
		at := slices.IndexFunc(kept, func(e Entry) bool { return e.Community == k })
		if at < 0 {
			at = len(kept)
			kept = append(kept, Entry{Community: k})
		}
		kept[at].Weight += e.Weight
		cover |= r.Cover >> slot & 1 << at
		total += e.Weight
	}
	if len(kept) < r.Len {
		for i := range kept {
			kept[i].Weight /= total
		}
		r.Links *= total
		clear(r.Slots[len(kept):])
	}
	r.Len = len(kept)
	r.Cover = cover
}

// IsMember reports whether the node counts as a member of a community.
func (r *Row) IsMember(community uint32) bool {
	for slot, e := range r.Entries() {
		if e.Community == community {
			return r.InCover(slot)
		}
	}
	return false
}

// Weight returns the node's share in a community.
func (r *Row) Weight(community uint32) float32 {
	for _, e := range r.Entries() {
		if e.Community == community {
			return e.Weight
		}
	}
	return 0
}

// Bridgeness says how much a node spans k communities: d (1 − √((k Σ π² − 1)/(k − 1))), which is the measure of
// Nepusz and others (2008) times the degree. It is 0 for a node with one community or none.
func (r *Row) Bridgeness(k int) float64 {
	if r.Len < 2 || k < 2 {
		return 0
	}
	purity := (float64(k)*r.Dot(r) - 1) / float64(k-1)
	return float64(r.Degree) * (1 - math.Sqrt(min(1, max(0, purity))))
}

// Dot returns Σ_k π_k π'_k.
func (r *Row) Dot(other *Row) (sum float64) {
	for _, e := range r.Entries() {
		sum += float64(e.Weight) * float64(other.Weight(e.Community))
	}
	return sum
}

// The first byte of a stored row has its length, and a flag for each field that differs from its usual value.
// The weight of a lone entry is 1, and is not stored either.
const (
	lengthMask = 1<<4 - 1
	hasLinks   = 1 << 4 // Links is not 0
	hasOut     = 1 << 5 // Out is not 1
	hasIn      = 1 << 6 // In is not Out
)

func (r *Row) encode(b []byte) []byte {
	at := len(b)
	b = append(b, byte(r.Len), r.Cover)
	b = binary.AppendUvarint(b, uint64(r.Degree))
	for _, e := range r.Entries() {
		b = binary.AppendUvarint(b, uint64(e.Community))
		if r.Len > 1 {
			b = wire.AppendFloat32(b, e.Weight)
		}
	}
	if r.Links != 0 {
		b[at] |= hasLinks
		b = wire.AppendFloat32(b, r.Links)
	}
	if r.Out != 1 {
		b[at] |= hasOut
		b = wire.AppendFloat32(b, r.Out)
	}
	if r.In != r.Out {
		b[at] |= hasIn
		b = wire.AppendFloat32(b, r.In)
	}
	return b
}

func (r *Row) decode(from *wire.Reader) {
	head := from.Take(2)
	if head == nil {
		return
	}
	flags := head[0]
	r.Len = min(int(flags&lengthMask), Slots)
	r.Cover = head[1]
	r.Degree = readNumber(from)
	for i := range r.Entries() {
		r.Slots[i] = Entry{Community: readNumber(from), Weight: 1}
		if r.Len > 1 {
			r.Slots[i].Weight = from.Float32()
		}
	}
	r.Links = 0
	if flags&hasLinks != 0 {
		r.Links = from.Float32()
	}
	r.Out = 1
	if flags&hasOut != 0 {
		r.Out = from.Float32()
	}
	r.In = r.Out
	if flags&hasIn != 0 {
		r.In = from.Float32()
	}
}

// rowEnd returns where the row that starts at a place ends, without decoding it.
func rowEnd(data []byte, at int) int {
	flags := data[at]
	entries := int(min(flags&lengthMask, Slots))
	weight := 4 * flat.Count(entries > 1)
	at = numberEnd(data, at+2)
	for range entries {
		at = numberEnd(data, at) + weight
	}
	return at + 4*bits.OnesCount8(flags&(hasLinks|hasOut|hasIn))
}

// numberEnd returns where a varint of up to five bytes ends.
func numberEnd(data []byte, at int) int {
	if at+4 > len(data) {
		_, length := binary.Uvarint(data[min(at, len(data)):])
		return at + max(length, 1)
	}
	return at + 1 + bits.TrailingZeros32(^binary.LittleEndian.Uint32(data[at:])&moreBytes)/8
}

// moreBytes has the bit by which each byte of a varint says that another follows.
const moreBytes = 0x80808080

// readNumber reads a varint. The lengths of those in rows follow no pattern, so up to four bytes take no branch.
func readNumber(from *wire.Reader) uint32 {
	if len(from.Data) < 4 || binary.LittleEndian.Uint32(from.Data)&moreBytes == moreBytes {
		return uint32(from.Uvarint())
	}
	word := binary.LittleEndian.Uint32(from.Data)
	last := ^word & moreBytes
	from.Data = from.Data[bits.TrailingZeros32(last)/8+1:]
	word &= last ^ (last - 1)
	return word&0x7f | word>>1&(0x7f<<7) | word>>2&(0x7f<<14) | word>>3&(0x7f<<21)
}
