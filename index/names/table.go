// Package names is the names and properties of nodes on disk, with the indexes that find a node by its text and that
// count what a group of nodes has in common.
//
// A table has a row for each id, in a dictionary of its own. So it serves every graph that has those ids, however the
// graph numbers them. Build makes one, from Rows and from the table before it.
package names

// This file opens a stored table, and reads what it has about one node.

import (
	"errors"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/storage"
)

// Kind is the kind of a table's artefact, and its name.
const Kind = "names"

// The key families of a table, in the order in which they are written. The ids come first, as D.
const (
	familyGrams      = 'G'
	familyNames      = 'N'
	familyProperties = 'P'
	familyValues     = 'U'
	familyValueLists = 'V'
)

var errRecord = errors.New("a record is malformed")

// Info describes a stored table.
type Info struct {
	Rows       uint32   `json:"rows"`
	Named      int64    `json:"named"`      // rows with a name
	Properties []string `json:"properties"` // by column
	// Graph is the NodeStamp of the graph that the table was built with. Each of its nodes has a row, if only an empty one.
	Graph  string `json:"graph"`
	Origin string `json:"origin,omitempty"` // of the graphs that it serves
	Values uint32 `json:"values"`           // that recur
	// FirstRight is the first row of the second kind of node in a bipartite graph, and otherwise 0.
	FirstRight uint32 `json:"first_right,omitempty"`
}

// A Table reads a stored table. It is safe for concurrent use. A nil Table has nothing to say about any node.
type Table struct {
	Info
	ids      index.IDList
	artefact *storage.Artefact
}

// Open opens the table that e describes.
func Open(s *storage.Store, e storage.Entry) (*Table, error) {
	t := new(Table)
	var err error
	t.artefact, err = s.ArtefactWithInfo(e, &t.Info)
	if err != nil {
		return nil, err
	}
	t.ids = index.OpenIDList(t.artefact, t.Rows)
	return t, nil
}

// Close releases the table.
func (t *Table) Close() {
	if t != nil {
		t.artefact.Close()
	}
}

// HasNames reports whether some node has a name.
func (t *Table) HasNames() bool { return t != nil && t.Named > 0 }

// Columns returns the names of the properties.
func (t *Table) Columns() []string {
	if t == nil {
		return nil
	}
	return t.Properties
}

// Covers reports whether every node of g is known to have a row.
func (t *Table) Covers(g *index.Graph) bool { return t != nil && t.Graph == g.NodeStamp }

// Mirrors reports whether the rows are known to be just the nodes of g, and so have their numbers.
func (t *Table) Mirrors(g *index.Graph) bool { return t.Covers(g) && t.Rows == g.Nodes }

// A Reader answers by the node numbers of one graph, fastest in rising order. It belongs to one goroutine.
type Reader struct {
	table             *Table
	graph             *index.Graph
	names, properties cellCursor
	ahead             uint32 // by which the last row that was found exceeds its node, perhaps wrapped round
}

// Reader returns a reader for some nodes of g here and there, which shares its pages through the cache.
func (t *Table) Reader(g *index.Graph) Reader { return t.reader(g, t.cachedCells) }

// Scanner returns a reader for many nodes of g in rising order, which passes the cache by.
func (t *Table) Scanner(g *index.Graph) Reader { return t.reader(g, t.cells) }

func (t *Table) reader(g *index.Graph, cells func(family byte) cellCursor) Reader {
	if t == nil {
		return Reader{}
	}
	return Reader{table: t, graph: g, names: cells(familyNames), properties: cells(familyProperties)}
}

// row returns the row of a node, if it has one.
func (r *Reader) row(node uint32) (row uint32, found bool, err error) {
	if r.table.Mirrors(r.graph) {
		return node, true, nil
	}
	id, err := r.graph.ID(node)
	if err != nil {
		return 0, false, err
	}
	// Few ids are in only one of the two, so the last distance mostly holds, and spares a search.
	if guess := node + r.ahead; guess < r.table.Rows {
		if other, err := r.table.ids.ID(guess); other == id || err != nil {
			return guess, err == nil, err
		}
	}
	row, found, err = r.table.ids.Search(id)
	r.ahead = row - node
	return row, found, err
}

func (r *Reader) cell(of *cellCursor, node uint32) ([]byte, error) {
	row, found, err := r.row(node)
	if !found {
		return nil, err
	}
	return of.at(row)
}

// Name returns the name of a node, or "".
func (r *Reader) Name(node uint32) (string, error) {
	if !r.table.HasNames() {
		return "", nil
	}
	name, err := r.cell(&r.names, node)
	return string(name), err
}

// Describe returns the name of a node, or "", and its properties, or nil.
func (r *Reader) Describe(node uint32) (name string, properties map[string]string, err error) {
	name, err = r.Name(node)
	if err == nil {
		properties, err = r.propertiesOf(node)
	}
	return name, properties, err
}

func (r *Reader) propertiesOf(node uint32) (map[string]string, error) {
	columns := r.table.Columns()
	if len(columns) == 0 {
		return nil, nil
	}
	cell, err := r.cell(&r.properties, node)
	if len(cell) == 0 {
		return nil, err
	}
	properties := map[string]string{}
	for column, value := range fields(cell) {
		if column >= len(columns) {
			return nil, r.table.artefact.Damaged(errRecord)
		}
		properties[columns[column]] = string(value)
	}
	return properties, nil
}
