package motifs

// This file finds an index in the store, or builds one there or in scratch.

import (
	"errors"
	"fmt"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/spill"
	"github.com/kithdb/kithdb/internal/work"
	"github.com/kithdb/kithdb/storage"
)

// Prefix starts the name of every motif index.
const Prefix = "motifs-"

// Find returns the stored index of a graph with this sampling.
func Find(m *storage.Manifest, graph storage.Entry, s Sampling) (storage.Entry, bool) {
	return m.Find(func(e storage.Entry) bool {
		return e.Kind == Kind && e.Parent == graph.Dir && e.Name == artefactName(s)
	})
}

func artefactName(s Sampling) string {
	if s.Seed == 1 {
		return fmt.Sprintf("%s%d", Prefix, s.Delta)
	}
	return fmt.Sprintf("%s%d-seed-%d", Prefix, s.Delta, s.Seed)
}

// Ensure opens the index of g with this sampling, and builds it if there is none.
// It publishes what it builds, unless the store's graph has changed meanwhile.
func Ensure(s *work.Space, store *storage.Store, w *storage.Writer, g *index.Graph, sampling Sampling) (*Index, storage.Entry, error) {
	if entry, ok := Find(w.Manifest(), g.Entry, sampling); ok {
		if stored, err := Open(store, entry); !errors.Is(err, storage.ErrDropped) {
			return stored, entry, err
		}
	}
	entry, err := write(s, w, g, sampling)
	if err != nil {
		return nil, entry, err
	}
	err = w.Publish(func(m *storage.Manifest) {
		current, _ := index.Current(m)
		if _, twice := Find(m, g.Entry, sampling); !twice && current.Dir == g.Entry.Dir {
			m.Artefacts = append(m.Artefacts, entry)
		}
	})
	if err != nil {
		return nil, entry, err
	}
	stored, err := Open(store, entry)
	return stored, entry, err
}

func write(s *work.Space, w *storage.Writer, g *index.Graph, sampling Sampling) (entry storage.Entry, err error) {
	out, err := w.Create(Kind)
	if err != nil {
		return entry, err
	}
	defer out.Close()
	info, err := build(s, Of(g, g.Links), sampling, storeIn(out))
	if err == nil {
		entry, err = out.Finish()
	}
	if err == nil {
		err = entry.Describe(artefactName(sampling), g.Entry.Dir, info)
	}
	return entry, err
}

// Scratch builds an index that lasts as long as s, for a rank that cannot write to the store.
func Scratch(s *work.Space, g Graph, sampling Sampling) (*Source, error) {
	buffer := spill.NewBuffer(s)
	var pages []spill.Extent
	info, err := build(s, g, sampling, func(_ uint32, page []byte) error {
		off, err := buffer.Append(page)
		pages = append(pages, spill.Extent{Off: off, Len: int64(len(page))})
		return err
	})
	return &Source{Info: info, pages: func(each func([]byte) error) (err error) {
		for i := 0; err == nil && i < len(pages); i++ {
			page := make([]byte, pages[i].Len)
			_, err = buffer.ReadAt(page, pages[i].Off)
			if err == nil {
				err = each(page)
			}
		}
		return err
	}}, err
}

// storeIn returns the function with which build writes an index to an artefact.
func storeIn(out *storage.Builder) func(last uint32, page []byte) error {
	return func(last uint32, page []byte) error { return out.Add(storage.Key(familyPages, last), page) }
}
