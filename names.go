package kithdb

// This file finds the names and properties of a graph in the manifest.
//
// A store has one such artefact for all the graphs that have grown from one ingest, which is their origin. An ingest
// that replaces the graph has a new origin, since its ids may stand for other things.

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/names"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/storage"
)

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
