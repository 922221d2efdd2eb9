package membership

// This file opens a stored fit, and reads all of it but the rows.

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/wire"
	"github.com/kithdb/kithdb/storage"
)

var errRecord = errors.New("a record is malformed")

// A Fit reads one level of a stored fit. It is safe for concurrent use.
type Fit struct {
	Info
	Entry    storage.Entry
	artefact *storage.Artefact
	patch    *patch   // nil unless the fit is Revised
	written  *Written // in place of the artefact, while that is being made
	shared   []uint32 // the Numbers of each level, without those that a patch adds
}

// Open opens the fit that e describes, on its default level.
func Open(s *storage.Store, e storage.Entry) (*Fit, error) {
	f := &Fit{Entry: e}
	var err error
	f.artefact, err = s.ArtefactWithInfo(e, &f.Info)
	if err != nil {
		return nil, err
	}
	f.Fill()
	if !f.Revised {
		for _, l := range f.Hierarchy {
			f.shared = append(f.shared, uint32(l.Numbers))
		}
		return f, nil
	}
	f.patch, err = loadPatch(f.artefact)
	if err != nil {
		f.Close()
		return nil, err
	}
	f.shared = f.patch.numbers
	return f, nil
}

// Close releases the fit.
func (f *Fit) Close() { f.artefact.Close() }

// record returns a record in memory of its own.
func (f *Fit) record(family byte, number uint32) ([]byte, error) {
	return f.artefact.Get(storage.Key(family, number), new([]byte))
}

// cachedRecord returns a record through the cache. It is shared and must not be changed.
func (f *Fit) cachedRecord(family byte, number uint32) (*[]byte, error) {
	return storage.Cached(f.artefact, family, number, func() (*[]byte, int, error) {
		record, err := f.record(family, number)
		return &record, cap(record), err
	})
}

// Community returns the summary of a community numbered below Numbers. It is shared and must not be changed.
func (f *Fit) Community(k uint32) (*Community, error) { return f.communityOn(f.Level, k) }

func (f *Fit) communityOn(level int, k uint32) (*Community, error) {
	if c := f.patch.community(level, k); c != nil {
		return c, nil
	}
	k += f.first(level)
	number := k / summariesPerPage
	page, err := storage.Cached(f.artefact, familySummaries, number, func() (*[]Community, int, error) {
		page, err := f.readSummaries(number)
		return &page, len(page) * (flat.Size[Community]() + 4*MaxLeaders), err
	})
	if err != nil {
		return nil, err
	}
	return f.patch.shifted(&(*page)[k%summariesPerPage]), nil
}

// summaryOn returns the summary of a community, without its leaders.
func (f *Fit) summaryOn(level int, k uint32) (*Summary, error) {
	if f.written != nil {
		return &f.written.draft.Levels[level].Communities[k], nil
	}
	c, err := f.communityOn(level, k)
	if err != nil {
		return nil, err
	}
	return &c.Summary, nil
}

func (f *Fit) readSummaries(number uint32) ([]Community, error) {
	value, err := f.record(familySummaries, number)
	if err != nil {
		return nil, err
	}
	page := make([]Community, min(summariesPerPage, int(f.first(f.Levels))-int(number)*summariesPerPage))
	r := wire.Reader{Data: value}
	for i := range page {
		page[i].decode(&r, f.CountsBetween())
	}
	if r.Short {
		return nil, f.artefact.Damaged(errRecord)
	}
	return page, nil
}

// Popular returns the nodes with the greatest In, from the top, with ties going to the lower number.
func (f *Fit) Popular() ([]uint32, error) {
	return f.ranking(rankingPopular, func(row *Row) (float64, bool) { return float64(row.In), true })
}

// Bridges returns the nodes with the greatest bridgeness, from the top.
func (f *Fit) Bridges() ([]uint32, error) {
	return f.ranking(rankingBridges+uint32(f.Level), func(row *Row) (float64, bool) { return row.Bridgeness(f.K), row.Len > 1 })
}

// ranking returns a stored ranking. Score returns what it goes by, and whether a row takes part.
func (f *Fit) ranking(number uint32, score func(*Row) (float64, bool)) ([]uint32, error) {
	value, err := f.record(familyRankings, number)
	if err != nil {
		return nil, err
	}
	nodes := make([]uint32, len(value)/4)
	for i := range nodes {
		nodes[i] = binary.LittleEndian.Uint32(value[4*i:])
	}
	if f.patch != nil {
		return f.rerank(number, nodes, score)
	}
	return nodes, nil
}

// Cells returns the row of the block matrix for the links from block k. It is shared and must not be changed.
func (f *Fit) Cells(k uint32) ([]Cell, error) {
	if f.written != nil {
		return f.written.cells(k), nil
	}
	k += f.first(f.Level)
	cells, err := storage.Cached(f.artefact, familyBlocks, k, func() (*[]Cell, int, error) {
		cells, err := f.readCells(k)
		return &cells, len(cells) * flat.Size[Cell](), err
	})
	if err != nil {
		return nil, err
	}
	return *cells, nil
}

func (f *Fit) readCells(k uint32) ([]Cell, error) {
	value, err := f.record(familyBlocks, k)
	if err != nil {
		return nil, err
	}
	cells := make([]Cell, f.Numbers)
	r := wire.Reader{Data: value}
	for l := range cells {
		cells[l].decode(&r)
	}
	if r.Short {
		return nil, f.artefact.Damaged(errRecord)
	}
	return cells, nil
}

// CachedList returns the neighbours of a node in the graph with this name, and calls read only if the cache lacks them.
// The list is shared and must not be changed.
func (f *Fit) CachedList(graph string, node uint32, read func() ([]uint32, error)) ([]uint32, error) {
	const family = 'n' // it is never stored
	type named struct {
		graph string
		list  []uint32
	}
	cached, err := storage.Cached(f.artefact, family, node, func() (*named, int, error) {
		list, err := read()
		return &named{graph, slices.Clone(list)}, 4 * len(list), err
	})
	if err != nil {
		return nil, err
	}
	if cached.graph != graph { // fits with equal bytes share their pages
		return read()
	}
	return cached.list, nil
}

// Trace returns the fit's history, pass by pass.
func (f *Fit) Trace() (trace []Pass, err error) {
	err = f.readJSON(familyTrace, &trace)
	return trace, err
}
