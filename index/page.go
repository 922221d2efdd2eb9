package index

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/wire"
)

const (
	pageArcs  = 8192
	pageNodes = 1024

	pageWeighted  = 1 << 0
	pageContinues = 1 << 1 // the list of its one node goes on in the next page
)

var errPage = errors.New("a page is malformed")

// A page holds the lists of consecutive nodes. It is stored as one roaring bitmap of the distinct entries, the column
// set, and a 16-bit rank into that set for each arc, which decodes ten times as fast as a bitmap for each node.
type page struct {
	first     uint32
	part      uint32   // 0, unless the page goes on with a long list
	ends      []uint32 // where each node's list ends
	to        []uint32
	weight    []float32 // empty if the lists have none
	continues bool
}

func (p *page) last() uint32 { return p.first + uint32(len(p.ends)) - 1 }

// list returns the entries of node, which lies in the page.
func (p *page) list(node uint32) (to []uint32, weight []float32) {
	lo := uint32(0)
	hi := p.ends[node-p.first]
	if node > p.first {
		lo = p.ends[node-p.first-1]
	}
	if len(p.weight) > 0 {
		weight = p.weight[lo:hi]
	}
	return p.to[lo:hi], weight
}

// A pageCodec is the scratch of one thread that encodes or decodes pages.
type pageCodec struct {
	order, tmp []uint64
	columns    []uint32
	set        roaring.Bitmap
}

func (c *pageCodec) encode(p *page, out []byte) ([]byte, error) {
	flags := byte(0)
	if len(p.weight) > 0 {
		flags |= pageWeighted
	}
	if p.continues {
		flags |= pageContinues
	}
	out = binary.AppendUvarint(append(out, flags), uint64(len(p.ends)))
	start := uint32(0)
	for _, end := range p.ends {
		out = binary.AppendUvarint(out, uint64(end-start))
		start = end
	}
	at := len(out)
	out = slices.Grow(out, 2*len(p.to))[:at+2*len(p.to)]
	ranks := out[at:]
	c.order = flat.Resize(c.order, len(p.to))
	c.tmp = flat.Resize(c.tmp, len(p.to))
	c.columns = c.columns[:0]
	for i, to := range p.to {
		c.order[i] = uint64(to)<<13 | uint64(i)
	}
	extsort.RadixAbove(c.order, c.tmp, 13)
	for _, o := range c.order {
		if to := uint32(o >> 13); len(c.columns) == 0 || c.columns[len(c.columns)-1] != to {
			c.columns = append(c.columns, to)
		}
		binary.LittleEndian.PutUint16(ranks[2*(o%pageArcs):], uint16(len(c.columns)-1))
	}
	for _, w := range p.weight {
		out = binary.LittleEndian.AppendUint32(out, math.Float32bits(w))
	}
	c.set.Clear()
	c.set.AddMany(c.columns)
	c.set.RunOptimize()
	buf := bytes.NewBuffer(out)
	_, err := c.set.WriteTo(buf)
	return buf.Bytes(), err
}

// decode fills p from a value whose checksum has passed, and which was stored under the given last node.
func (c *pageCodec) decode(p *page, last uint32, value []byte) error {
	if len(value) == 0 {
		return errPage
	}
	flags := value[0]
	r := wire.Reader{Data: value[1:]}
	nodes := r.Uvarint()
	arcs := uint64(0)
	if nodes == 0 || nodes > pageNodes {
		return errPage
	}
	p.first = last + 1 - uint32(nodes)
	p.ends = p.ends[:0]
	p.continues = flags&pageContinues != 0
	for range nodes {
		arcs += r.Uvarint()
		p.ends = append(p.ends, uint32(arcs))
	}
	ranks := r.Take(2 * arcs)
	weights := r.Take(4 * arcs * uint64(flags&pageWeighted))
	if r.Short {
		return errPage
	}
	if _, err := c.set.FromBuffer(r.Data); err != nil {
		return err
	}
	c.columns = flat.Resize(c.columns, int(c.set.GetCardinality()))
	c.set.ToExistingArray(&c.columns)
	p.to = flat.Resize(p.to, int(arcs))
	p.weight = flat.Resize(p.weight, len(weights)/4)
	for i := range p.to {
		rank := int(binary.LittleEndian.Uint16(ranks[2*i:]))
		if rank >= len(c.columns) {
			return errPage
		}
		p.to[i] = c.columns[rank]
	}
	for i := range p.weight {
		p.weight[i] = math.Float32frombits(binary.LittleEndian.Uint32(weights[4*i:]))
	}
	return nil
}
