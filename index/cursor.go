package index

// This file reads stored lists.

import (
	"encoding/binary"
	"fmt"

	"github.com/kithdb/kithdb/storage"
)

// A Cursor reads the lists that a ListWriter stored.
type Cursor struct {
	from    *storage.Artefact
	family  byte
	cached  *pageCache // or nil
	decoder pageDecoder
	own     page
	page    *page    // that is loaded, or nil
	to      []uint32 // a list that spans pages
	weight  []float32
}

// NewCursor returns a cursor on one family of an artefact.
func NewCursor(from *storage.Artefact, family byte) *Cursor {
	return &Cursor{from: from, family: family}
}

// NewCachedCursor returns a cursor for a few lists here and there, in a family of so many. It shares its pages through the
// cache, so its lists must not be changed.
func NewCachedCursor(from *storage.Artefact, family byte, lists uint32) *Cursor {
	return &Cursor{from: from, family: family, cached: newPageCache(from, family, lists, 0)}
}

// load makes c.page the given part of the list of node.
func (c *Cursor) load(node, part uint32) (err error) {
	p := c.page
	switch {
	case p != nil && p.part == part && p.has(node):
		return nil
	case c.cached != nil:
		p, err = c.cached.page(node, part)
	default:
		p = &c.own
		err = c.decoder.read(p, c.from, c.family, node, part)
	}
	c.page = nil
	if err == nil {
		c.page = p
	}
	return err
}

// A pageDecoder is the scratch for reading pages.
type pageDecoder struct {
	codec pageCodec
	buf   []byte
	once  bool // no page will be asked for again soon
}

// read fills p with the given part of the list of node.
func (d *pageDecoder) read(p *page, from *storage.Artefact, family byte, node, part uint32) error {
	seek := from.Seek
	if d.once {
		seek = from.SeekOnward
	}
	key, value, err := seek(pageKey(family, node, part), &d.buf)
	if err != nil {
		return err
	}
	if len(key) == pageKeyBytes && key[0] == family && binary.BigEndian.Uint32(key[5:]) == part {
		if err := d.codec.decode(p, binary.BigEndian.Uint32(key[1:]), value); err != nil {
			return from.Damaged(err)
		}
		p.part = part
		if p.has(node) {
			return nil
		}
	}
	return from.Damaged(fmt.Errorf("a page of family %c is missing", family))
}

// Parts implements Lists.
func (c *Cursor) Parts(node uint32, each func(to []uint32, weight []float32) bool) error {
	for part := uint32(0); ; part++ {
		if err := c.load(node, part); err != nil {
			return err
		}
		to, weight, err := c.loaded(node)
		if err != nil || !each(to, weight) || !c.page.continues {
			return err
		}
	}
}

// loaded returns the part of the list of node that lies in c.page.
func (c *Cursor) loaded(node uint32) (to []uint32, weight []float32, err error) {
	sparse := c.decoder.codec.sparse
	if sparse == nil {
		to, weight = c.page.list(node)
		return to, weight, nil
	}
	to, err = sparse.entries(c.page.bounds(node))
	if err != nil {
		return nil, nil, c.from.Damaged(err)
	}
	return to, sparse.weightsOf(c.page.bounds(node)), nil
}

// List implements Lister.
func (c *Cursor) List(node uint32) (to []uint32, weight []float32, err error) {
	if err := c.load(node, 0); err != nil {
		return nil, nil, err
	}
	if !c.page.continues {
		return c.loaded(node)
	}
	c.to = c.to[:0]
	c.weight = c.weight[:0]
	err = c.Parts(node, func(to []uint32, weight []float32) bool {
		c.to = append(c.to, to...)
		c.weight = append(c.weight, weight...)
		return true
	})
	return c.to, c.weight, err
}
