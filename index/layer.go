package index

// This file has the stored form of a layer: some changes over a base graph and the layers below.
//
// Layers name nodes by stable numbers: those of the base, and after them the new ids in the order of their arrival.
// An id that is removed and comes back gets a new one.

import (
	"encoding/binary"

	"github.com/kithdb/kithdb/storage"
)

// LayerKind is the kind of a layer's artefact.
const LayerKind = "changes"

const (
	// toDirectory is added to a family's letter, and gives that of its directory: a key for each of its pages.
	// A layer stores that for familyIn and familyOut, and a base keeps it only in the cache.
	toDirectory = 'a' - 'A'
	familyNodes = 'v'
)

// LayerInfo describes a layer. The Info around it describes the whole graph up to that layer.
type LayerInfo struct {
	Records int64 `json:"records"` // arcs and nodes in this layer
	Longest int   `json:"longest"` // the most links that it gives one node
	// Numbers counts the stable numbers so far, and NodeBytes the memory that the new and removed nodes so far take.
	Numbers   uint32 `json:"numbers"`
	NodeBytes int64  `json:"node_bytes"`
}

// A layer is one set of changes.
type layer struct {
	LayerInfo
	layerContent
}

// A layerContent is a storedLayer or a heldLayer. What it returns is shared and must not be changed.
type layerContent interface {
	arcs(family byte) (arcPages, error)
	nodes() (*nodeChanges, error)
}

// arcPages are one family of a layer.
type arcPages struct {
	lasts []uint64 // the last key of each page
	page  func(number int) (*arcPage, error)
}

// A storedLayer reads an artefact of changes.
type storedLayer struct{ artefact *storage.Artefact }

func (l storedLayer) arcs(family byte) (arcPages, error) {
	lasts, err := l.directory(family)
	if err != nil {
		return arcPages{}, err
	}
	shelf := storage.NewShelf[arcPage](l.artefact, family, len(*lasts))
	return arcPages{*lasts, func(number int) (*arcPage, error) {
		return shelf.Page(number, func() (*arcPage, int, error) { return l.readPage(family, number) })
	}}, nil
}

func (l storedLayer) readPage(family byte, number int) (p *arcPage, bytes int, err error) {
	value, err := l.artefact.Get(storage.Key(family, uint32(number)), new([]byte))
	if err != nil {
		return nil, 0, err
	}
	p, err = decodeArcPage(value)
	if err != nil {
		return nil, 0, l.artefact.Damaged(err)
	}
	return p, arcBytes * len(p.keys), nil
}

// directory returns the last key of each page of a family.
func (l storedLayer) directory(family byte) (*[]uint64, error) {
	return storage.Cached(l.artefact, family+toDirectory, 0, func() (*[]uint64, int, error) {
		data, err := l.artefact.Long(family + toDirectory)
		lasts := make([]uint64, len(data)/8)
		for i := range lasts {
			lasts[i] = binary.LittleEndian.Uint64(data[8*i:])
		}
		return &lasts, len(data), err
	})
}
