package kithdb

// This file copies a store while it is in use.

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/storage"
)

// Backup copies the store as it stands at the call to dir, which must be absent or empty, and describes the copy.
// Changes and fits go on meanwhile. Every byte is checked as it is copied, and the copy is a store like any other.
// If Backup fails, dir holds no store. Progress may be nil.
func (db *DB) Backup(ctx context.Context, dir string, progress func(Progress)) (Info, error) {
	if dir == "" {
		return Info{}, option.Refusef("the name of the backup is empty")
	}
	backup, err := open(dir, 0, 1) // it is only written, which takes no budget
	if err != nil {
		return Info{}, err
	}
	defer backup.Close()
	s := db.space(ctx, "", progress)
	defer s.Close()
	_, err = read(db, func(m *storage.Manifest) (struct{}, error) {
		if _, err := db.currentGraph(m); err != nil {
			return struct{}{}, err
		}
		return struct{}{}, db.store.CopyTo(ctx, backup.store, m, meter(s, "copying", m))
	})
	if errors.Is(err, fs.ErrExist) {
		err = fmt.Errorf("a store %w in %s; name a new or empty folder", ErrExists, dir)
	}
	if err != nil {
		return Info{}, err
	}
	return backup.Info()
}
