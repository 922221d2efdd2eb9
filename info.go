package kithdb

// This file describes a store and its fits, from the manifest alone.

import (
	"encoding/json"
	"errors"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/motifs"
	"github.com/kithdb/kithdb/query"
	"github.com/kithdb/kithdb/storage"
)

// Info describes a store: its newest graph, and what was made from it and from earlier ones.
type Info struct {
	Store  string `json:"store"`
	Format int    `json:"format"`
	GraphInfo
	Names       *NamesInfo  `json:"names,omitempty"` // nil if its nodes have neither names nor properties
	Motifs      []MotifInfo `json:"motifs"`
	Fits        []FitInfo   `json:"fits"`        // oldest first
	Checkpoints int         `json:"checkpoints"` // of fits that are running or were interrupted
	Bytes       int64       `json:"bytes"`       // on disk
	// GraphBytes is what the newest graph takes of that, and ChangeBytes the part of it that is yet to be compacted.
	GraphBytes  int64 `json:"graph_bytes"`
	ChangeBytes int64 `json:"change_bytes"`
}

// Info describes the store as it stands now.
func (db *DB) Info() (Info, error) {
	m, err := db.store.Manifest()
	if err != nil {
		return Info{}, err
	}
	info, err := db.describe(m)
	info.Checkpoints = db.store.Checkpoints()
	info.Bytes = db.store.Size()
	return info, err
}

// Fits describes the fits, oldest first. It reads only the manifest.
func (db *DB) Fits() ([]FitInfo, error) {
	info, err := read(db, db.describe)
	return info.Fits, err
}

func (db *DB) describe(m *storage.Manifest) (Info, error) {
	current, err := db.currentGraph(m)
	if err != nil {
		return Info{}, err
	}
	info := Info{Store: db.Dir(), Format: m.Format, Motifs: []MotifInfo{}, Fits: []FitInfo{}}
	info.Names, err = namesInfo(m, current)
	for _, e := range m.Lineage(current.Dir) {
		info.GraphBytes += e.Bytes
		if e.Kind == index.LayerKind {
			info.ChangeBytes += e.Bytes
		}
	}
	graphs := map[string]GraphInfo{}
	for _, e := range m.Artefacts { // a graph comes before what was made from it
		var failed error
		switch e.Kind {
		case index.Kind, index.LayerKind:
			var g index.Info
			g, failed = index.Describe(e)
			info.GraphInfo = query.DescribeGraph(&g)
			graphs[e.Dir] = info.GraphInfo
		case motifs.Kind:
			var x MotifInfo
			x, failed = describeMotifs(e)
			info.Motifs = append(info.Motifs, x)
		case membership.Kind:
			g := graphs[e.Parent]
			fit := FitInfo{Name: e.Name, Nodes: g.Nodes, Edges: g.Edges, Older: e.Parent != current.Dir, Bytes: e.Bytes}
			failed = json.Unmarshal(e.Info, &fit.Info)
			fit.Fill()
			info.Fits = append(info.Fits, fit)
		}
		err = errors.Join(err, failed)
	}
	return info, err
}
