package storage

// This file copies a store while it is in use.

import (
	"context"
	"io/fs"
	"path/filepath"

	"github.com/kithdb/kithdb/internal/disk"
)

// CopyTo makes another store hold what m lists, and checks every byte on the way. That store must be new, or it gives
// fs.ErrExist. Until the copy is whole it lists nothing. ErrDropped means that m is out of date.
func (s *Store) CopyTo(ctx context.Context, to *Store, m *Manifest, progress func(bytes int64) error) error {
	artefacts, err := s.Artefacts(m.Artefacts)
	if err != nil {
		return err
	}
	for _, a := range artefacts {
		defer a.Close()
	}
	if other, err := to.Manifest(); err == nil && len(other.Artefacts) > 0 { // a store in use is not waited for
		return fs.ErrExist
	}
	w, err := to.Write(ctx, "backup", true)
	if err != nil {
		return err
	}
	defer w.Close()
	if len(w.manifest.Artefacts) > 0 {
		return fs.ErrExist
	}
	for _, a := range artefacts {
		if err := a.copyTo(to.artefactPath(a.entry), progress); err != nil {
			return err
		}
	}
	return w.Publish(func(copied *Manifest) {
		*copied = *m.clone()
		copied.Format = formatVersion
	})
}

func (a *Artefact) copyTo(dir string, progress func(bytes int64) error) error {
	if err := disk.Mkdir(dir); err != nil {
		return err
	}
	err := a.eachFile(func(name string, data []byte) error {
		if err := disk.WriteFile(filepath.Join(dir, name), data); err != nil {
			return err
		}
		return progress(int64(len(data)))
	})
	if err != nil {
		return err
	}
	return syncArtefact(dir, 0, len(a.index.Tables))
}
