package kithdb

// This file compares every byte of a store with its checksum.

import (
	"context"
	"errors"

	"github.com/kithdb/kithdb/internal/work"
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
