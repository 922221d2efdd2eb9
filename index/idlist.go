package index

// This file lends the dictionary to artefacts that list ids of their own.

import (
	"github.com/kithdb/kithdb/internal/ident"
	"github.com/kithdb/kithdb/storage"
)

// An IDList translates between sorted ids and their places, as a Graph does.
type IDList interface {
	ID(place uint32) (string, error)
	Search(id string) (place uint32, found bool, err error)
	ScanIDs() *IDScanner
}

// OpenIDList reads the ids that an IDListWriter stored in an artefact. There is at least one.
func OpenIDList(a *storage.Artefact, ids uint32) IDList {
	return &Graph{Info: Info{Nodes: ids}, artefact: a}
}

// An IDListWriter stores ids that come in order, as the family D.
type IDListWriter struct{ dictionary dictionaryWriter }

// NewIDListWriter begins the family in out.
func NewIDListWriter(out *storage.Builder) *IDListWriter {
	return &IDListWriter{dictionaryWriter{out: out}}
}

// Add appends an id.
func (w *IDListWriter) Add(id []byte) error {
	if integer, ok := ident.Integer(id); ok {
		return w.dictionary.add(integer, nil)
	}
	return w.dictionary.add(0, id)
}

// Finish ends the family.
func (w *IDListWriter) Finish() error { return w.dictionary.flush() }
