package kithdb

// This file lists a new graph in the manifest, and takes out what nothing uses any longer.

import (
	"slices"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/motifs"
	"github.com/kithdb/kithdb/storage"
)

// publishGraph makes a lineage the store's graph in place of old, which may be nil or the same.
func publishGraph(w *storage.Writer, old *index.Graph, lineage []storage.Entry, batches []string, also func(*storage.Manifest)) error {
	top := lineage[len(lineage)-1]
	changed := old == nil || top.Dir != old.Entry.Dir
	err := w.PublishBatches(batches, func(m *storage.Manifest) {
		if changed {
			m.Artefacts = append(m.Artefacts, top)
		}
		also(m)
		settleGraphs(m)
	})
	if err == nil && changed {
		w.DropCheckpoints("")
	}
	return err
}

// settleGraphs follows the listing of a graph. It moves each fit and motif index to the newest graph with the content
// of its own, and drops what is then unused.
func settleGraphs(m *storage.Manifest) {
	graphsFirst := func(a, b storage.Entry) int { return flat.Count(index.IsGraph(b)) - flat.Count(index.IsGraph(a)) }
	slices.SortStableFunc(m.Artefacts, graphsFirst)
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
