package index

// This file cuts sorted lists into pages, and stores them.

import (
	"encoding/binary"
	"slices"

	"github.com/kithdb/kithdb/internal/parallel"
	"github.com/kithdb/kithdb/storage"
)

const (
	mostThreads = 8               // of one step of an ingest; their buffers lie outside the budget
	pagesAtOnce = 2 * mostThreads // that are encoded side by side
)

// A ListWriter stores one sorted list for each node as a family of pages.
type ListWriter struct {
	out      *storage.Builder
	family   byte
	weighted bool
	node     uint32 // whose list is open
	pages    [pagesAtOnce]page
	values   [pagesAtOnce][]byte
	full     int // pages that wait to be encoded; the next is open
	codecs   []pageCodec
	stored   int64 // bytes
}

// NewListWriter begins the family in out, encoding on the given threads.
func NewListWriter(out *storage.Builder, family byte, weighted bool, threads int) *ListWriter {
	return &ListWriter{out: out, family: family, weighted: weighted, codecs: make([]pageCodec, min(threads, mostThreads))}
}

// Add appends an entry to the list of node. Calls come in rising order of node and then of entry.
func (w *ListWriter) Add(node, to uint32, weight float32) error {
	if node != w.node || len(w.pages[w.full].to) == pageArcs {
		if err := w.makeRoom(node); err != nil {
			return err
		}
	}
	p := &w.pages[w.full]
	p.to = append(p.to, to)
	if w.weighted {
		p.weight = append(p.weight, weight)
	}
	return nil
}

// AddAll is Add for some entries in a row.
func (w *ListWriter) AddAll(node uint32, to []uint32, weights []float32) error {
	for len(to) > 0 {
		if err := w.makeRoom(node); err != nil {
			return err
		}
		p := &w.pages[w.full]
		n := min(len(to), pageArcs-len(p.to))
		p.to = append(p.to, to[:n]...)
		to = to[n:]
		if w.weighted {
			p.weight = append(p.weight, weights[:n]...)
			weights = weights[n:]
		}
	}
	return nil
}

// addKeys is Add for entries without weights, which are the bits of the keys under mask.
func (w *ListWriter) addKeys(node uint32, keys []uint64, mask uint64) error {
	for len(keys) > 0 {
		if err := w.makeRoom(node); err != nil {
			return err
		}
		p := &w.pages[w.full]
		had := len(p.to)
		n := min(len(keys), pageArcs-len(p.to))
		p.to = slices.Grow(p.to, n)[:had+n]
		to := p.to[had:][:n]
		for i, key := range keys[:n] {
			to[i] = uint32(key & mask)
		}
		keys = keys[n:]
	}
	return nil
}

// makeRoom opens the list of node, on a page that has room for an entry.
func (w *ListWriter) makeRoom(node uint32) error {
	if err := w.skipTo(node); err != nil {
		return err
	}
	p := &w.pages[w.full]
	if len(p.to) < pageArcs {
		return nil
	}
	if len(p.ends) == 0 { // the list fills a page by itself
		p.ends = append(p.ends, pageArcs)
		p.continues = true
		return w.nextPage(p.part + 1)
	}
	// The open list moves to a page of its own. Its entries stay readable beyond the shortened slices.
	start := p.ends[len(p.ends)-1]
	to := p.to[start:]
	weight := p.weight[min(int(start), len(p.weight)):]
	p.to = p.to[:start]
	p.weight = p.weight[:len(p.weight)-len(weight)]
	err := w.nextPage(0)
	p = &w.pages[w.full]
	p.to = append(p.to, to...)
	p.weight = append(p.weight, weight...)
	if err != nil {
		return err
	}
	return w.makeRoom(node)
}

// skipTo ends the lists of all nodes before node.
func (w *ListWriter) skipTo(node uint32) error {
	for w.node < node {
		p := &w.pages[w.full]
		p.ends = append(p.ends, uint32(len(p.to)))
		w.node++
		if w.node%pageNodes == 0 || p.part > 0 {
			if err := w.nextPage(0); err != nil {
				return err
			}
		}
	}
	return nil
}

// nextPage ends the open page and begins the next.
func (w *ListWriter) nextPage(part uint32) (err error) {
	w.full++
	if w.full == pagesAtOnce {
		err = w.flush()
	}
	p := &w.pages[w.full]
	*p = page{first: w.node, part: part, ends: p.ends[:0], to: p.to[:0], weight: p.weight[:0]}
	return err
}

// flush encodes and stores the full pages.
func (w *ListWriter) flush() error {
	pages := w.pages[:w.full]
	w.full = 0
	err := parallel.For(len(w.codecs), len(pages), func(thread, i int) error {
		w.values[i] = w.codecs[thread].encode(&pages[i], w.values[i][:0])
		return nil
	})
	for i := 0; err == nil && i < len(pages); i++ {
		err = w.out.Add(pageKey(w.family, pages[i].last(), pages[i].part), w.values[i])
		w.stored += int64(len(w.values[i]))
	}
	return err
}

// pageKeyBytes is a family, a node and a part.
const pageKeyBytes = 1 + 4 + 4

// pageKey names a page by its last node, so that seeking a node finds its page.
func pageKey(family byte, last, part uint32) []byte {
	return binary.BigEndian.AppendUint32(storage.Key(family, last), part)
}

// Finish ends the family, which has lists for the given number of nodes.
func (w *ListWriter) Finish(nodes uint32) error {
	if err := w.skipTo(nodes); err != nil {
		return err
	}
	if len(w.pages[w.full].ends) > 0 {
		w.full++
	}
	return w.flush()
}
