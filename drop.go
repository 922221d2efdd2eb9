package kithdb

// This file removes fits, motif indexes, names and checkpoints from a store.

import (
	"context"
	"fmt"

	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/index/names"
	"github.com/kithdb/kithdb/motifs"
	"github.com/kithdb/kithdb/storage"
)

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
