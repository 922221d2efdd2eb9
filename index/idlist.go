package index

// This file lends the dictionary to artefacts that list ids of their own.

import "github.com/kithdb/kithdb/storage"

// An IDList translates between sorted ids and their places, as a Graph does.
type IDList interface {
	ID(place uint32) (string, error)
	Search(id string) (place uint32, found bool, err error)
	ScanIDs() *IDScanner
}

// OpenIDList reads the ids that an IDListWriter stored in an artefact.
func OpenIDList(a *storage.Artefact, ids uint32) IDList {
	info := Info{Nodes: ids}
	return &Graph{Info: info, base: newBase(info, a), numbering: noNumbering}
}

// An IDListWriter stores ids that come in order, as the family D.
type IDListWriter struct{ dictionary dictionaryWriter }

// NewIDListWriter begins the family in out.
func NewIDListWriter(out *storage.Builder) *IDListWriter {
	return &IDListWriter{dictionaryWriter{out: out}}
}

// Add appends an id.
func (w *IDListWriter) Add(id []byte) error {
	parsed := parseID(id)
	return w.dictionary.add(parsed.integer, parsed.text)
}

// Finish ends the family.
func (w *IDListWriter) Finish() error { return w.dictionary.flush() }
