package membership

// This file stores a fit. The rows come by node and are written as they come. An external sort then turns them round,
// into a list of nodes for each community.

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/ranking"
	"github.com/kithdb/kithdb/internal/spill"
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

// A DraftLevel is one level of a Draft. Write sets the Popularity of its communities.
type DraftLevel struct {
	Level
	Communities []Summary
	Cell        func(from, to uint32) Cell // nil without a block matrix
}

type writer struct {
	*Draft
	space    *work.Space
	out      *storage.Builder
	nodeBits uint
	postings *extsort.Sorter[extsort.Pair]
	finest   []Summary
	ranker   *ranker
	page     []byte
	pages    uint32
	records  []extsort.Pair
}

// A posting is one entry of a row, as the sorter returns it.
type posting struct {
	list, node uint32
	weight     float32
	degree     uint32
}

// pack returns the record of a message's posting, which sorts by list and then by node. Its key has no unused bits, which
// would cost the radix sort a pass.
func (w *writer) pack(fields *[postingWords][]uint32, i int) extsort.Pair {
	return extsort.Pair{
		Key:   uint64(fields[postingList][i])<<w.nodeBits | uint64(fields[postingNode][i]),
		Value: uint64(fields[postingWeight][i]^one)<<32 | uint64(fields[postingDegree][i]),
	}
}

func (w *writer) unpack(record extsort.Pair) posting {
	return posting{
		list:   uint32(record.Key >> w.nodeBits),
		node:   uint32(record.Key & (1<<w.nodeBits - 1)),
		weight: math.Float32frombits(uint32(record.Value >> 32)),
		degree: uint32(record.Value),
	}
}

// Write stores a fit within the budget.
func Write(s *work.Space, out *storage.Builder, d *Draft) error {
	w := &writer{Draft: d, space: s, out: out, nodeBits: uint(bits.Len32(d.Nodes)), finest: d.Levels[0].Communities}
	if err := s.Take(int64(d.EncoderBytes()), "the leaders of the communities"); err != nil {
		return err
	}
	w.ranker = newRanker(d)
	var err error
	lists := 2 * uint64(len(w.finest))
	room := max(0, s.Room()-2*int64(d.EncoderBytes())) / 2 // the rest is for reading the rows
	w.postings, err = extsort.NewSorter[extsort.Pair](s, lists<<w.nodeBits, d.Entries, room)
	if err != nil {
		return err
	}
	defer w.postings.Close()
	for _, write := range []func() error{w.writeLineages, w.writeChildren, w.writeBetween, w.writeRows, w.writeCommunities, w.writeTrace, w.writeState, w.writeBlocks} {
		if err := write(); err != nil {
			return err
		}
	}
	return nil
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

// writeRows stores the rows and the rankings, and gives the postings to the sorter.
func (w *writer) writeRows() error {
	if err := w.Rows(w.takeRows); err != nil {
		return err
	}
	for k, popularity := range w.ranker.popularity {
		w.finest[k].Popularity = popularity
	}
	for number, top := range w.ranker.rankings {
		if err := w.writeRanking(uint32(number), top); err != nil {
			return err
		}
	}
	return nil
}

// takeRows takes the message of an Encoder.
func (w *writer) takeRows(message []uint32) error {
	head, message := flat.Next[messageHead](message)
	rows, message := takeBytes(message, head.rows)
	begin := uint32(0)
	for _, cut := range message[:head.cuts] {
		w.page = append(w.page, rows[begin:cut]...)
		if err := w.out.Add(storage.Key(familyRows, w.pages), w.page); err != nil {
			return err
		}
		w.page = w.page[:0]
		w.pages++
		begin = cut
	}
	w.page = append(w.page, rows[begin:]...)
	message = message[head.cuts:]
	var fields [postingWords][]uint32
	for field := range fields {
		fields[field], message = message[:head.postings], message[head.postings:]
	}
	offers := flat.Cast[offer](message)
	for i := range offers {
		w.ranker.take(&offers[i])
	}
	w.records = flat.Resize(w.records, int(head.postings))
	for i := range w.records {
		w.records[i] = w.pack(&fields, i)
	}
	return w.postings.Add(0, w.records)
}

func (w *writer) writeRanking(number uint32, top *ranking.Top) error {
	var value []byte
	for _, item := range top.Items() {
		value = binary.LittleEndian.AppendUint32(value, item.Node)
	}
	return w.out.Add(storage.Key(familyRankings, number), value)
}

// writeCommunities stores the lists of nodes, and after them the summaries, which learn their leaders on the way.
func (w *writer) writeCommunities() error {
	count := uint32(len(w.finest))
	lists := index.NewListWriter(w.out, familyMembers, true, w.space.Threads)
	summaries := &summaryWriter{finest: w.finest, held: spill.NewBuffer(w.space)}
	defer summaries.held.Close()
	err := w.postings.Drain(func(records []extsort.Pair) error {
		for _, record := range records {
			p := w.unpack(record)
			if p.list < count {
				if err := summaries.addMember(p); err != nil {
					return err
				}
			}
			if err := lists.Add(p.list, p.node, p.weight); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := lists.Finish(2 * count); err != nil {
		return err
	}
	if err := summaries.advanceTo(len(w.finest)); err != nil {
		return err
	}
	for level := 1; level < len(w.Levels); level++ {
		if err := summaries.addLevel(w.Levels[level-1].Communities, w.Levels[level].Communities, w.ranker.leaders[level]); err != nil {
			return err
		}
	}
	return summaries.write(w.out)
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
