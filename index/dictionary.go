package index

// This file has the dictionary, which translates between ids and node numbers.

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/kithdb/kithdb/internal/wire"
	"github.com/kithdb/kithdb/storage"
)

// idsPerPage ids share a page of the dictionary. Node numbers follow the sorted ids, integers before text,
// so one sequence of pages answers in both directions.
const idsPerPage = 256

// ErrNodeNotFound means that no node has the id.
var ErrNodeNotFound = errors.New("no such node")

// An idPage is a decoded page of the dictionary.
type idPage struct {
	integers []int64
	text     []byte
	ends     []uint32 // where each id in text ends
}

func (p *idPage) len() int { return len(p.integers) + len(p.ends) }

func (p *idPage) textAt(i int) []byte {
	if i == 0 {
		return p.text[:p.ends[0]]
	}
	return p.text[p.ends[i-1]:p.ends[i]]
}

// at shares the memory of the page.
func (p *idPage) at(i int) nodeID {
	if i < len(p.integers) {
		return nodeID{integer: p.integers[i]}
	}
	return nodeID{text: p.textAt(i - len(p.integers))}
}

// encode writes integers as gaps, and texts front-coded: the length that each shares with the one before, and the rest.
func (p *idPage) encode(b []byte) []byte {
	b = binary.AppendUvarint(binary.AppendUvarint(b, uint64(len(p.integers))), uint64(len(p.ends)))
	previous := int64(0)
	for _, v := range p.integers {
		b = binary.AppendUvarint(b, uint64(v-previous))
		previous = v
	}
	var before []byte
	for i := range p.ends {
		id := p.textAt(i)
		shared := 0
		for shared < min(len(id), len(before)) && id[shared] == before[shared] {
			shared++
		}
		b = binary.AppendUvarint(binary.AppendUvarint(b, uint64(shared)), uint64(len(id)-shared))
		b = append(b, id[shared:]...)
		before = id
	}
	return b
}

func (p *idPage) decode(value []byte) error {
	r := wire.Reader{Data: value}
	integers := r.Uvarint()
	texts := r.Uvarint()
	if integers > idsPerPage || texts > idsPerPage {
		return errPage
	}
	p.integers = slices.Grow(p.integers[:0], int(integers))
	p.text = p.text[:0]
	p.ends = slices.Grow(p.ends[:0], int(texts))
	previous := int64(0)
	for range integers {
		previous += int64(r.Uvarint())
		p.integers = append(p.integers, previous)
	}
	var before []byte
	for i := range int(texts) {
		shared := min(r.Uvarint(), uint64(len(before)))
		p.text = append(append(p.text, before[:shared]...), r.Take(r.Uvarint())...)
		p.ends = append(p.ends, uint32(len(p.text)))
		before = p.textAt(i)
	}
	if r.Short {
		return errPage
	}
	return nil
}

// A dictionaryWriter stores ids that come in order.
type dictionaryWriter struct {
	out   *storage.Builder
	page  idPage
	pages uint32
	value []byte
}

func (w *dictionaryWriter) add(integer int64, text []byte) error {
	p := &w.page
	if text == nil {
		p.integers = append(p.integers, integer)
	} else {
		p.text = append(p.text, text...)
		p.ends = append(p.ends, uint32(len(p.text)))
	}
	if p.len() == idsPerPage {
		return w.flush()
	}
	return nil
}

func (w *dictionaryWriter) flush() error {
	p := &w.page
	if p.len() == 0 {
		return nil
	}
	w.value = p.encode(w.value[:0])
	w.pages++
	*p = idPage{p.integers[:0], p.text[:0], p.ends[:0]}
	return w.out.Add(storage.Key(familyIDs, w.pages-1), w.value)
}

func (b *base) readIDs(p *idPage, number uint32, buf *[]byte) error {
	value, err := b.artefact.Get(storage.Key(familyIDs, number), buf)
	if err != nil {
		return err
	}
	if p.decode(value) != nil || p.len() != int(min(idsPerPage, b.Nodes-number*idsPerPage)) {
		return b.artefact.Damaged(errPage)
	}
	return nil
}

func (b *base) cachedIDs(number uint32) (*idPage, error) {
	return b.ids.Page(int(number), func() (*idPage, int, error) {
		p := new(idPage)
		err := b.readIDs(p, number, new([]byte))
		return p, 8*cap(p.integers) + cap(p.text) + 4*cap(p.ends), err
	})
}

// idOf returns the id of a node, from the pages of the base that page gives unless the node is new.
func (g *Graph) idOf(node uint32, page func(number uint32) (*idPage, error)) (nodeID, error) {
	order, err := g.numbering()
	if err != nil {
		return nodeID{}, err
	}
	number, added := order.number(node)
	if added != nil {
		return added.id, nil
	}
	p, err := page(number / idsPerPage)
	if err != nil {
		return nodeID{}, err
	}
	return p.at(int(number % idsPerPage)), nil
}

// ID returns the id of a node.
func (g *Graph) ID(node uint32) (string, error) {
	id, err := g.idOf(node, g.base.cachedIDs)
	if err != nil {
		return "", err
	}
	var buf [24]byte
	return string(id.appendTo(buf[:0])), nil
}

// Number returns the number of the node with this id, or ErrNodeNotFound.
func (g *Graph) Number(id string) (uint32, error) {
	node, found, err := g.Search(id)
	if err == nil && !found {
		err = fmt.Errorf("node %q: %w", id, ErrNodeNotFound)
	}
	return node, err
}

// Search returns the number of the first node whose id does not sort before id, and whether the two are equal.
func (g *Graph) Search(id string) (node uint32, found bool, err error) {
	order, err := g.numbering()
	if err != nil {
		return 0, false, err
	}
	parsed := parseID([]byte(id))
	place, inBase, err := g.base.search(parsed)
	if err != nil {
		return 0, false, err
	}
	node, found = order.search(parsed, place, inBase)
	return node, found, nil
}

// An IDScanner returns ids for nodes that come in rising order, without filling the cache.
type IDScanner struct {
	graph   *Graph
	page    idPage
	number  uint32 // of the page, if it is loaded
	loaded  bool
	buf, id []byte
}

// ScanIDs returns a scanner for one goroutine.
func (g *Graph) ScanIDs() *IDScanner { return &IDScanner{graph: g} }

// ID returns the id of a node. It is valid until the next call.
func (s *IDScanner) ID(node uint32) ([]byte, error) {
	id, err := s.at(node)
	if err != nil {
		return nil, err
	}
	s.id = id.appendTo(s.id[:0])
	return s.id, nil
}

func (s *IDScanner) at(node uint32) (nodeID, error) { return s.graph.idOf(node, s.load) }

func (s *IDScanner) load(number uint32) (*idPage, error) {
	if !s.loaded || s.number != number {
		s.loaded = false
		if err := s.graph.base.readIDs(&s.page, number, &s.buf); err != nil {
			return nil, err
		}
		s.number = number
		s.loaded = true
	}
	return &s.page, nil
}
