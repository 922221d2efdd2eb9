package engine

// This file has the rows of a rank's own nodes, without the zero words at their ends.

import (
	"cmp"
	"slices"
	"sort"
	"sync"

	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/spill"
)

// packedRows are written anew, wave by wave, by each pass that changes them. Rows that were not written are zero.
type packedRows[R any] struct {
	engine    *Engine
	now, next [Waves]segments
	mu        sync.Mutex
}

// segments are the rows of one wave. Each block of the shelf has those of some consecutive nodes.
type segments struct {
	shelf *spill.Shelf
	list  []segment
}

type segment struct {
	first, count uint32
	block        int
}

// usedWords returns the length of a row without the zero words at its end.
func usedWords[R any](row *R) int {
	words := flat.Words(row)
	pairs := flat.Cast[uint64](words[len(words)%2:])
	n := len(pairs)
	for n > 0 && pairs[n-1] == 0 {
		n--
	}
	n = 2*n + len(words)%2
	return n - flat.Count(n > 0 && words[n-1] == 0)
}

// appendPacked appends a byte with the length of each row, and then their words.
func appendPacked[R any](to []uint32, rows []R) []uint32 {
	head := (len(rows) + 3) / 4
	at := len(to) + head
	to = slices.Grow(to, head+len(rows)*flat.Size[R]()/4)
	clear(to[len(to):at])
	lengths := flat.Bytes(to[len(to):at])
	to = to[:cap(to)]
	for i := range rows {
		if n := usedWords(&rows[i]); n > 0 {
			place, _ := flat.Next[R](to[at:])
			*place = rows[i] // a copy of fixed length is quicker, and the next row overwrites the zeros
			lengths[i] = byte(n)
			at += n
		}
	}
	return to[:at]
}

// unpack sets zero rows to those from an index on, of so many that were packed.
func unpack[R any](rows []R, packed []uint32, count, from int) {
	lengths, words := flat.Bytes(packed)[:count], packed[(count+3)/4:]
	for _, n := range lengths[:from] {
		words = words[n:]
	}
	for i, n := range lengths[from:min(count, from+len(rows))] {
		if n > 0 {
			copy(flat.Words(&rows[i]), words[:n])
			words = words[n:]
		}
	}
}

// A packedReader and a packedWriter belong to one thread.
type packedReader[R any] struct {
	unpacked []R
	scratch  spill.Scratch
}

// get returns a copy of the rows of some consecutive nodes of a wave.
func (r *packedReader[R]) get(p *packedRows[R], wave int, first uint32, count int) ([]R, error) {
	r.unpacked = flat.Resize(r.unpacked, count)
	clear(r.unpacked)
	all := &p.now[wave]
	at := sort.Search(len(all.list), func(i int) bool { return all.list[i].first+all.list[i].count > first })
	for _, s := range all.list[at:] {
		if s.first >= first+uint32(count) {
			break
		}
		packed, err := all.shelf.Get(s.block, &r.scratch)
		if err != nil {
			return r.unpacked, err
		}
		from := max(first, s.first)
		unpack(r.unpacked[from-first:], packed, int(s.count), int(from-s.first))
	}
	return r.unpacked, nil
}

type packedWriter[R any] struct {
	*packedRows[R]
	words   []uint32
	scratch spill.Scratch
}

func (p *packedRows[R]) newWriter() *packedWriter[R] { return &packedWriter[R]{packedRows: p} }

// put stores the rows of some consecutive nodes, which take effect when their wave is ended.
func (w *packedWriter[R]) put(wave int, first uint32, rows []R) error {
	w.words = appendPacked(w.words[:0], rows)
	next := &w.next[wave]
	w.mu.Lock()
	if next.shelf == nil {
		next.shelf = spill.NewShelf(w.engine.space, spill.Packed{})
	}
	w.mu.Unlock()
	block, err := next.shelf.Put(&w.scratch, w.words)
	w.mu.Lock()
	defer w.mu.Unlock()
	next.list = append(next.list, segment{first, uint32(len(rows)), block})
	return err
}

// end replaces the rows of a wave by those that were put.
func (p *packedRows[R]) end(wave int) {
	p.now[wave].shelf.Close()
	p.now[wave], p.next[wave] = p.next[wave], segments{}
	slices.SortFunc(p.now[wave].list, func(a, b segment) int { return cmp.Compare(a.first, b.first) })
}

func (p *packedRows[R]) endAll() {
	for wave := range Waves {
		p.end(wave)
	}
}

// close frees the present rows, and then any that were put and not yet ended.
func (p *packedRows[R]) close() {
	p.endAll()
	p.endAll()
}
