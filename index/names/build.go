package names

// This file merges new rows with the table before them, in the order of the ids.

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/format"
	"github.com/kithdb/kithdb/internal/extsort"
	"github.com/kithdb/kithdb/internal/ident"
	"github.com/kithdb/kithdb/internal/wire"
	"github.com/kithdb/kithdb/storage"
)

const rowsPerReport = 1 << 14 // a few milliseconds of work

// Sources are what a table is built from, beside the rows.
type Sources struct {
	Graph      *index.Graph
	Attributes bool   // the graph's attributes become properties
	Old        *Table // or nil
	// Older are the graphs that the table serves too. An old row stays only if Graph or one of these has its id.
	Older []*index.Graph
}

// Build writes a table, and uses up the rows. Its bytes do not depend on the budget.
func Build(out *storage.Builder, rows *Rows, from Sources) (Info, Counts, error) {
	s := rows.space
	g := from.Graph
	bipartite, err := g.IsBipartite()
	if err != nil {
		return Info{}, Counts{}, err
	}
	const usualAttributes = 32 // bytes for each node; a guess, which only sizes the buffer
	attributed := int64(g.Nodes) * int64(min(1, g.Attributes))
	byNode, err := extsort.NewMailbox(s, rows.Len()+attributed, rows.bytes()+usualAttributes*attributed, s.Room()/4)
	if err == nil && from.Attributes {
		err = rows.sendAttributes(g, byNode)
	}
	if err == nil {
		err = rows.sendTo(g, bipartite, byNode)
	}
	if err != nil {
		return Info{}, Counts{}, err
	}
	w, err := newWriter(s, out, g, bipartite)
	if err != nil {
		return Info{}, Counts{}, err
	}
	m := newMerger(rows, from, w)
	if err := byNode.Drain(m.receive); err != nil {
		return Info{}, Counts{}, err
	}
	if err := m.finish(); err != nil {
		return Info{}, Counts{}, err
	}
	err = w.finish()
	w.Properties = m.columns
	return w.Info, rows.counts, err
}

// A merger goes through the nodes of the graph, and through the old rows beside them.
type merger struct {
	Sources
	rows    *Rows
	out     *writer
	columns []string
	// The columns of the new table, by those of the rows and by those of the old table. Each is there from its first use.
	ofRows, ofOld columnMap

	ids  *index.IDScanner
	next uint32 // the first node that has not been opened
	open draft  // the row of the node before it

	oldIDs                  *index.IDScanner
	oldNames, oldProperties cellCursor
	oldNext                 uint32
}

// A columnMap has one more than the new number of each column, or 0.
type columnMap struct {
	names   []string
	numbers []int
}

func newColumnMap(names []string) columnMap { return columnMap{names, make([]int, len(names))} }

func newMerger(rows *Rows, from Sources, out *writer) *merger {
	m := &merger{Sources: from, rows: rows, out: out, columns: []string{}, ids: from.Graph.ScanIDs()}
	m.ofRows = newColumnMap(rows.columns)
	m.ofOld = newColumnMap(from.Old.Columns())
	if from.Old != nil {
		m.oldIDs = from.Old.ids.ScanIDs()
		m.oldNames = from.Old.cells(familyNames)
		m.oldProperties = from.Old.cells(familyProperties)
	}
	return m
}

// receive adds a new row to that of its node.
func (m *merger) receive(node uint32, row []byte) error {
	if err := m.openUpTo(node + 1); err != nil {
		return err
	}
	r := wire.Reader{Data: row}
	table := int(r.Uvarint())
	switch {
	case table == 0:
	case m.open.table <= 0:
		m.rows.counts.Nodes++
	case m.open.table == table:
		m.rows.counts.Repeated++
	}
	name := takeText(&r)
	return m.add(table, name, r.Data, &m.ofRows)
}

// add puts a name and a cell of properties into the open row.
func (m *merger) add(table int, name, cell []byte, columns *columnMap) error {
	m.open.table = table
	if len(name) > 0 {
		m.open.name = append(m.open.name[:0], name...)
	}
	for column, value := range fields(cell) {
		if columns.numbers[column] == 0 {
			property := columns.names[column]
			if !slices.Contains(m.columns, property) {
				if err := format.CheckProperty(property, len(m.columns)); err != nil {
					return fmt.Errorf("%w: with the stored ones, %w", format.ErrInput, err)
				}
				m.columns = append(m.columns, property)
				m.open.values = append(m.open.values, draftValue{})
			}
			columns.numbers[column] = 1 + slices.Index(m.columns, property)
		}
		m.open.values[columns.numbers[column]-1].add(table, value)
	}
	return nil
}

// openUpTo writes the rows of the nodes before end, but leaves the last open.
func (m *merger) openUpTo(end uint32) error {
	for ; m.next < end; m.next++ {
		id, err := m.ids.ID(m.next)
		if err == nil && m.next%rowsPerReport == 0 {
			err = m.rows.space.Report("storing names", "nodes", int64(m.next), int64(m.Graph.Nodes))
		}
		if err != nil {
			return err
		}
		if err := m.passOldRows(id); err != nil {
			return err
		}
		m.open.id = append(m.open.id[:0], id...)
	}
	return nil
}

// passOldRows writes the open row, and the old rows before id that an older graph needs. If id has an old row, it opens
// that. A nil id comes after all others.
func (m *merger) passOldRows(id []byte) error {
	for {
		if err := m.open.writeTo(m.out); err != nil || m.Old == nil || m.oldNext == m.Old.Rows {
			return err
		}
		oldID, err := m.oldIDs.ID(m.oldNext)
		if err != nil {
			return err
		}
		order := -1
		if id != nil {
			order = ident.Compare(oldID, id)
		}
		if order > 0 {
			return nil
		}
		m.oldNext++
		if order == 0 {
			return m.openOldRow(oldID)
		}
		needed, err := m.olderHas(oldID)
		if needed {
			err = m.openOldRow(oldID)
		}
		if err != nil {
			return err
		}
	}
}

func (m *merger) olderHas(id []byte) (bool, error) {
	for _, g := range m.Older {
		if _, found, err := g.Search(string(id)); found || err != nil {
			return found, err
		}
	}
	return false, nil
}

// openOldRow opens the old row that has just been passed.
func (m *merger) openOldRow(id []byte) error {
	const oldTable = -1 // which every new one follows
	name, err := m.oldNames.at(m.oldNext - 1)
	if err != nil {
		return err
	}
	cell, err := m.oldProperties.at(m.oldNext - 1)
	if err != nil {
		return err
	}
	m.open.id = append(m.open.id[:0], id...)
	return m.add(oldTable, name, cell, &m.ofOld)
}

func (m *merger) finish() error {
	if err := m.openUpTo(m.Graph.Nodes); err != nil {
		return err
	}
	return m.passOldRows(nil)
}

// A draft is a row that may still be added to. It has no id while none is open.
type draft struct {
	id, name []byte
	table    int // that last added to it
	values   []draftValue
	cell     []byte
}

type draftValue struct {
	text  []byte
	table int
}

// add takes the place of an earlier table's value. The values that one table gives make a list, as far as there is room.
func (v *draftValue) add(table int, value []byte) {
	if len(v.text) == 0 || v.table != table {
		*v = draftValue{append(v.text[:0], value...), table}
		return
	}
	for item := range items(v.text) {
		if bytes.Equal(item, value) {
			return
		}
	}
	if len(v.text)+len(value) < maxText && !bytes.Equal(v.text, value) {
		v.text = append(append(v.text, format.ListSeparator), value...)
	}
}

// writeTo writes the row, if one is open, and empties it.
func (d *draft) writeTo(out *writer) error {
	if len(d.id) == 0 {
		return nil
	}
	d.cell = d.cell[:0]
	for column := range d.values {
		if v := &d.values[column]; len(v.text) > 0 {
			d.cell = appendField(d.cell, column, v.text)
			v.text = v.text[:0]
		}
	}
	err := out.add(d.id, d.name, d.cell)
	d.id = d.id[:0]
	d.name = d.name[:0]
	d.table = 0
	return err
}
