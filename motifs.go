package kithdb

// This file builds, counts and lists motifs: triangles, and paths of two links.

import (
	"cmp"
	"context"
	"encoding/json"
	"iter"

	"github.com/kithdb/kithdb/algos"
	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/motifs"
	"github.com/kithdb/kithdb/storage"
)

// MotifOptions choose a motif index.
type MotifOptions struct {
	Delta    int    // a centre keeps δ(δ−1)/2 pairs of its neighbours; the default is 15
	Seed     uint64 // 0 stands for 1
	Progress func(Progress)
}

func (o *MotifOptions) sampling() (motifs.Sampling, error) {
	s := motifs.Sampling{Delta: cmp.Or(o.Delta, motifs.UsualDelta), Seed: cmp.Or(o.Seed, 1)}
	return s, algos.CheckDelta(s.Delta)
}

// MotifInfo describes a motif index, or an exact count, which has only Open and Closed.
type MotifInfo struct {
	Name   string `json:"name,omitempty"`
	Delta  int    `json:"delta"`
	Seed   uint64 `json:"seed,omitempty"`
	Open   int64  `json:"open"`   // centres with two neighbours that are not linked
	Closed int64  `json:"closed"` // triangles
	Bytes  int64  `json:"bytes"`
}

func describeMotifs(e storage.Entry) (MotifInfo, error) {
	var i motifs.Info
	err := json.Unmarshal(e.Info, &i)
	return MotifInfo{Name: e.Name, Delta: i.Delta, Seed: i.Seed, Open: i.Open, Closed: i.Closed, Bytes: e.Bytes}, err
}

// IndexMotifs builds the index of δ-subsampled triangles, unless the store has it. A fit that needs one builds it too.
func (db *DB) IndexMotifs(ctx context.Context, o MotifOptions) (MotifInfo, error) {
	sampling, err := o.sampling()
	if err != nil {
		return MotifInfo{}, err
	}
	if m, err := db.store.Manifest(); err == nil {
		if entry, err := db.findMotifs(m, sampling); err == nil {
			return describeMotifs(entry)
		}
	}
	w, err := db.store.Write(ctx, "motifs", false)
	if err != nil {
		return MotifInfo{}, err
	}
	defer w.Close()
	g, err := db.openGraph(w.Manifest())
	if err != nil {
		return MotifInfo{}, err
	}
	defer g.Close()
	w.Unlock()
	s := db.space(ctx, w.ScratchDir(), o.Progress)
	defer s.Close()
	stored, entry, err := motifs.Ensure(s, db.store, w, g, sampling)
	if err != nil {
		return MotifInfo{}, err
	}
	stored.Close()
	return describeMotifs(entry)
}

// CountMotifs counts all open and closed motifs exactly, and stores nothing. Progress may be nil.
func (db *DB) CountMotifs(ctx context.Context, progress func(Progress)) (MotifInfo, error) {
	g, err := read(db, db.openGraph)
	if err != nil {
		return MotifInfo{}, err
	}
	defer g.Close()
	s := db.space(ctx, db.store.ScratchDir(), progress)
	defer s.Close()
	count, err := motifs.Count(s, motifs.Of(g, g.Links))
	return MotifInfo{Open: count.Open, Closed: count.Closed}, err
}

func (db *DB) findMotifs(m *storage.Manifest, s motifs.Sampling) (storage.Entry, error) {
	graph, err := db.currentGraph(m)
	if err != nil {
		return graph, err
	}
	entry, ok := motifs.Find(m, graph, s)
	if !ok {
		err = option.Errorf("%w with δ = %d and seed %d; build it with %v", ErrMotifsNotFound, s.Delta, s.Seed, option.CallMotifs)
	}
	return entry, err
}

// A Motif is a centre with two of its neighbours. Each triangle is listed under one of its three nodes.
type Motif struct {
	Centre, A, B string
	Closed       bool // A and B are linked
}

// Motifs lists the motifs of a stored index, by centre.
func (db *DB) Motifs(o MotifOptions) iter.Seq2[Motif, error] {
	return sequence(func(each func(Motif) error) error {
		list, err := read(db, func(m *storage.Manifest) (*motifList, error) { return db.openMotifs(m, &o) })
		if err != nil {
			return err
		}
		defer list.close()
		return list.each(each)
	})
}

// A motifList is an open index, with the graph that has its ids.
type motifList struct {
	graph  *index.Graph
	stored *motifs.Index
}

func (db *DB) openMotifs(m *storage.Manifest, o *MotifOptions) (*motifList, error) {
	sampling, err := o.sampling()
	if err != nil {
		return nil, err
	}
	entry, err := db.findMotifs(m, sampling)
	if err != nil {
		return nil, err
	}
	g, err := db.openGraph(m)
	if err != nil {
		return nil, err
	}
	stored, err := motifs.Open(db.store, entry)
	if err != nil {
		g.Close()
		return nil, err
	}
	return &motifList{g, stored}, nil
}

func (l *motifList) close() {
	l.stored.Close()
	l.graph.Close()
}

func (l *motifList) each(each func(Motif) error) error {
	return l.stored.Source().Each(func(r *motifs.Record) (err error) {
		r.Each(func(a, b uint32, closed bool) {
			if err == nil {
				err = emitMotif(l.graph, [3]uint32{r.Centre, a, b}, closed, each)
			}
		})
		return err
	})
}

func emitMotif(g *index.Graph, nodes [3]uint32, closed bool, each func(Motif) error) (err error) {
	var ids [3]string
	for i, node := range nodes {
		ids[i], err = g.ID(node)
		if err != nil {
			return err
		}
	}
	return each(Motif{ids[0], ids[1], ids[2], closed})
}
