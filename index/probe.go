package index

// This file reads single lists and links of a base graph in place, without decoding the rest of their pages.

import (
	"encoding/binary"
	"math"
	"slices"
	"sort"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/storage"
)

// A packedPage is a page with its entries as they are stored. The cache shares it.
type packedPage struct {
	page    // without to and weight
	indexes []byte
	weights []byte
	set     roaring.Bitmap
}

func (p *packedPage) index(i int) uint32 { return uint32(binary.LittleEndian.Uint16(p.indexes[2*i:])) }

func (p *packedPage) weightAt(i int) float32 {
	if len(p.weights) == 0 {
		return 1
	}
	return math.Float32frombits(binary.LittleEndian.Uint32(p.weights[4*i:]))
}

// weightOf returns the weight of an entry in the list of node, or 0 if the page lacks it.
func (p *packedPage) weightOf(node, to uint32) float32 {
	if !p.set.Contains(to) {
		return 0
	}
	index := uint32(p.set.Rank(to) - 1)
	lo, hi := p.bounds(node)
	i := lo + sort.Search(hi-lo, func(i int) bool { return p.index(lo+i) >= index })
	if i == hi || p.index(i) != index {
		return 0
	}
	return p.weightAt(i)
}

// pageEnds returns the last node of each page in the block of pageNodes in which node lies. No page spans two blocks.
func (b *base) pageEnds(family byte, node uint32) (*[]uint32, error) {
	first := node / pageNodes * pageNodes
	return storage.Cached(b.artefact, family+toDirectory, first, func() (*[]uint32, int, error) {
		var lasts []uint32
		for next := first; next-first < min(pageNodes, b.Nodes-first); {
			key, err := b.artefact.SeekKey(pageKey(family, next, 0))
			if err != nil {
				return nil, 0, err
			}
			if len(key) != pageKeyBytes || key[0] != family || binary.BigEndian.Uint32(key[1:]) < next {
				return nil, 0, b.artefact.Damaged(errPage)
			}
			lasts = append(lasts, binary.BigEndian.Uint32(key[1:]))
			next = lasts[len(lasts)-1] + 1
		}
		return &lasts, 4 * cap(lasts), nil
	})
}

// packed returns the page with a part of the list of node.
func (b *base) packed(family byte, node, part uint32) (*packedPage, error) {
	lasts, err := b.pageEnds(family, node)
	if err != nil {
		return nil, err
	}
	i, _ := slices.BinarySearch(*lasts, node)
	last := (*lasts)[i]
	p, err := storage.Cached(b.artefact, family, arcKey(last, part), func() (*packedPage, int, error) {
		value, err := b.artefact.Get(pageKey(family, last, part), new([]byte))
		if err != nil {
			return nil, 0, err
		}
		p := new(packedPage)
		p.indexes, p.weights, err = p.parse(last, value, &p.set)
		if err != nil {
			return nil, 0, b.artefact.Damaged(err)
		}
		const perContainer = 64 // of the bitmap, which has one for each 2¹⁶ nodes at most
		return p, cap(value) + 4*cap(p.ends) + perContainer*min(int(b.Nodes>>16), len(p.indexes)), nil
	})
	if err == nil && node < p.first {
		err = b.artefact.Damaged(errPage)
	}
	return p, err
}

// A packedCursor implements Lists for a base, through the cache.
type packedCursor struct {
	base    *base
	family  byte
	columns []uint32
	to      []uint32
	weight  []float32
}

// List implements Lister.
func (c *packedCursor) List(node uint32) ([]uint32, []float32, error) {
	err := c.Parts(node, nil)
	return c.to, c.weight, err
}

// Parts implements Lists. Without each, it collects the whole list.
func (c *packedCursor) Parts(node uint32, each func(to []uint32, weight []float32) bool) error {
	for part := uint32(0); ; part++ {
		p, err := c.base.packed(c.family, node, part)
		if err != nil {
			return err
		}
		if part == 0 || each != nil {
			c.to = c.to[:0]
			c.weight = c.weight[:0]
		}
		if err := c.unpack(p, node); err != nil {
			return c.base.artefact.Damaged(err)
		}
		if each != nil && !each(c.to, c.weight) || !p.continues {
			return nil
		}
	}
}

// unpack appends the entries that a page has of a list.
func (c *packedCursor) unpack(p *packedPage, node uint32) error {
	const mostSelected = 128 // entries, beyond which listing the whole set costs less
	lo, hi := p.bounds(node)
	c.columns = c.columns[:0]
	if hi-lo > mostSelected {
		c.columns = flat.Resize(c.columns, int(p.set.GetCardinality()))
		p.set.ToExistingArray(&c.columns)
	}
	c.to = slices.Grow(c.to, hi-lo)
	for i := lo; i < hi; i++ {
		if index := p.index(i); int(index) < len(c.columns) {
			c.to = append(c.to, c.columns[index])
		} else if to, err := p.set.Select(index); err == nil {
			c.to = append(c.to, to)
		} else {
			return errPage
		}
		if len(p.weights) > 0 {
			c.weight = append(c.weight, p.weightAt(i))
		}
	}
	return nil
}

// A prober finds the weights of single links of a graph, by stable numbers. It is fastest in the order of their keys.
type prober struct {
	graph   *Graph
	changes *overlay
	last    uint64 // the key that the base was last asked for
	part    uint32 // in which that lay
}

func newProber(g *Graph) *prober { return &prober{graph: g, changes: newOverlay(g.layers, familyOut)} }

// weight returns 0 for a link that the graph lacks.
func (p *prober) weight(key uint64) (float32, error) {
	from, to := arcEnds(key)
	if max(from, to) >= p.graph.numbers() {
		return 0, nil
	}
	p.changes.seek(key)
	switch {
	case p.changes.key == key:
		return p.changes.weight, nil
	case p.changes.err != nil || max(from, to) >= p.graph.base.Nodes:
		return 0, p.changes.err
	case key < p.last || uint32(p.last>>32) != from:
		p.part = 0
	}
	p.last = key
	for ; ; p.part++ {
		page, err := p.graph.base.packed(familyOut, from, p.part)
		if err != nil {
			return 0, err
		}
		if !page.continues || to <= page.set.Maximum() {
			return page.weightOf(from, to), nil
		}
	}
}
