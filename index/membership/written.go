package membership

// This file keeps the rows of a fit that is being stored, so that its maker can read them without decoding the artefact.

import (
	"math"
	"sync"

	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/spill"
	"github.com/kithdb/kithdb/internal/wire"
	"github.com/kithdb/kithdb/internal/work"
)

// Written is a draft with its encoded rows. They lie in memory while the budget has room.
type Written struct {
	draft   *Draft
	space   *work.Space
	rows    *spill.Buffer
	bounds  []int64  // of the pages in rows
	ends    []uint16 // of each row in its page
	degrees []uint16 // the greatest value stands for any from there on
}

// WrittenBytes is what Write takes beside its encoders and what can lie on disk, for so many nodes and communities of level 0.
func WrittenBytes(nodes, communities int64) int64 {
	return (2+2)*nodes + 8*nodes/rowsPerPage + inverterBytes*communities + postingBytes*leastWindow
}

func newWritten(s *work.Space, d *Draft) (_ *Written, err error) {
	const use = "the index of the rows"
	w := &Written{draft: d, space: s, rows: spill.NewBuffer(s)}
	w.bounds, err = arena.Alloc[int64](s.Arena, int(d.Nodes/rowsPerPage)+2, use)
	if err != nil {
		return nil, err
	}
	w.bounds = w.bounds[:1]
	w.ends, err = arena.Alloc[uint16](s.Arena, int(d.Nodes), use)
	if err != nil {
		return nil, err
	}
	w.degrees, err = arena.Alloc[uint16](s.Arena, int(d.Nodes), use)
	return w, err
}

// Close frees the rows.
func (w *Written) Close() {
	w.rows.Close()
	arena.Release(w.space.Arena, w.bounds)
	arena.Release(w.space.Arena, w.ends)
	arena.Release(w.space.Arena, w.degrees)
}

// Fit returns the fit on level 0, for its rows and the probabilities of links alone. It lasts as long as w, and is not
// closed itself.
func (w *Written) Fit(info *Info) *Fit { return (&Fit{Info: *info, written: w}).AtLevel(0) }

func (w *Written) pages() int { return len(w.bounds) - 1 }

func (w *Written) addPage(page []byte) error {
	at, err := w.rows.Append(page)
	w.bounds = append(w.bounds, at+int64(len(page)))
	return err
}

// A posting is one entry of a row, on its way to a list of familyMembers.
type posting struct {
	Entry
	node, kind uint32 // the kind is 0 for a member, and 1 for another node with a share
	in         float32
}

// scan passes the postings of some pages, a page at a time, so that their misses of the cache overlap. It also indexes
// the rows. Threads may scan different pages at once.
func (w *Written) scan(first, end int, each func([]posting)) error {
	var buf []byte
	var row Row
	var postings []posting
	for number := first; number < end; number++ {
		page, err := w.rows.View(w.bounds[number], int(w.bounds[number+1]-w.bounds[number]), &buf)
		if err != nil {
			return err
		}
		postings = postings[:0]
		r := wire.Reader{Data: page}
		for node := uint32(number * rowsPerPage); len(r.Data) > 0 && !r.Short; node++ {
			row.decode(&r)
			w.ends[node] = uint16(len(page) - len(r.Data))
			w.degrees[node] = uint16(min(row.Degree, math.MaxUint16))
			for slot, e := range row.Entries() {
				postings = append(postings, posting{e, node, uint32(^row.Cover >> slot & 1), row.In})
			}
		}
		each(postings)
	}
	return w.space.Context.Err()
}

// rowBuffers are for rows that lie on disk.
var rowBuffers = sync.Pool{New: func() any { return new([]byte) }}

// row reads the row of a node, once all pages have been scanned.
func (w *Written) row(node uint32, row *Row) error {
	begin := uint16(0)
	if node%rowsPerPage > 0 {
		begin = w.ends[node-1]
	}
	buf := rowBuffers.Get().(*[]byte)
	defer rowBuffers.Put(buf)
	data, err := w.rows.View(w.bounds[node/rowsPerPage]+int64(begin), int(w.ends[node]-begin), buf)
	row.decode(&wire.Reader{Data: data})
	return err
}

func (w *Written) degree(node uint32) (int, error) {
	if w.degrees[node] < math.MaxUint16 {
		return int(w.degrees[node]), nil
	}
	var row Row
	err := w.row(node, &row)
	return int(row.Degree), err
}

// cells returns a row of the block matrix of level 0.
func (w *Written) cells(k uint32) []Cell {
	finest := &w.draft.Levels[0]
	cells := make([]Cell, len(finest.Communities))
	for l := range cells {
		cells[l] = finest.Cell(k, uint32(l))
	}
	return cells
}
