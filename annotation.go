package kithdb

// This file takes names and properties from their rows to a published artefact.

import (
	"cmp"
	"errors"
	"slices"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/format"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/index/names"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/internal/work"
	"github.com/kithdb/kithdb/storage"
)

// An annotation is the names of one graph being built.
type annotation struct {
	AnnotateOptions
	db            *DB
	space         *work.Space
	graph         *index.Graph
	rows          *names.Rows
	newAttributes bool // the graph has some that the stored names lack
	file          *FileReport
}

// readTable adds the rows of a file. The graph's ids are the evidence for which column holds them.
func (a *annotation) readTable(path string) error {
	bipartite, err := a.graph.IsBipartite()
	if err != nil {
		return err
	}
	known := &idEvidence{graph: a.graph}
	isNode := func(id string) bool {
		return known.has(id) || bipartite && slices.ContainsFunc(sidePrefixes, func(prefix string) bool { return known.has(prefix + id) })
	}
	a.rows.NextTable()
	before := a.rows.Len()
	err = withFile(path, func(file format.Input) error {
		report, err := format.ReadNodes(a.space, file, a.format(), isNode, a.rows.Add)
		a.file = &report
		if err == nil && a.rows.Len() == before {
			err = &format.Error{File: report.File, Err: errors.New("the file says nothing about any node")}
		}
		return err
	})
	return cmp.Or(known.damage, buildFailure(err), err)
}

// store writes the rows, merged with the stored names, and returns the entry for putNames.
func (a *annotation) store(w *storage.Writer) (storage.Entry, AnnotateReport, error) {
	from, release, err := a.openSources(w.Manifest())
	defer release()
	if err != nil {
		return storage.Entry{}, AnnotateReport{}, err
	}
	out, err := w.Create(names.Kind)
	if err != nil {
		return storage.Entry{}, AnnotateReport{}, err
	}
	defer out.Close()
	info, counts, err := names.Build(out, a.rows, from)
	if err != nil {
		return storage.Entry{}, AnnotateReport{}, err
	}
	entry, err := out.Finish()
	if err == nil {
		err = cmp.Or(a.space.Err(), entry.Describe(names.Kind, "", info)) // an interrupt may have cut a pipe short without a read error
	}
	return entry, AnnotateReport{Counts: counts, NamesInfo: describeNames(&info, entry), File: a.file}, err
}

// openSources opens the stored names, and the older graphs that fits still show them on. Call release even after an error.
func (a *annotation) openSources(m *storage.Manifest) (from names.Sources, release func(), err error) {
	from.Graph = a.graph
	release = func() {
		from.Old.Close()
		for _, g := range from.Older {
			g.Close()
		}
	}
	if a.Side != "" {
		bipartite, err := a.graph.IsBipartite()
		if !bipartite {
			return from, release, cmp.Or(err, option.Refusef("the graph has one kind of node, so leave out %v", option.Side))
		}
		a.rows.Side = a.Side + ":"
	}
	if !a.Replace {
		from.Old, err = a.db.openNames(m, a.graph)
	}
	from.Attributes = a.newAttributes || from.Old == nil
	if from.Old == nil {
		return from, release, err
	}
	opened := []string{a.graph.Entry.Dir}
	for _, fit := range m.OfKind(membership.Kind) {
		parent, _ := m.Find(func(e storage.Entry) bool { return e.Dir == fit.Parent })
		if slices.Contains(opened, parent.Dir) || originOf(parent) != a.graph.Origin {
			continue
		}
		g, err := index.Open(a.db.store, m.Lineage(parent.Dir)...)
		if err != nil {
			return from, release, err
		}
		opened = append(opened, parent.Dir)
		from.Older = append(from.Older, g)
	}
	return from, release, nil
}

// checkNodes refuses, before an ingest does its work, a table of nodes that it could not read afterwards.
func (in *ingestion) checkNodes() error {
	if err := new(in.ofNodes()).validate(); err != nil || in.Nodes == "" || isStream(in.Nodes) {
		return err
	}
	return withFile(in.Nodes, leaveUnread)
}

// storeNames writes the names that come with an ingest, if any do, and returns the change that publishes them.
// The graph is the ingest's own, and need not be published yet.
func (in *ingestion) storeNames(w *storage.Writer, lineage []storage.Entry, report *IngestReport) (func(*storage.Manifest), error) {
	a := in.naming
	a.newAttributes = in.Attributes != "" && report.Attributes > 0
	if a.rows.Len() == 0 && in.Nodes == "" && !a.newAttributes {
		return func(*storage.Manifest) {}, nil
	}
	var err error
	a.graph, err = index.Open(a.db.store, lineage...)
	if err != nil {
		return nil, err
	}
	defer a.graph.Close()
	if in.Nodes != "" {
		if err := a.readTable(in.Nodes); err != nil {
			return nil, err
		}
	}
	entry, named, err := a.store(w)
	report.Names = &named
	return func(m *storage.Manifest) { putNames(m, entry) }, err
}

// eraseNames rewrites the names without those of the nodes that neither g nor any fit has any longer.
func (db *DB) eraseNames(w *storage.Writer, s *work.Space, g *index.Graph) error {
	stored, err := db.openNames(w.Manifest(), g)
	if stored == nil {
		return err
	}
	exact := stored.Mirrors(g)
	stored.Close()
	if exact {
		return nil
	}
	entry, _, err := (&annotation{db: db, space: s, graph: g, rows: names.NewRows(s)}).store(w)
	if err != nil {
		return err
	}
	return w.Publish(func(m *storage.Manifest) { putNames(m, entry) })
}
