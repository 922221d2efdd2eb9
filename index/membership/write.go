package membership

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"math/bits"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/ranking"
	"github.com/kithdb/kithdb/internal/spill"
	"github.com/kithdb/kithdb/internal/wire"
	"github.com/kithdb/kithdb/internal/work"
	"github.com/kithdb/kithdb/storage"
)

// Ranked is how many nodes a fit lists as its most popular, which are the likeliest links outside a node's
// communities, and as its greatest bridges.
const Ranked = 2000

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

// Write stores a fit within the budget.
func Write(s *work.Space, out *storage.Builder, d *Draft) error {
	w := &writer{Draft: d, space: s, out: out, shift: uint(bits.Len32(d.Nodes)) % 64}
	sorter, err := extsort.NewSorter[extsort.Pair](s, 2*uint64(len(d.Communities))<<w.shift, d.Entries, s.Room()/4*3)
	if err != nil {
		return err
	}
	defer sorter.Close()
	if err := w.writeRows(sorter); err != nil {
		return err
	}
	if err := w.writeCommunities(sorter); err != nil {
		return err
	}
	trace, err := json.Marshal(d.Trace)
	if err == nil {
		err = out.Add(storage.Key(familyTrace, 0), trace)
	}
	for k := 0; err == nil && d.Cell != nil && k < len(d.Communities); k++ {
		var b []byte
		for l := range d.Communities {
			c := d.Cell(uint32(k), uint32(l))
			b = wire.AppendFloat32(wire.AppendFloat32(wire.AppendFloat32(b, c.Omega), c.Rate), c.Links)
		}
		err = out.Add(storage.Key(familyBlocks, uint32(k)), b)
	}
	return err
}

type writer struct {
	*Draft
	space *work.Space
	out   *storage.Builder
	shift uint
}

// writeRows stores the rows and the rankings, and sends each entry to the sorter under its member list.
func (w *writer) writeRows(sorter *extsort.Sorter[extsort.Pair]) error {
	var (
		page    []byte
		entries []extsort.Pair
	)
	popular, bridges := ranking.NewTop(Ranked), ranking.NewTop(Ranked)
	err := w.Rows(func(node uint32, row *Row) error {
		page = row.encode(page)
		if popular.Add(node, float64(row.In)); row.Len > 1 {
			bridges.Add(node, row.Bridgeness(w.K))
		}
		for slot, e := range row.Entries() {
			list := uint64(e.Community)
			if c := &w.Communities[list]; row.In > c.Popularity {
				c.Popularity = row.In
			}
			if !row.InCover(slot) {
				list += uint64(len(w.Communities))
			}
			entries = append(entries, extsort.Pair{Key: list<<w.shift | uint64(node), Value: uint64(math.Float32bits(e.Weight))<<32 | uint64(row.Degree)})
		}
		if (node+1)%rowsPerPage != 0 && node+1 != w.Nodes {
			return nil
		}
		err := w.out.Add(storage.Key(familyRows, node/rowsPerPage), page)
		if err == nil {
			err = sorter.Add(0, entries)
		}
		if page, entries = page[:0], entries[:0]; err == nil && node%(1<<16) < rowsPerPage {
			err = w.space.Report("storing", "nodes", int64(node), int64(w.Nodes))
		}
		return err
	})
	for number, top := range []*ranking.Top{rankingPopular: popular, rankingBridges: bridges} {
		page = page[:0]
		for _, item := range top.Items() {
			page = binary.LittleEndian.AppendUint32(page, item.Node)
		}
		if err == nil {
			err = w.out.Add(storage.Key(familyRankings, uint32(number)), page)
		}
	}
	return err
}

// writeCommunities stores the member lists, and after them the summaries, which learn their leaders on the way.
func (w *writer) writeCommunities(sorter *extsort.Sorter[extsort.Pair]) error {
	lists, waiting := index.NewListWriter(w.out, familyMembers, true, w.space.Threads), spill.NewBuffer(w.space)
	defer waiting.Close()
	var (
		count   = uint32(len(w.Communities))
		next    uint32 // the community whose leaders are being found
		leaders = ranking.NewTop(maxLeaders)
		page    []byte
		pages   []spill.Extent
	)
	summariseUpTo := func(end uint32) (err error) {
		for ; err == nil && next < min(end, count); next++ {
			page = w.Communities[next].encode(page, leaders.Items())
			leaders.Reset()
			if (next+1)%summariesPerPage == 0 || next+1 == count {
				e := spill.Extent{Len: int64(len(page))}
				e.Off, err = waiting.Append(page)
				page, pages = page[:0], append(pages, e)
			}
		}
		return err
	}
	err := sorter.Drain(func(entries []extsort.Pair) (err error) {
		for i := 0; err == nil && i < len(entries); i++ {
			e := entries[i]
			list, node, weight := uint32(e.Key>>w.shift), uint32(e.Key&(1<<w.shift-1)), math.Float32frombits(uint32(e.Value>>32))
			if list != next {
				err = summariseUpTo(list)
			}
			if list < count {
				leaders.Add(node, float64(weight)*float64(uint32(e.Value)))
			}
			if err == nil {
				err = lists.Add(list, node, weight)
			}
		}
		return err
	})
	if err == nil {
		err = summariseUpTo(count)
	}
	if err == nil {
		err = lists.Finish(2 * count)
	}
	var buf []byte
	for i := 0; err == nil && i < len(pages); i++ {
		if page, err = waiting.View(pages[i].Off, int(pages[i].Len), &buf); err == nil {
			err = w.out.Add(storage.Key(familySummaries, uint32(i)), page)
		}
	}
	return err
}
