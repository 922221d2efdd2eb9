package membership

import (
	"encoding/binary"
	"math"

	"github.com/kithdb/kithdb/internal/wire"
)

// Slots is the most communities in a row.
const Slots = 8

const rowsPerPage = 256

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
	return float64(r.Degree) * (1 - math.Sqrt(min(1, max(0, (float64(k)*r.Dot(r)-1)/float64(k-1)))))
}

// Dot returns Σ_k π_k π'_k.
func (r *Row) Dot(other *Row) (sum float64) {
	for _, e := range r.Entries() {
		sum += float64(e.Weight) * float64(other.Weight(e.Community))
	}
	return sum
}

// A stored row starts with its length and these flags, for the fields that differ from their usual value.
const (
	hasLinks = 1 << (4 + iota)
	hasOut
	hasIn
)

func (r *Row) encode(b []byte) []byte {
	at := len(b)
	b = binary.AppendUvarint(append(b, byte(r.Len), r.Cover), uint64(r.Degree))
	for _, e := range r.Entries() {
		if b = binary.AppendUvarint(b, uint64(e.Community)); r.Len > 1 {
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
	r.Len, r.Cover, r.Degree = min(int(head[0]&15), Slots), head[1], uint32(from.Uvarint())
	for i := range r.Entries() {
		if r.Slots[i] = (Entry{uint32(from.Uvarint()), 1}); r.Len > 1 {
			r.Slots[i].Weight = from.Float32()
		}
	}
	if r.Links = 0; head[0]&hasLinks != 0 {
		r.Links = from.Float32()
	}
	if r.Out = 1; head[0]&hasOut != 0 {
		r.Out = from.Float32()
	}
	if r.In = r.Out; head[0]&hasIn != 0 {
		r.In = from.Float32()
	}
}
