package kithdb

// This file checks a store, and removes from it.

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/index/names"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/work"
	"github.com/kithdb/kithdb/motifs"
	"github.com/kithdb/kithdb/storage"
)

// A Checked is the verdict on one artefact.
type Checked struct {
	Kind    string `json:"kind"`
	Name    string `json:"name"`
	Dir     string `json:"dir"`
	Bytes   int64  `json:"bytes"`
	OK      bool   `json:"ok"`
	Problem string `json:"problem,omitempty"`
}

// Check reads every stored byte and compares it with its checksum. It goes on past damage, and then returns the
// verdicts with an error that wraps ErrDamaged and names each damaged artefact. Progress may be nil.
func (db *DB) Check(ctx context.Context, progress func(Progress)) ([]Checked, error) {
	m, err := db.store.Manifest()
	if err != nil {
		return nil, err
	}
	s := db.space(ctx, "", progress)
	defer s.Close()
	advance := meter(s, "checking", m)
	verdicts := []Checked{}
	var damage error
	for _, e := range m.Artefacts {
		a, err := db.store.Artefact(e)
		if err == nil {
			err = a.Check(advance)
			a.Close()
		}
		verdict := Checked{Kind: e.Kind, Name: e.Name, Dir: e.Dir, Bytes: e.Bytes, OK: err == nil}
		switch {
		case errors.Is(err, storage.ErrDropped):
			continue
		case errors.Is(err, ErrDamaged):
			verdict.Problem = err.Error()
			damage = errors.Join(damage, err)
		case err != nil:
			return verdicts, err
		}
		verdicts = append(verdicts, verdict)
	}
	return verdicts, damage
}

// meter returns a function that reports some more bytes of a store as done.
func meter(s *work.Space, stage string, m *storage.Manifest) func(bytes int64) error {
	var done, total int64
	for _, e := range m.Artefacts {
		total += e.Bytes
	}
	return func(bytes int64) error {
		done += bytes
		return s.Report(stage, "bytes", done, total)
	}
}

// Drop removes a fit or a motif index by name, or with "checkpoints" or "names" all of those. Readers that have it open
// keep their answers, and the last of them frees the space. It works on a full disk.
func (db *DB) Drop(name string) error {
	w, err := db.store.Write(context.Background(), "drop", false)
	if err != nil {
		return err
	}
	defer w.Close()
	if name == checkpointsName {
		w.DropCheckpoints("")
		return nil
	}
	named := func(e storage.Entry) bool {
		return e.Name == name && (e.Kind == membership.Kind || e.Kind == motifs.Kind)
	}
	if _, ok := w.Manifest().Find(named); !ok && name == names.Kind { // a fit may have that name, and then goes first
		named = func(e storage.Entry) bool { return e.Kind == names.Kind }
	}
	if _, ok := w.Manifest().Find(named); !ok {
		return fmt.Errorf("nothing to drop: %w", db.noFit(w.Manifest(), name))
	}
	return w.Drop(func(m *storage.Manifest) {
		m.Remove(named)
		dropUnused(m)
	})
}

// settleGraphs follows the listing of a graph. It moves each fit and motif index to the newest graph with the content
// of its own, and drops what is then unused.
func settleGraphs(m *storage.Manifest) {
	rank := func(e storage.Entry) int { return flat.Count(!index.IsGraph(e)) }
	slices.SortStableFunc(m.Artefacts, func(a, b storage.Entry) int { return rank(a) - rank(b) })
	contents := map[string]string{} // by folder
	newest := map[string]string{}   // by content
	for i, e := range m.Artefacts {
		if index.IsGraph(e) {
			info, _ := index.Describe(e) // at worst its stamp is its digest
			contents[e.Dir] = info.Origin + info.Stamp
			newest[contents[e.Dir]] = e.Dir
		} else if content, ok := contents[e.Parent]; ok {
			m.Artefacts[i].Parent = newest[content]
		}
	}
	dropUnused(m)
}

// dropUnused removes the older graphs that no fit was made on, and the motif indexes of all older graphs.
// It changes no entry, so that tombstones can stand for it.
func dropUnused(m *storage.Manifest) {
	current, _ := index.Current(m)
	used := map[string]bool{current.Dir: true}
	for _, e := range slices.Backward(m.Artefacts) {
		used[e.Parent] = used[e.Parent] || used[e.Dir] || e.Kind == membership.Kind
	}
	m.Remove(func(e storage.Entry) bool {
		return index.IsGraph(e) && !used[e.Dir] || e.Kind == motifs.Kind && e.Parent != current.Dir
	})
	dropUnusedNames(m)
}
