package membership

// This file stores a fit, family after family.

import (
	"encoding/binary"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/parallel"
	"github.com/kithdb/kithdb/internal/work"
	"github.com/kithdb/kithdb/storage"
)

// Ranked is how many nodes a fit lists as its most popular, which are the likeliest links outside a node's
// communities, and as its greatest bridges. It is twice the longest answer, since a node may know many of them already.
const Ranked = 2000

// A Draft is a finished fit, before it is stored.
type Draft struct {
	Nodes   uint32
	Entries int64 // in all rows, or a bound
	// Rows passes the messages of some Encoders, which together have every node, in order. On a rank that stores nothing,
	// it is called with nil.
	Rows     func(take func(message []uint32) error) error
	Levels   []DraftLevel
	Lineages []Lineage // of each community of level 0
	Between  *BetweenWriter
	Trace    []Pass
	State    State
}

// A DraftLevel is one level of a Draft. Write sets the Popularity and the Bar of its communities.
type DraftLevel struct {
	Level
	Communities []Summary
	Cell        func(from, to uint32) Cell // nil without a block matrix
}

// A writer stores one Draft.
type writer struct {
	*Draft
	space   *work.Space
	out     *storage.Builder
	finest  []Summary
	ranker  *ranker
	written *Written
	page    []byte // of rows, as far as it has come
}

// Write stores a fit within the budget. The caller closes what it returns.
func Write(s *work.Space, out *storage.Builder, d *Draft) (*Written, error) {
	if err := s.Take(int64(d.EncoderBytes()), "the leaders of the communities"); err != nil {
		return nil, err
	}
	written, err := newWritten(s, d)
	if err != nil {
		return nil, err
	}
	w := &writer{Draft: d, space: s, out: out, finest: d.Levels[0].Communities, ranker: newRanker(d), written: written}
	defer func() { arena.Release(s.Arena, w.ranker.leaders[0]) }()
	for _, write := range []func() error{
		w.writeLineages, w.writeChildren, w.writeBetween, w.writeRows, w.writeRankings, w.writeMembers, w.writeSummaries,
		w.writeTrace, w.writeState, w.writeBlocks,
	} {
		if err := write(); err != nil {
			return nil, err
		}
	}
	return written, nil
}

func (w *writer) writeLineages() error {
	var page []byte
	for number := 0; len(w.Levels) > 1 && number*lineagesPerPage < len(w.Lineages); number++ {
		page = page[:0]
		for k := number * lineagesPerPage; k < min((number+1)*lineagesPerPage, len(w.Lineages)); k++ {
			page = w.Lineages[k].encode(page, len(w.Levels))
		}
		if err := w.out.Add(storage.Key(familyLineages, uint32(number)), page); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) writeChildren() error {
	if len(w.Levels) == 1 {
		return nil
	}
	pairs, err := arena.Alloc[uint64](w.space.Arena, 2*len(w.finest), "the children of the communities")
	if err != nil {
		return err
	}
	defer arena.Release(w.space.Arena, pairs)
	lists := index.NewListWriter(w.out, familyChildren, false, w.space.Threads)
	first := uint32(0)
	for level, above := range w.Levels[1:] {
		byParent := pairs[:0]
		for k, c := range w.Levels[level].Communities {
			if c.Size > 0 {
				byParent = append(byParent, uint64(c.Parent)<<32|uint64(k))
			}
		}
		extsort.Radix(byParent, pairs[len(w.finest):], 1)
		for _, pair := range byParent {
			if err := lists.Add(first+uint32(pair>>32), uint32(pair), 0); err != nil {
				return err
			}
		}
		first += uint32(len(above.Communities))
	}
	return lists.Finish(first)
}

func (w *writer) writeBetween() error { return w.Between.write(w.out) }

func (w *writer) writeRows() error { return w.Rows(w.takeRows) }

// takeRows takes the message of an Encoder.
func (w *writer) takeRows(message []uint32) error {
	head, message := flat.Next[messageHead](message)
	rows, message := takeBytes(message, head.rows)
	begin := uint32(0)
	for _, cut := range message[:head.cuts] {
		page := rows[begin:cut]
		if len(w.page) > 0 {
			page = append(w.page, page...)
			w.page = page[:0]
		}
		if err := w.out.Add(storage.Key(familyRows, uint32(w.written.pages())), page); err != nil {
			return err
		}
		if err := w.written.addPage(page); err != nil {
			return err
		}
		begin = cut
	}
	w.page = append(w.page, rows[begin:]...)
	offers := flat.Cast[offer](message[head.cuts:])
	for i := range offers {
		w.ranker.take(&offers[i])
	}
	return nil
}

func (w *writer) writeRankings() error {
	values := make([][]byte, len(w.ranker.rankings))
	err := parallel.For(w.space.Threads, len(values), func(_, number int) error {
		for _, item := range w.ranker.rankings[number].Items() {
			values[number] = binary.LittleEndian.AppendUint32(values[number], item.Node)
		}
		return nil
	})
	for number := 0; err == nil && number < len(values); number++ {
		err = w.out.Add(storage.Key(familyRankings, uint32(number)), values[number])
	}
	return err
}

func (w *writer) writeMembers() error {
	v, err := newInverter(w.written)
	defer v.release()
	w.ranker.leaders[0] = v.leaders
	if err == nil {
		err = v.count()
	}
	if err != nil {
		return err
	}
	return v.write(w.out)
}

func (w *writer) writeTrace() error { return writeJSON(w.out, familyTrace, w.Trace) }
func (w *writer) writeState() error { return writeJSON(w.out, familyState, w.State) }

func (w *writer) writeBlocks() error {
	var value []byte
	place := uint32(0)
	for _, level := range w.Levels {
		blocks := uint32(len(level.Communities))
		for k := uint32(0); k < blocks && level.Cell != nil; k++ {
			value = value[:0]
			for l := range blocks {
				value = level.Cell(k, l).encode(value)
			}
			if err := w.out.Add(storage.Key(familyBlocks, place+k), value); err != nil {
				return err
			}
		}
		place += blocks
	}
	return nil
}
