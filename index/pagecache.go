package index

// This file finds the page of a node in a base, and shares it through the cache.

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/kithdb/kithdb/storage"
)

// pageShelves find the cached pages of one family. Each block of pageNodes has a slot for each of its first few pages.
type pageShelves struct {
	ends     storage.Shelf[[]uint32]
	pages    storage.Shelf[page]
	perBlock int
}

func newPageShelves(b *base, family byte) pageShelves {
	blocks := int(b.Nodes/pageNodes) + 1
	perBlock := 2 * (1 + int(b.Arcs()/pageArcs)/blocks) // twice as many as the usual block has
	return pageShelves{
		ends:     storage.NewShelf[[]uint32](b.artefact, family+toDirectory, blocks),
		pages:    storage.NewShelf[page](b.artefact, family, blocks*perBlock),
		perBlock: perBlock,
	}
}

func (b *base) shelves(family byte) *pageShelves {
	if family == familyIn {
		return &b.in
	}
	return &b.out
}

// toUnshelved gives the family under which the cache keeps the pages that have no slot.
const toUnshelved = 0x80

// pageEnds returns the last node of each page in the block of pageNodes in which node lies. No page spans two blocks.
func (b *base) pageEnds(family byte, node uint32) (*[]uint32, error) {
	first := node / pageNodes * pageNodes
	return b.shelves(family).ends.Page(int(node/pageNodes), func() (*[]uint32, int, error) {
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

// decoders keeps the scratch of pageDecoder from one miss to the next.
var decoders = sync.Pool{New: func() any { return new(pageDecoder) }}

// cachedPage returns the page with a part of the list of node. It is shared and must not be changed.
func (b *base) cachedPage(family byte, node, part uint32) (*page, error) {
	lasts, err := b.pageEnds(family, node)
	if err != nil {
		return nil, err
	}
	i, _ := slices.BinarySearch(*lasts, node)
	decode := func() (*page, int, error) {
		d := decoders.Get().(*pageDecoder)
		defer decoders.Put(d)
		p := new(page)
		err := d.read(p, b.artefact, family, node, part)
		return p, 4 * (cap(p.ends) + cap(p.to) + cap(p.weight)), err
	}
	if s := b.shelves(family); part == 0 && i < s.perBlock {
		return s.pages.Page(int(node/pageNodes)*s.perBlock+i, decode)
	}
	return storage.Cached(b.artefact, family+toUnshelved, arcKey((*lasts)[i], part), decode)
}
