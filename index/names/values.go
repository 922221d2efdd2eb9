package names

// This file has the index of the values that recur. Each gets a number, and each row a list of those numbers, so that
// counting what some nodes have in common reads no text. Values are told apart by a hash of 64 bits, and counted by
// sorting, so any number of them fits any budget.

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/keyed"
	"github.com/kithdb/kithdb/internal/wire"
	"github.com/kithdb/kithdb/internal/work"
	"github.com/kithdb/kithdb/storage"
)

// LeastCount rows must have a value for it to recur. Any two may share one by chance.
const LeastCount = 3

// A valueWriter sorts the items of all rows: the hash of each, with its place, which is row<<32 | its number in the row.
type valueWriter struct {
	space  *work.Space
	sorter *extsort.Sorter[extsort.Pair]
	items  int64
	row    []extsort.Pair
}

func newValueWriter(s *work.Space, nodes uint32) (*valueWriter, error) {
	const usualItems = 4 // of a row; a guess, which only sizes the buffer
	sorter, err := extsort.NewSorter[extsort.Pair](s, 1<<64-1, usualItems*int64(nodes), s.Room()/3)
	return &valueWriter{space: s, sorter: sorter}, err
}

// add notes the items of a row. Those of the two kinds of node in a bipartite graph are counted apart.
func (w *valueWriter) add(row uint32, right bool, properties []byte) error {
	w.row = w.row[:0]
	place := uint64(row) << 32
	for column, value := range fields(properties) {
		first := len(w.row)
		for item := range items(value) {
			hash := keyed.With(xxhash.Sum64(item), keyed.Mix(uint64(2*column+flat.Count(right))))
			if !slices.ContainsFunc(w.row[first:], func(p extsort.Pair) bool { return p.Key == hash }) {
				w.row = append(w.row, extsort.Pair{Key: hash, Value: place})
			}
			place++
		}
	}
	w.items += int64(len(w.row))
	return w.sorter.Add(0, w.row)
}

// A valueRun is the items with one hash, as they come from the sort.
type valueRun struct {
	hash    uint64
	count   uint32
	first   uint64   // the least place
	waiting []uint64 // row<<32 | the value's number, until it is sure to have one
}

// write stores a cell for each value that recurs, with its count and its first place, and then the rows' lists.
func (w *valueWriter) write(out *storage.Builder, rows uint32) (values uint32, err error) {
	byRow, err := extsort.NewSorter[uint64](w.space, uint64(rows)<<32, w.items, w.space.Room()/2)
	if err != nil {
		return 0, err
	}
	cells := cellWriter{family: familyValues, store: out.Add}
	var run valueRun
	endRun := func() error {
		if run.count < LeastCount {
			return nil
		}
		return cells.add(binary.AppendUvarint(binary.AppendUvarint(nil, uint64(run.count)), run.first))
	}
	err = w.sorter.Drain(func(sorted []extsort.Pair) (err error) {
		for i := 0; err == nil && i < len(sorted); i++ {
			item := sorted[i]
			if run.count == 0 || item.Key != run.hash {
				err = endRun()
				run = valueRun{hash: item.Key, first: item.Value, waiting: run.waiting[:0]}
			}
			run.count++
			run.first = min(run.first, item.Value)
			run.waiting = append(run.waiting, item.Value>>32<<32|uint64(cells.cells))
			if err == nil && run.count >= LeastCount {
				err = byRow.Add(0, run.waiting)
				run.waiting = run.waiting[:0]
			}
		}
		return err
	})
	if err == nil {
		err = endRun()
	}
	if err == nil {
		err = cells.flush()
	}
	if err != nil {
		return 0, err
	}
	return cells.cells, writeValueLists(out, byRow, rows)
}

func writeValueLists(out *storage.Builder, byRow *extsort.Sorter[uint64], rows uint32) error {
	lists := index.NewListWriter(out, familyValueLists, false, 1)
	err := byRow.Drain(func(pairs []uint64) (err error) {
		for i := 0; err == nil && i < len(pairs); i++ {
			err = lists.Add(uint32(pairs[i]>>32), uint32(pairs[i]), 1)
		}
		return err
	})
	if err != nil {
		return err
	}
	return lists.Finish(rows)
}

// HasValues reports whether some value recurs.
func (t *Table) HasValues() bool { return t != nil && t.Values > 0 }

// A Count says how common a value is in a group of nodes, and in the whole table. In a bipartite graph it speaks only
// of the kind of node that has the value.
type Count struct {
	Within, Group int // the group's nodes that have the value, and all of them
	Overall, All  int // likewise for the table
	place         uint64
}

// Count returns the values that at least LeastCount of the nodes have, and at least a share of them, in a fixed order.
// The table must have values.
func (r *Reader) Count(nodes []uint32, share float64) ([]Count, error) {
	t := r.table
	var group [2]int // by kind
	had := map[uint32]int{}
	lists := index.NewCachedCursor(t.artefact, familyValueLists, t.Rows)
	for _, node := range nodes {
		row, found, err := r.row(node)
		var list []uint32
		if found {
			list, _, err = lists.List(row)
		}
		if err != nil {
			return nil, err
		}
		group[t.kindOf(row)]++ // a node without a row has the place of one
		for _, value := range list {
			had[value]++
		}
	}
	maps.DeleteFunc(had, func(_ uint32, within int) bool { return within < LeastCount })
	var counts []Count
	cells := t.cachedCells(familyValues)
	for _, value := range slices.Sorted(maps.Keys(had)) {
		cell, err := cells.at(value)
		if err != nil {
			return nil, err
		}
		stored := wire.Reader{Data: cell}
		c := Count{Within: had[value], Overall: int(stored.Uvarint()), place: stored.Uvarint()}
		kind := t.kindOf(uint32(c.place >> 32))
		c.Group = group[kind]
		c.All = int([2]uint32{t.FirstRight, t.Rows - t.FirstRight}[kind])
		if float64(c.Within) >= share*float64(c.Group) {
			counts = append(counts, c)
		}
	}
	return counts, nil
}

// kindOf returns 0 for a row of the first kind in a bipartite graph, and otherwise 1.
func (t *Table) kindOf(row uint32) int { return flat.Count(row >= t.FirstRight) }

// Value returns the property and the value that were counted.
func (r *Reader) Value(c Count) (property, value string, err error) {
	cell, err := r.properties.at(uint32(c.place >> 32))
	if err != nil {
		return "", "", err
	}
	before := uint32(c.place)
	for column, value := range fields(cell) {
		for item := range items(value) {
			if before == 0 && column < len(r.table.Properties) {
				return r.table.Properties[column], string(item), nil
			}
			before--
		}
	}
	return "", "", r.table.artefact.Damaged(errRecord)
}
