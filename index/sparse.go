package index

// This file decodes single lists of a page, for a reader that wants few of them.

import (
	"encoding/binary"

	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/storage"
)

// A sparsePage has the entries of a page as they are stored.
type sparsePage struct {
	indexes    []byte
	weights    []byte
	containers []storedContainer // without data once they are decoded
	columns    []uint32
	to         []uint32
	weight     []float32
}

func (p *sparsePage) open(indexes, weights, set []byte) error {
	p.indexes, p.weights = indexes, weights
	p.containers = p.containers[:0]
	count, err := scanSet(set, len(indexes)/2, func(c storedContainer) int {
		p.containers = append(p.containers, c)
		return storedSize(c.numbers, c.hasRuns, c.data)
	})
	p.columns = flat.Resize(p.columns, count)
	return err
}

// entries returns those of one list. It reads arrays in place, and decodes other containers when it first needs them.
func (p *sparsePage) entries(lo, hi uint32) ([]uint32, error) {
	p.to = flat.Resize(p.to, int(hi-lo))
	to, indexes := p.to, p.indexes[2*lo:2*hi]
	for i := 0; i < len(p.containers) && len(to) > 0; i++ {
		c := &p.containers[i]
		inPlace := !c.hasRuns && c.numbers <= mostInArray
		for ; len(to) > 0; to, indexes = to[1:], indexes[2:] {
			at := int(binary.LittleEndian.Uint16(indexes)) - c.first
			if uint(at) >= uint(c.numbers) {
				break
			}
			if inPlace {
				to[0] = c.high | uint32(binary.LittleEndian.Uint16(c.data[2*at:]))
				continue
			}
			if c.data != nil {
				if c.decode(p.columns) == 0 {
					return nil, errPage
				}
				c.data = nil
			}
			to[0] = p.columns[c.first+at]
		}
	}
	if len(to) > 0 {
		return nil, errPage
	}
	return p.to, nil
}

// weightsOf returns those of one list, if the page has any.
func (p *sparsePage) weightsOf(lo, hi uint32) []float32 {
	if len(p.weights) == 0 {
		return nil
	}
	p.weight = decodeWeights(p.weight, p.weights[4*lo:4*hi])
	return p.weight
}

// NewSparseCursor is NewCursor for a few lists of each page.
func NewSparseCursor(from *storage.Artefact, family byte) *Cursor {
	c := NewCursor(from, family)
	c.decoder.codec.sparse = new(sparsePage)
	return c
}

// Sparse returns the same graph with cursors for a few lists of each page. They keep nothing in the cache.
// It is open as long as g is, and is not closed itself.
func (g *Graph) Sparse() *Graph {
	view := g.Once()
	view.atRandom = false
	view.sparse = true
	return view
}
