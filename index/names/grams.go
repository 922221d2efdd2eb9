package names

// This file has the index of n-grams. For each gram it lists the blocks in which some folded name holds it, and likewise
// for the ids, so that a search reads only the blocks that have all the grams of its pattern.
//
// A gram is a run of one, two or four bytes. Runs of three would be too common: in ordinary names, one block in ten has
// all those of a word such as "nationer". A pattern of three bytes unites the lists of the grams that start with it.
// The start of each word has a longer gram too, or else the many "national" and "Senator" would seem to hold " nator".

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math/bits"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/ident"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/vec"
	"github.com/kithdb/kithdb/internal/wire"
	"github.com/kithdb/kithdb/internal/work"
	"github.com/kithdb/kithdb/storage"
)

const (
	// The number of a gram's list is its first three bytes, and the low bits of any fourth.
	fourthBits = 6
	// That leaves two bits for these.
	ofHash = 1 << 30
	ofID   = 1 << 31
	// A whole text is hashed to one of so many lists. With its grams, that leaves the search for one name a few blocks.
	wholeLists = 1 << 15
	// The start of a word is so many bytes, with the mark or space before it. It is hashed to one of the next lists.
	wordStart = 6
	wordLists = 1 << 20
	// mostPieces holds the lists of whole texts, and the grams that are common in several languages.
	mostPieces  = 1 << 19
	leastPieces = 1 << 10
)

// listOfWhole returns the number of the list of a folded text with its marks.
func listOfWhole(text []byte) uint32 {
	return ofHash | crc32.Checksum(text, castagnoli)%wholeLists
}

// listOfWordStart returns the number of the list of the word that text starts with, if it has one.
func listOfWordStart(text []byte) (list uint32, ok bool) {
	if len(text) < wordStart || text[0] != startMark && text[0] != ' ' {
		return 0, false
	}
	return ofHash | (wholeLists + crc32.Checksum(text[:wordStart], castagnoli)%wordLists), true
}

// listOfFour returns the number of the list of four bytes, of which the first is the highest.
func listOfFour(gram uint32) uint32 { return gram>>8<<fourthBits | gram%(1<<fourthBits) }

// A gramWriter collects the lists a piece at a time, and sorts the pieces.
type gramWriter struct {
	space  *work.Space
	pieces []listPiece // a hash table with linear probing, which is emptied when it is three quarters full
	width  uint        // of a place in it, in bits
	used   int
	mail   *extsort.Mailbox
	folded []byte
	above  [2]foldedText // the last name and the last id
	lists  []uint32      // of one text
	homes  []uint32      // of those lists
}

type foldedText struct {
	text  []byte
	block uint32
}

// A listPiece is the end of a list: a block, and the gaps to those after it. It is half a cache line.
type listPiece struct {
	list   uint32 // or 0 in a free slot, since no gram has a zero byte
	after  uint32 // one more than the list's last block
	length uint8
	gaps   [23]byte
}

func newGramWriter(s *work.Space, nodes uint32) (*gramWriter, error) {
	const usualBytes = 32 // for each node; a guess, which only sizes the buffers
	slots := min(max(min(usualBytes*int64(nodes), s.Room()/4/int64(flat.Size[listPiece]())), leastPieces), mostPieces)
	w := &gramWriter{space: s, width: uint(bits.Len64(uint64(slots)) - 1)}
	var err error
	w.pieces, err = arena.Alloc[listPiece](s.Arena, 1<<w.width, "the index of names")
	if err != nil {
		return nil, err
	}
	w.mail, err = extsort.NewMailbox(s, int64(nodes)+slots, usualBytes*int64(nodes), s.Room()/3)
	return w, err
}

// add notes the texts of a row. Blocks come in rising order.
func (w *gramWriter) add(block uint32, id, name []byte) error {
	_, isInteger := ident.Integer(id)
	if err := w.addText(block, id, ofID, !isInteger); err != nil || len(name) == 0 { // the dictionary finds a whole integer
		return err
	}
	return w.addText(block, name, 0, true)
}

func (w *gramWriter) addText(block uint32, text []byte, of uint32, whole bool) error {
	w.folded = appendFolded(w.folded[:0], text)
	lists := w.lists[:0]
	if whole {
		lists = append(lists, listOfWhole(w.folded))
	}
	known := w.above[of/ofID].replace(w.folded, block) // ids come in order, so few of their grams are new to the block
	last := uint32(0)                                  // bytes, the newest lowest
	for i, c := range w.folded {
		last = last<<8 | uint32(c)
		if i >= known {
			lists = append(lists, last&0xff<<fourthBits, last&0xffff<<fourthBits)
		}
		if i >= max(3, known) {
			lists = append(lists, listOfFour(last))
		}
		if list, ok := listOfWordStart(w.folded[i:]); ok && i+wordStart > known {
			lists = append(lists, list)
		}
	}
	w.lists = append(lists, listOfFour(last<<8)) // so that the last three bytes start a gram too
	w.homes = w.homes[:0]
	for _, list := range w.lists {
		w.homes = append(w.homes, uint32(keyed.Spread(uint64(of|list), w.width)))
	}
	vec.Prefetch(w.pieces, w.homes)
	for i, list := range w.lists {
		if p := w.pieceOf(of|list, int(w.homes[i])); p.after <= block {
			if err := w.note(p, of|list, block); err != nil {
				return err
			}
		}
	}
	return nil
}

// replace takes the next text, and returns the length of the start that it shares with the last one of its block.
func (f *foldedText) replace(text []byte, block uint32) (shared int) {
	for block == f.block && shared < min(len(text), len(f.text)) && text[shared] == f.text[shared] {
		shared++
	}
	f.text = append(f.text[:0], text...)
	f.block = block
	return shared
}

// pieceOf returns the slot that has a list, or the free one that would, from its home on.
func (w *gramWriter) pieceOf(list uint32, at int) *listPiece {
	for w.pieces[at].list != list && w.pieces[at].list != 0 {
		at = (at + 1) & (len(w.pieces) - 1)
	}
	return &w.pieces[at]
}

// note adds a block to a piece that lacks it.
func (w *gramWriter) note(p *listPiece, list, block uint32) error {
	if p.list == 0 {
		p.list = list
		w.used++
	}
	gap := block
	if p.length > 0 {
		gap -= p.after
	}
	p.length += uint8(binary.PutUvarint(p.gaps[p.length:], uint64(gap)))
	p.after = block + 1
	switch {
	case w.used > len(w.pieces)/4*3:
		return w.sendAll()
	case int(p.length)+binary.MaxVarintLen32 > len(p.gaps):
		return w.send(p)
	}
	return nil
}

func (w *gramWriter) send(p *listPiece) error {
	gaps := p.gaps[:p.length]
	p.length = 0
	return w.mail.Send(p.list, gaps)
}

func (w *gramWriter) sendAll() (err error) {
	for i := 0; err == nil && i < len(w.pieces); i++ {
		if w.pieces[i].length > 0 {
			err = w.send(&w.pieces[i])
		}
	}
	clear(w.pieces)
	w.used = 0
	return err
}

// write stores each list that has a block, as a roaring bitmap.
func (w *gramWriter) write(out *storage.Builder) error {
	if err := w.sendAll(); err != nil {
		return err
	}
	arena.Release(w.space.Arena, w.pieces)
	var (
		open   uint32
		blocks = roaring.New()
		piece  []uint32
		value  bytes.Buffer
	)
	flush := func() error {
		if blocks.IsEmpty() {
			return nil
		}
		value.Reset()
		blocks.RunOptimize()
		_, _ = blocks.WriteTo(&value) // a buffer takes everything
		blocks.Clear()
		return out.Add(storage.Key(familyGrams, open), value.Bytes())
	}
	err := w.mail.Drain(func(list uint32, gaps []byte) (err error) {
		if list != open {
			err = flush()
			open = list
		}
		piece = piece[:0]
		after := uint32(0)
		for r := (wire.Reader{Data: gaps}); len(r.Data) > 0; {
			after += uint32(r.Uvarint()) + 1
			piece = append(piece, after-1)
		}
		blocks.AddMany(piece)
		return err
	})
	if err != nil {
		return err
	}
	return flush()
}

// mostGrams of a pattern leave so few blocks that further ones cost more than they save.
const mostGrams = 24

// blocksWith returns the blocks in which a folded name, or with ofID an id, may hold the pattern, which is not empty.
func (t *Table) blocksWith(pattern []byte, of uint32) (*roaring.Bitmap, error) {
	if len(pattern) < 4 {
		first := uint32(0)
		for _, c := range pattern {
			first = first<<8 | uint32(c)
		}
		return t.unite(of|first<<fourthBits, 1<<fourthBits)
	}
	var lists []uint32
	if pattern[0] == startMark && pattern[len(pattern)-1] == endMark {
		lists = append(lists, listOfWhole(pattern))
	}
	for i := range min(len(pattern), mostGrams) {
		if list, ok := listOfWordStart(pattern[i:]); ok {
			lists = append(lists, list)
		}
	}
	grams := len(pattern) - 3
	for i := range min(grams, mostGrams) {
		lists = append(lists, listOfFour(binary.BigEndian.Uint32(pattern[i*grams/min(grams, mostGrams):])))
	}
	blocks, err := t.unite(of|lists[0], 1)
	for i := 1; err == nil && i < len(lists) && !blocks.IsEmpty(); i++ {
		var more *roaring.Bitmap
		more, err = t.unite(of|lists[i], 1)
		if err == nil {
			blocks.And(more)
		}
	}
	return blocks, err
}

// unite returns the blocks in so many lists from the first on. An empty list is not stored.
func (t *Table) unite(first, lists uint32) (*roaring.Bitmap, error) {
	var found []*roaring.Bitmap
	for next := first; next < first+lists; {
		key, value, err := t.artefact.Seek(storage.Key(familyGrams, next), new([]byte)) // the names follow, so there is a record
		if err != nil {
			return nil, err
		}
		if bytes.Compare(key, storage.Key(familyGrams, first+lists)) >= 0 {
			break
		}
		blocks := roaring.New()
		if err := blocks.UnmarshalBinary(value); err != nil {
			return nil, t.artefact.Damaged(err)
		}
		found = append(found, blocks)
		next = binary.BigEndian.Uint32(key[1:]) + 1
	}
	return roaring.FastOr(found...), nil
}
