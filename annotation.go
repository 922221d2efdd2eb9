package kithdb

// This file takes names and properties from their rows to a published artefact, and finds that again.
//
// A store has one such artefact for all the graphs that have grown from one ingest, which is their origin. An ingest
// that replaces the graph has a new origin, since its ids may stand for other things.

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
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

// buildFailure returns the cause of an error that lies with the build, such as a full disk, and not with a row.
func buildFailure(err error) error {
	if build, ok := errors.AsType[*index.BuildError](err); ok {
		return build.Err
	}
	if full, ok := errors.AsType[*SpaceError](err); ok {
		return full
	}
	return nil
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
		err = cmp.Or(a.space.Err(), entry.Describe(names.Kind, "", info)) // a pipe that is interrupted ends as if it were whole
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
	return withFile(in.Nodes, func(format.Input) error { return nil })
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

// originOf returns the origin of a graph or of names.
func originOf(e storage.Entry) string {
	var info struct{ Origin string }
	_ = json.Unmarshal(e.Info, &info) // the manifest has a checksum
	return info.Origin
}

func isNamesOf(origin string) func(storage.Entry) bool {
	return func(e storage.Entry) bool { return e.Kind == names.Kind && originOf(e) == origin }
}

// putNames lists new names in the place of those before them.
func putNames(m *storage.Manifest, entry storage.Entry) {
	m.Remove(isNamesOf(originOf(entry)))
	m.Artefacts = append(m.Artefacts, entry)
}

// dropUnusedNames removes the names of an origin that has no graph left.
func dropUnusedNames(m *storage.Manifest) {
	used := map[string]bool{}
	for _, g := range m.OfKind(index.Kind) {
		used[originOf(g)] = true
	}
	m.Remove(func(e storage.Entry) bool { return e.Kind == names.Kind && !used[originOf(e)] })
}

// namesIdentity returns a text that changes whenever any names do.
func namesIdentity(m *storage.Manifest) (identity string) {
	for _, e := range m.OfKind(names.Kind) {
		identity += e.Dir
	}
	return identity
}

// openNames opens the names of a graph's nodes, or returns nil if they have none.
func (db *DB) openNames(m *storage.Manifest, g *index.Graph) (*names.Table, error) {
	entry, ok := m.Find(isNamesOf(g.Origin))
	if !ok {
		return nil, nil
	}
	table, err := names.Open(db.store, entry)
	if errors.Is(err, ErrDamaged) {
		err = option.Errorf("%w; make them again with %v and %v", err, option.CallAnnotate, option.Replace)
	}
	return table, err
}

// NamesInfo describes the names and properties in a store.
type NamesInfo struct {
	Named      int64    `json:"named"`      // nodes with a name
	Properties []string `json:"properties"` // in order
	Bytes      int64    `json:"bytes"`
}

func describeNames(info *names.Info, e storage.Entry) NamesInfo {
	properties := append([]string{}, info.Properties...)
	slices.Sort(properties)
	return NamesInfo{Named: info.Named, Properties: properties, Bytes: e.Bytes}
}

// namesInfo describes the names of a graph, or returns nil if it has none.
func namesInfo(m *storage.Manifest, graph storage.Entry) (*NamesInfo, error) {
	entry, ok := m.Find(isNamesOf(originOf(graph)))
	if !ok {
		return nil, nil
	}
	var info names.Info
	if err := json.Unmarshal(entry.Info, &info); err != nil {
		return nil, fmt.Errorf("the entry of the names is %w: %w", ErrDamaged, err)
	}
	return new(describeNames(&info, entry)), nil
}
