package membership

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"slices"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/wire"
	"github.com/kithdb/kithdb/storage"
)

var errRecord = errors.New("a record is malformed")

// A Fit reads a stored fit. It is safe for concurrent use.
type Fit struct {
	Info
	Entry    storage.Entry
	artefact *storage.Artefact
}

// Open opens the fit that e describes.
func Open(s *storage.Store, e storage.Entry) (*Fit, error) {
	f := &Fit{Entry: e}
	var err error
	if f.artefact, err = s.ArtefactWithInfo(e, &f.Info); err != nil {
		return nil, err
	}
	return f, nil
}

// Close releases the fit.
func (f *Fit) Close() { f.artefact.Close() }

// A rowPage is a page of rows as stored, with where each begins.
type rowPage struct {
	data   []byte
	starts []uint16
}

func (f *Fit) readRows(p *rowPage, number uint32, buf *[]byte) (err error) {
	if p.data, err = f.artefact.Get(storage.Key(familyRows, number), buf); err != nil {
		return err
	}
	var row Row
	p.starts = slices.Grow(p.starts[:0], rowsPerPage)
	for r := (wire.Reader{Data: p.data}); len(r.Data) > 0; {
		p.starts = append(p.starts, uint16(len(p.data)-len(r.Data)))
		if row.decode(&r); r.Short {
			return f.artefact.Damaged(errRecord)
		}
	}
	return nil
}

func (f *Fit) rowIn(p *rowPage, node uint32, row *Row) error {
	if int(node%rowsPerPage) >= len(p.starts) {
		return f.artefact.Damaged(errRecord)
	}
	row.decode(&wire.Reader{Data: p.data[p.starts[node%rowsPerPage]:]})
	return nil
}

// Row reads the row of a node.
func (f *Fit) Row(node uint32, row *Row) error {
	p, err := storage.Cached(f.artefact, familyRows, node/rowsPerPage, func() (*rowPage, int, error) {
		p, buf := new(rowPage), []byte(nil)
		err := f.readRows(p, node/rowsPerPage, &buf)
		return p, cap(buf) + 2*rowsPerPage, err
	})
	if err != nil {
		return err
	}
	return f.rowIn(p, node, row)
}

// A RowScanner reads rows for nodes that come in rising order, without filling the cache.
type RowScanner struct {
	fit    *Fit
	page   rowPage
	loaded uint32 // the page's number plus 1
	buf    []byte
}

// ScanRows returns a scanner for one goroutine.
func (f *Fit) ScanRows() *RowScanner { return &RowScanner{fit: f} }

// Row reads the row of a node.
func (s *RowScanner) Row(node uint32, row *Row) error {
	if number := node / rowsPerPage; s.loaded != number+1 {
		s.loaded = 0
		if err := s.fit.readRows(&s.page, number, &s.buf); err != nil {
			return err
		}
		s.loaded = number + 1
	}
	return s.fit.rowIn(&s.page, node, row)
}

// Community returns the summary of a community numbered below Numbers. It is shared and must not be changed.
func (f *Fit) Community(k uint32) (*Community, error) {
	page, err := storage.Cached(f.artefact, familySummaries, k/summariesPerPage, func() (*[]Community, int, error) {
		value, err := f.artefact.Get(storage.Key(familySummaries, k/summariesPerPage), new([]byte))
		if err != nil {
			return nil, 0, err
		}
		page, r := make([]Community, min(summariesPerPage, f.Numbers-int(k-k%summariesPerPage))), wire.Reader{Data: value}
		for i := range page {
			page[i].decode(&r)
		}
		if r.Short {
			return nil, 0, f.artefact.Damaged(errRecord)
		}
		return &page, 72 * len(page), nil
	})
	if err != nil {
		return nil, err
	}
	return &(*page)[k%summariesPerPage], nil
}

// Members passes the members of a community by rising number, in pieces, for as long as each returns true.
func (f *Fit) Members(k uint32, each func(nodes []uint32, weights []float32) bool) error {
	return index.NewCursor(f.artefact, familyMembers).Parts(k, each)
}

// Fringe is like Members for the nodes whose rows name the community although they do not count as its members.
func (f *Fit) Fringe(k uint32, each func(nodes []uint32, weights []float32) bool) error {
	return f.Members(uint32(f.Numbers)+k, each)
}

// Popular returns the nodes with the greatest In, from the top, with ties going to the lower number.
func (f *Fit) Popular() ([]uint32, error) { return f.ranking(rankingPopular) }

// Bridges returns the nodes with the greatest bridgeness, from the top.
func (f *Fit) Bridges() ([]uint32, error) { return f.ranking(rankingBridges) }

func (f *Fit) ranking(number uint32) ([]uint32, error) {
	value, err := f.artefact.Get(storage.Key(familyRankings, number), new([]byte))
	nodes := make([]uint32, len(value)/4)
	for i := range nodes {
		nodes[i] = binary.LittleEndian.Uint32(value[4*i:])
	}
	return nodes, err
}

// Cells returns the row of the block matrix for the links from block k. It is shared and must not be changed.
func (f *Fit) Cells(k uint32) ([]Cell, error) {
	cells, err := storage.Cached(f.artefact, familyBlocks, k, func() (*[]Cell, int, error) {
		value, err := f.artefact.Get(storage.Key(familyBlocks, k), new([]byte))
		cells, r := make([]Cell, f.Numbers), wire.Reader{Data: value}
		for l := range cells {
			cells[l] = Cell{r.Float32(), r.Float32(), r.Float32()}
		}
		if err == nil && r.Short {
			err = f.artefact.Damaged(errRecord)
		}
		return &cells, len(value), err
	})
	if err != nil {
		return nil, err
	}
	return *cells, nil
}

// Trace returns the fit's history, pass by pass.
func (f *Fit) Trace() (trace []Pass, err error) {
	value, err := f.artefact.Get(storage.Key(familyTrace, 0), new([]byte))
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(value, &trace)
	return trace, err
}
