package index

// This file finds the page that has a list, and shares it through the cache.

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/kithdb/kithdb/storage"
)

// A pageCache finds the pages of one family of lists. Each block of pageNodes lists has slots for its first few pages.
type pageCache struct {
	artefact *storage.Artefact
	family   byte
	lists    uint32
	ends     storage.Shelf[[]uint32]
	pages    storage.Shelf[page]
	perBlock int
}

// toUnshelved is added to a family's letter. The cache keeps the pages that have no slot under the sum.
const toUnshelved = 0x80

// newPageCache is for so many lists with about so many entries. All callers give the same counts for one family.
func newPageCache(a *storage.Artefact, family byte, lists uint32, entries int64) *pageCache {
	blocks := int(lists/pageNodes) + 1
	perBlock := 2 * (1 + int(entries/pageArcs)/blocks) // twice as many as the usual block has
	return &pageCache{
		artefact: a,
		family:   family,
		lists:    lists,
		ends:     storage.NewShelf[[]uint32](a, family+toDirectory, blocks),
		pages:    storage.NewShelf[page](a, family, blocks*perBlock),
		perBlock: perBlock,
	}
}

// pageEnds returns the last node of each page in the block of pageNodes in which node lies. No page spans two blocks.
func (c *pageCache) pageEnds(node uint32) (*[]uint32, error) {
	first := node / pageNodes * pageNodes
	return c.ends.Page(int(node/pageNodes), func() (*[]uint32, int, error) {
		var lasts []uint32
		for next := first; next-first < min(pageNodes, c.lists-first); {
			key, err := c.artefact.SeekKey(pageKey(c.family, next, 0))
			if err != nil {
				return nil, 0, err
			}
			if len(key) != pageKeyBytes || key[0] != c.family || binary.BigEndian.Uint32(key[1:]) < next {
				return nil, 0, c.artefact.Damaged(errPage)
			}
			lasts = append(lasts, binary.BigEndian.Uint32(key[1:]))
			next = lasts[len(lasts)-1] + 1
		}
		return &lasts, 4 * cap(lasts), nil
	})
}

// decoders keeps the scratch of pageDecoder from one miss to the next.
var decoders = sync.Pool{New: func() any { return new(pageDecoder) }}

// page returns the page with a part of the list of node. It is shared and must not be changed.
func (c *pageCache) page(node, part uint32) (*page, error) {
	lasts, err := c.pageEnds(node)
	if err != nil {
		return nil, err
	}
	i, _ := slices.BinarySearch(*lasts, node)
	decode := func() (*page, int, error) {
		d := decoders.Get().(*pageDecoder)
		defer decoders.Put(d)
		p := new(page)
		err := d.read(p, c.artefact, c.family, node, part)
		return p, 4 * (cap(p.ends) + cap(p.to) + cap(p.weight)), err
	}
	if part == 0 && i < c.perBlock {
		return c.pages.Page(int(node/pageNodes)*c.perBlock+i, decode)
	}
	return storage.Cached(c.artefact, c.family+toUnshelved, arcKey((*lasts)[i], part), decode)
}
