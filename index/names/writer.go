package names

// This file writes finished rows, and the indexes of them.

import (
	"bytes"
	"errors"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/format"
	"github.com/kithdb/kithdb/internal/work"
	"github.com/kithdb/kithdb/storage"
)

// A writer takes rows in the order of their ids. Families are stored one after another, so all but the ids wait.
type writer struct {
	Info
	out                      *storage.Builder
	bipartite                bool
	ids                      *index.IDListWriter
	names, properties        cellWriter
	namePages, propertyPages *spool
	grams                    *gramWriter
	values                   *valueWriter
}

func newWriter(s *work.Space, out *storage.Builder, g *index.Graph, bipartite bool) (*writer, error) {
	w := &writer{out: out, bipartite: bipartite, ids: index.NewIDListWriter(out), namePages: newSpool(s), propertyPages: newSpool(s)}
	w.Graph = g.NodeStamp
	w.Origin = g.Origin
	w.names = cellWriter{family: familyNames, store: w.namePages.add}
	w.properties = cellWriter{family: familyProperties, store: w.propertyPages.add}
	var err error
	w.grams, err = newGramWriter(s, g.Nodes)
	if err != nil {
		return nil, err
	}
	w.values, err = newValueWriter(s, g.Nodes)
	return w, err
}

func (w *writer) add(id, name, properties []byte) error {
	row := w.Rows
	w.Rows++
	if len(name) > 0 {
		w.Named++
	}
	right := w.bipartite && bytes.HasPrefix(id, []byte(format.RightPrefix))
	if w.bipartite && !right {
		w.FirstRight = w.Rows
	}
	return errors.Join(w.ids.Add(id), w.names.add(name), w.properties.add(properties),
		w.grams.add(row/blockRows, id, name), w.values.add(row, right, properties))
}

func (w *writer) finish() (err error) {
	if err := errors.Join(w.ids.Finish(), w.names.flush(), w.properties.flush()); err != nil {
		return err
	}
	if err := w.grams.write(w.out); err != nil {
		return err
	}
	for _, pages := range []*spool{w.namePages, w.propertyPages} {
		if err := pages.drain(w.out.Add); err != nil {
			return err
		}
	}
	w.Values, err = w.values.write(w.out, w.Rows)
	return err
}
