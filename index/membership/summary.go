package membership

// This file has what is stored about a community and about a pair of blocks.

import (
	"encoding/binary"

	"github.com/kithdb/kithdb/internal/spill"
	"github.com/kithdb/kithdb/internal/wire"
)

const (
	summariesPerPage = 256 // about 8 KiB, which one look-up decodes quickly
	MaxLeaders       = 5   // as many as fit a line of a table
)

// A Summary describes one community.
type Summary struct {
	Size    uint32 // members in the cover
	Primary uint32 // members whose strongest community it is
	Links   int64  // between its members
	Parent  uint32 // on the next level, if there is one
	// Strength is what meeting in it adds to the rate of a link, in a model whose communities have one: β on level 0.
	Strength   float32
	Popularity float32 // the greatest In among the rows that name it
	// Drift is the share of its link ends that has changed since its members were last grouped.
	Drift float32
	Totals

	between spill.Extent // its part of the stream of links between communities
}

// Totals are what a revision needs to know of a community. Its core is the nodes whose strongest it is.
type Totals struct {
	Volume, Inside, CoreVolume float32 // the weight of its members' link ends, of those between members, and of the core's
	Mass, Rate                 float32 // T and β of an edge model, on level 0
	Bar                        float32 // the score of its last leader, or 0 if it has room for more
}

func (t *Totals) fields() [6]*float32 {
	return [...]*float32{&t.Volume, &t.Inside, &t.CoreVolume, &t.Mass, &t.Rate, &t.Bar}
}

// A Community is a summary with the leading members: those with the most links times weight.
type Community struct {
	Summary
	Leaders []uint32
}

func (s *Summary) encode(b []byte, leaders []uint32) []byte {
	for _, v := range [...]uint64{uint64(s.Size), uint64(s.Primary), uint64(s.Links), uint64(len(leaders))} {
		b = binary.AppendUvarint(b, v)
	}
	for _, node := range leaders {
		b = binary.AppendUvarint(b, uint64(node))
	}
	b = wire.AppendFloat32(b, s.Strength)
	b = wire.AppendFloat32(b, s.Popularity)
	b = wire.AppendFloat32(b, s.Drift)
	for _, v := range s.fields() {
		b = wire.AppendFloat32(b, *v)
	}
	for _, v := range [...]uint64{uint64(s.Parent), uint64(s.between.Off), uint64(s.between.Len)} {
		b = binary.AppendUvarint(b, v)
	}
	return b
}

// decode reads a summary. One of store format 1 ends after the popularity.
func (c *Community) decode(from *wire.Reader, whole bool) {
	c.Size = uint32(from.Uvarint())
	c.Primary = uint32(from.Uvarint())
	c.Links = int64(from.Uvarint())
	c.Leaders = make([]uint32, min(from.Uvarint(), MaxLeaders))
	for i := range c.Leaders {
		c.Leaders[i] = uint32(from.Uvarint())
	}
	c.Strength = from.Float32()
	c.Popularity = from.Float32()
	if whole {
		c.Drift = from.Float32()
		for _, v := range c.fields() {
			*v = from.Float32()
		}
		c.Parent = uint32(from.Uvarint())
		c.between.Off = int64(from.Uvarint())
		c.between.Len = int64(from.Uvarint())
	}
}

// A Cell of a block matrix describes the links from one block to another.
type Cell struct {
	Omega float32 // ω, the model's rate
	Rate  float32 // links for each pair of nodes
	Links float32
}

func (c Cell) encode(b []byte) []byte {
	b = wire.AppendFloat32(b, c.Omega)
	b = wire.AppendFloat32(b, c.Rate)
	return wire.AppendFloat32(b, c.Links)
}

func (c *Cell) decode(from *wire.Reader) {
	c.Omega = from.Float32()
	c.Rate = from.Float32()
	c.Links = from.Float32()
}
