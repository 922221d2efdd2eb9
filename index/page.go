package index

// This file has the stored form of a page of lists.

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/wire"
)

const (
	// The size of a page matters little: a quarter of it, or four times it, changes the stored size by under 25%.
	arcBits   = 13
	pageArcs  = 1 << arcBits
	pageNodes = 1024 // bounds the look-up of one node among many short lists

	pageWeighted  = 1 << 0
	pageContinues = 1 << 1 // the list of its one node goes on in the next page
)

var errPage = errors.New("a page is malformed")

// A page holds the lists of consecutive nodes. It is stored as one roaring bitmap of the distinct entries, the column
// set, and a 16-bit index into that set for each arc, which decodes ten times as fast as a bitmap for each node.
type page struct {
	first     uint32
	part      uint32   // 0, unless the page goes on with a long list
	ends      []uint32 // where each node's list ends
	to        []uint32
	weight    []float32 // empty if the lists have none
	continues bool
}

func (p *page) last() uint32 { return p.first + uint32(len(p.ends)) - 1 }

func (p *page) has(node uint32) bool { return p.first <= node && node <= p.last() }

// bounds returns where the list of node begins and ends. It lies in the page.
func (p *page) bounds(node uint32) (lo, hi uint32) {
	if node > p.first {
		lo = p.ends[node-p.first-1]
	}
	return lo, p.ends[node-p.first]
}

// list returns the entries of node, which lies in the page.
func (p *page) list(node uint32) (to []uint32, weight []float32) {
	lo, hi := p.bounds(node)
	if len(p.weight) > 0 {
		weight = p.weight[lo:hi]
	}
	return p.to[lo:hi], weight
}

// A pageCodec is the scratch of one thread that encodes or decodes pages.
type pageCodec struct {
	order, tmp []uint64
	columns    []uint32
	containers []container
	sparse     *sparsePage // or nil; it takes the entries, which are then left out of the page
}

func (c *pageCodec) encode(p *page, out []byte) []byte {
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
	indexes := out[at:]
	c.order = flat.Resize(c.order, len(p.to))
	c.tmp = flat.Resize(c.tmp, len(p.to))
	c.columns = flat.Resize(c.columns, len(p.to))
	// Sorting the entries with their places gives the column set and every index in one pass.
	for i, to := range p.to {
		c.order[i] = uint64(to)<<arcBits | uint64(i)
	}
	extsort.RadixAbove(c.order, c.tmp, arcBits)
	index := -1
	last := uint64(math.MaxUint64)
	for _, o := range c.order { // without a branch, since repeats come at random
		index += flat.Count(o>>arcBits != last)
		last = o >> arcBits
		c.columns[index] = uint32(last)
		binary.LittleEndian.PutUint16(indexes[2*(o%pageArcs):], uint16(index))
	}
	c.columns = c.columns[:index+1]
	for _, w := range p.weight {
		out = wire.AppendFloat32(out, w)
	}
	return c.appendSet(out, c.columns)
}

// decode fills p from a value that was stored under the given last node.
func (c *pageCodec) decode(p *page, last uint32, value []byte) error {
	if len(value) == 0 {
		return errPage
	}
	flags := value[0]
	r := wire.Reader{Data: value[1:]}
	nodes := r.Uvarint()
	if nodes == 0 || nodes > pageNodes {
		return errPage
	}
	p.first = last + 1 - uint32(nodes)
	p.ends = flat.Resize(p.ends, int(nodes))
	p.continues = flags&pageContinues != 0
	arcs := r.Totals(p.ends)
	indexes := r.Take(2 * arcs)
	var weights []byte
	if flags&pageWeighted != 0 {
		weights = r.Take(4 * arcs)
	}
	if r.Short {
		return errPage
	}
	if c.sparse != nil {
		return c.sparse.open(indexes, weights, r.Data)
	}
	c.columns = flat.Resize(c.columns, int(arcs))
	columns, err := decodeSet(c.columns, r.Data)
	if err != nil {
		return err
	}
	p.to = flat.Resize(p.to, int(arcs))
	p.weight = decodeWeights(p.weight, weights)
	return lookUp(p.to, columns, indexes)
}

func decodeWeights(buf []float32, stored []byte) []float32 {
	weights := flat.Resize(buf, len(stored)/4)
	for i := range weights {
		weights[i] = math.Float32frombits(binary.LittleEndian.Uint32(stored[4*i:]))
	}
	return weights
}

// lookUp fills to with the columns at some 16-bit indexes. It reads four of those at a time.
func lookUp(to, columns []uint32, indexes []byte) error {
	for ; len(to) >= 4; to, indexes = to[4:], indexes[8:] {
		four := binary.LittleEndian.Uint64(indexes)
		a, b, c, d := int(uint16(four)), int(uint16(four>>16)), int(uint16(four>>32)), int(four>>48)
		if a >= len(columns) || b >= len(columns) || c >= len(columns) || d >= len(columns) {
			return errPage
		}
		to[0], to[1], to[2], to[3] = columns[a], columns[b], columns[c], columns[d]
	}
	for i := range to {
		index := int(binary.LittleEndian.Uint16(indexes[2*i:]))
		if index >= len(columns) {
			return errPage
		}
		to[i] = columns[index]
	}
	return nil
}
