package membership

// This file stores a fit. The rows come by node and are written as they come. An external sort then turns them round,
// into a list of nodes for each community.

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"math/bits"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/ranking"
	"github.com/kithdb/kithdb/internal/spill"
	"github.com/kithdb/kithdb/internal/work"
	"github.com/kithdb/kithdb/storage"
)

// Ranked is how many nodes a fit lists as its most popular, which are the likeliest links outside a node's
// communities, and as its greatest bridges. It is twice the longest answer, since a node may know many of them already.
const Ranked = 2000

// nodesPerReport makes a report of progress every few milliseconds.
const nodesPerReport = 1 << 16

// A Draft is a finished fit, before it is stored.
type Draft struct {
	Nodes       uint32
	K           int   // communities with members
	Entries     int64 // in all rows, or a bound
	Communities []Summary
	Rows        func(each func(node uint32, row *Row) error) error // passes every node in order
	Cell        func(from, to uint32) Cell                         // nil without a block matrix
	Trace       []Pass
}

type writer struct {
	*Draft
	space    *work.Space
	out      *storage.Builder
	nodeBits uint
	postings *extsort.Sorter[extsort.Pair]
}

// A posting is one entry of a row, on its way to a list of familyMembers.
type posting struct {
	list, node uint32
	weight     float32
	degree     uint32
}

// pack returns a record that sorts by list and then by node. Its key has no unused bits, which would cost the radix
// sort a pass.
func (w *writer) pack(p posting) extsort.Pair {
	return extsort.Pair{
		Key:   uint64(p.list)<<w.nodeBits | uint64(p.node),
		Value: uint64(math.Float32bits(p.weight))<<32 | uint64(p.degree),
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
	w := &writer{Draft: d, space: s, out: out, nodeBits: uint(bits.Len32(d.Nodes))}
	lists := 2 * uint64(len(d.Communities))
	room := s.Room() / 4 * 3 // the rest is for reading the rows
	var err error
	w.postings, err = extsort.NewSorter[extsort.Pair](s, lists<<w.nodeBits, d.Entries, room)
	if err != nil {
		return err
	}
	defer w.postings.Close()
	for _, write := range []func() error{w.writeRows, w.writeCommunities, w.writeTrace, w.writeBlocks} {
		if err := write(); err != nil {
			return err
		}
	}
	return nil
}

// writeRows stores the rows and the rankings, and gives the postings to the sorter.
func (w *writer) writeRows() error {
	var (
		page     []byte
		postings []extsort.Pair
	)
	popular := ranking.NewTop(Ranked)
	bridges := ranking.NewTop(Ranked)
	err := w.Rows(func(node uint32, row *Row) error {
		page = row.encode(page)
		postings = w.appendPostings(postings, node, row)
		popular.Add(node, float64(row.In))
		if row.Len > 1 {
			bridges.Add(node, row.Bridgeness(w.K))
		}
		if (node+1)%rowsPerPage != 0 && node+1 != w.Nodes {
			return nil
		}
		err := w.endPage(node, page, postings)
		page = page[:0]
		postings = postings[:0]
		return err
	})
	if err != nil {
		return err
	}
	if err := w.writeRanking(rankingPopular, popular); err != nil {
		return err
	}
	return w.writeRanking(rankingBridges, bridges)
}

// appendPostings appends the postings of a row, and raises the popularity of its communities.
func (w *writer) appendPostings(postings []extsort.Pair, node uint32, row *Row) []extsort.Pair {
	for slot, e := range row.Entries() {
		if c := &w.Communities[e.Community]; row.In > c.Popularity {
			c.Popularity = row.In
		}
		list := e.Community
		if !row.InCover(slot) {
			list += uint32(len(w.Communities))
		}
		postings = append(postings, w.pack(posting{list, node, e.Weight, row.Degree}))
	}
	return postings
}

func (w *writer) endPage(last uint32, page []byte, postings []extsort.Pair) error {
	if err := w.out.Add(storage.Key(familyRows, last/rowsPerPage), page); err != nil {
		return err
	}
	if err := w.postings.Add(0, postings); err != nil {
		return err
	}
	if last%nodesPerReport >= rowsPerPage {
		return nil
	}
	return w.space.Report("storing", "nodes", int64(last), int64(w.Nodes))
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
	count := uint32(len(w.Communities))
	lists := index.NewListWriter(w.out, familyMembers, true, w.space.Threads)
	summaries := &summaryWriter{summaries: w.Communities, leaders: ranking.NewTop(maxLeaders), held: spill.NewBuffer(w.space)}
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
	return summaries.write(w.out)
}

// A summaryWriter finds each community's leaders as its members pass. Keys must rise, so it holds its pages back
// until the lists are written.
type summaryWriter struct {
	summaries []Summary
	current   int // the community whose members are passing
	leaders   *ranking.Top
	page      []byte
	held      *spill.Buffer
	pages     []spill.Extent // in held
}

func (s *summaryWriter) addMember(p posting) error {
	if err := s.advanceTo(int(p.list)); err != nil {
		return err
	}
	s.leaders.Add(p.node, float64(p.weight)*float64(p.degree))
	return nil
}

// advanceTo ends the summaries of all communities before k.
func (s *summaryWriter) advanceTo(k int) error {
	for s.current < k {
		s.page = s.summaries[s.current].encode(s.page, s.leaders.Items())
		s.leaders.Reset()
		s.current++
		if s.current%summariesPerPage != 0 && s.current != len(s.summaries) {
			continue
		}
		offset, err := s.held.Append(s.page)
		if err != nil {
			return err
		}
		s.pages = append(s.pages, spill.Extent{Off: offset, Len: int64(len(s.page))})
		s.page = s.page[:0]
	}
	return nil
}

func (s *summaryWriter) write(out *storage.Builder) error {
	if err := s.advanceTo(len(s.summaries)); err != nil {
		return err
	}
	var buf []byte
	for number, extent := range s.pages {
		page, err := s.held.View(extent.Off, int(extent.Len), &buf)
		if err != nil {
			return err
		}
		if err := out.Add(storage.Key(familySummaries, uint32(number)), page); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) writeTrace() error {
	trace, err := json.Marshal(w.Trace)
	if err != nil {
		return err
	}
	return w.out.Add(storage.Key(familyTrace, 0), trace)
}

func (w *writer) writeBlocks() error {
	if w.Cell == nil {
		return nil
	}
	blocks := uint32(len(w.Communities))
	var value []byte
	for k := range blocks {
		value = value[:0]
		for l := range blocks {
			value = w.Cell(k, l).encode(value)
		}
		if err := w.out.Add(storage.Key(familyBlocks, k), value); err != nil {
			return err
		}
	}
	return nil
}
