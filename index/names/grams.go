package names

// This file has the index of n-grams. For each run of up to three bytes it lists the blocks in which some folded id or
// name holds it, so that a search reads only the blocks that have all the grams of its pattern.

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math/bits"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/ident"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/wire"
	"github.com/kithdb/kithdb/internal/work"
	"github.com/kithdb/kithdb/storage"
)

const longestGram = 3

// gramBitsFor returns b, where grams are hashed to 2^b lists, and whole texts to as many again. The most is several
// times the trigrams that are common in one language.
func gramBitsFor(nodes uint32) uint { return uint(min(max(bits.Len32(nodes), 8), 15)) }

// listOfGram returns the list of a gram, whose bytes are those of a number.
func listOfGram(gram uint32, width uint) uint32 { return uint32(keyed.Spread(uint64(gram), width)) }

// listOfWhole returns the list of a folded text with its marks. It spares the search for one name most blocks.
func listOfWhole(text []byte, width uint) uint32 {
	return 1<<width + listOfGram(crc32.Checksum(text, castagnoli), width)
}

// A gramWriter collects the lists a piece at a time, and sorts the pieces.
type gramWriter struct {
	space  *work.Space
	width  uint
	pieces []listPiece
	mail   *extsort.Mailbox
	folded []byte
}

// A listPiece is the end of a list, as the gaps between its blocks. It is half a cache line.
type listPiece struct {
	after  uint32 // one more than the list's last block
	length uint8
	gaps   [27]byte
}

func newGramWriter(s *work.Space, width uint, nodes uint32) (*gramWriter, error) {
	const usualBytes = 32 // for each node; a guess, which only sizes the buffer
	pieces, err := arena.Alloc[listPiece](s.Arena, 2<<width, "the index of names")
	if err != nil {
		return nil, err
	}
	mail, err := extsort.NewMailbox(s, int64(nodes)+int64(len(pieces)), usualBytes*int64(nodes), s.Room()/3)
	return &gramWriter{space: s, width: width, pieces: pieces, mail: mail}, err
}

// add notes the texts of a row. Blocks come in rising order.
func (w *gramWriter) add(block uint32, id, name []byte) error {
	_, isInteger := ident.Integer(id)
	if err := w.addText(block, id, !isInteger); err != nil || len(name) == 0 { // the dictionary finds a whole integer
		return err
	}
	return w.addText(block, name, true)
}

func (w *gramWriter) addText(block uint32, text []byte, whole bool) error {
	w.folded = appendFolded(w.folded[:0], text)
	last := uint32(0) // bytes, the newest lowest
	for _, c := range w.folded {
		last = last<<8 | uint32(c)
		for _, gram := range [longestGram]uint32{last & 0xff, last & 0xffff, last & 0xffffff} {
			if list := listOfGram(gram, w.width); w.pieces[list].after <= block {
				if err := w.note(list, block); err != nil {
					return err
				}
			}
		}
	}
	if list := listOfWhole(w.folded, w.width); whole && w.pieces[list].after <= block {
		return w.note(list, block)
	}
	return nil
}

// note adds a block to a list that lacks it.
func (w *gramWriter) note(list, block uint32) error {
	p := &w.pieces[list]
	p.length += uint8(binary.PutUvarint(p.gaps[p.length:], uint64(block-p.after)))
	p.after = block + 1
	if int(p.length)+binary.MaxVarintLen32 <= len(p.gaps) {
		return nil
	}
	return w.send(list)
}

func (w *gramWriter) send(list uint32) error {
	p := &w.pieces[list]
	gaps := p.gaps[:p.length]
	p.length = 0
	return w.mail.Send(list, gaps)
}

// write stores each list that has a block, as a roaring bitmap.
func (w *gramWriter) write(out *storage.Builder) error {
	for list := range uint32(len(w.pieces)) {
		if w.pieces[list].after > 0 {
			if err := w.send(list); err != nil {
				return err
			}
		}
	}
	arena.Release(w.space.Arena, w.pieces)
	var (
		open, after uint32
		blocks      = roaring.New()
		piece       []uint32
		value       bytes.Buffer
	)
	flush := func() error {
		if blocks.IsEmpty() {
			return nil
		}
		value.Reset()
		blocks.RunOptimize()
		_, _ = blocks.WriteTo(&value) // a buffer takes everything
		blocks.Clear()
		after = 0
		return out.Add(storage.Key(familyGrams, open), value.Bytes())
	}
	err := w.mail.Drain(func(list uint32, gaps []byte) (err error) {
		if list != open {
			err = flush()
			open = list
		}
		piece = piece[:0]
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

// blocksWith returns the blocks in which a folded text may hold the pattern, which is not empty.
func (t *Table) blocksWith(pattern []byte) (*roaring.Bitmap, error) {
	var lists []uint32
	if pattern[0] == startMark && pattern[len(pattern)-1] == endMark {
		lists = append(lists, listOfWhole(pattern, t.GramBits))
	}
	length := min(len(pattern), longestGram)
	grams := len(pattern) - length + 1
	for i := range min(grams, mostGrams) {
		gram := uint32(0)
		for _, c := range pattern[i*grams/min(grams, mostGrams):][:length] {
			gram = gram<<8 | uint32(c)
		}
		lists = append(lists, listOfGram(gram, t.GramBits))
	}
	blocks, err := t.list(lists[0])
	for i := 1; err == nil && i < len(lists) && !blocks.IsEmpty(); i++ {
		var more *roaring.Bitmap
		more, err = t.list(lists[i])
		if err == nil {
			blocks.And(more)
		}
	}
	return blocks, err
}

func (t *Table) list(number uint32) (*roaring.Bitmap, error) {
	wanted := storage.Key(familyGrams, number)
	key, value, err := t.artefact.Seek(wanted, new([]byte)) // the names follow, so there is always a record
	blocks := roaring.New()
	if err != nil || !bytes.Equal(key, wanted) {
		return blocks, err
	}
	if err := blocks.UnmarshalBinary(value); err != nil {
		return nil, t.artefact.Damaged(err)
	}
	return blocks, nil
}
