package storage

// This file remembers the ids of the batches that were applied, so that a retry changes nothing.
// The hashes of the latest lie in the manifest, which commits each with its batch. The earlier ones lie in an artefact.

import (
	"bytes"
	"crypto/sha256"
	"slices"
)

const (
	// batchKind is the kind of the artefact with the earlier batches.
	batchKind = "batches"
	// BatchWindow is how many of the latest batches are remembered, at least.
	BatchWindow = 100_000

	batchHashBytes = 16
	// recentBatches stay in the manifest. More would slow every change, and fewer would rewrite the artefact more often.
	recentBatches = 256
	familyBatches = 'B'
)

func hashBatch(id string) []byte {
	sum := sha256.Sum256([]byte(id))
	return sum[:batchHashBytes]
}

func isBatches(e Entry) bool { return e.Kind == batchKind }

// earlierBatches returns the hashes in the artefact, oldest first. They are shared and must not be changed.
func (w *Writer) earlierBatches() ([]byte, error) {
	e, ok := w.manifest.Find(isBatches)
	if !ok {
		return nil, nil
	}
	a, err := w.store.Artefact(e)
	if err != nil {
		return nil, err
	}
	defer a.Close()
	hashes, err := Cached(a, familyBatches, 0, func() (*[]byte, int, error) {
		hashes, err := a.Long(familyBatches)
		return &hashes, cap(hashes), err
	})
	if err != nil {
		return nil, err
	}
	return *hashes, nil
}

// HasBatch reports whether a batch with this id was published. The writer must hold the lock.
func (w *Writer) HasBatch(id string) (bool, error) {
	if id == "" {
		return false, nil
	}
	earlier, err := w.earlierBatches()
	hash := hashBatch(id) // a match that straddles two stored hashes is as unlikely as a collision
	return bytes.Contains(w.manifest.Batches, hash) || bytes.Contains(earlier, hash), err
}

// PublishBatches is Publish, and remembers the ids that are not empty. The writer must hold the lock.
func (w *Writer) PublishBatches(ids []string, change func(m *Manifest)) error {
	var hashes []byte
	for _, id := range ids {
		if id != "" {
			hashes = append(hashes, hashBatch(id)...)
		}
	}
	if hashes == nil {
		return w.Publish(change)
	}
	var moved []Entry
	if len(w.manifest.Batches) >= recentBatches*batchHashBytes {
		e, err := w.writeBatches()
		if err != nil {
			return err
		}
		moved = append(moved, e)
	}
	return w.Publish(func(m *Manifest) {
		if moved != nil {
			m.ForgetBatches()
			m.Artefacts = append(m.Artefacts, moved...)
		}
		change(m)
		m.Batches = slices.Concat(m.Batches, hashes)
	})
}

// writeBatches writes an artefact with all the hashes within the window.
func (w *Writer) writeBatches() (Entry, error) {
	earlier, err := w.earlierBatches()
	if err != nil {
		return Entry{}, err
	}
	out, err := w.Create(batchKind)
	if err != nil {
		return Entry{}, err
	}
	defer out.Close()
	hashes := slices.Concat(earlier, w.manifest.Batches)
	if err := out.AddLong(familyBatches, hashes[max(0, len(hashes)-BatchWindow*batchHashBytes):]); err != nil {
		return Entry{}, err
	}
	e, err := out.Finish()
	if err == nil {
		err = e.Describe(batchKind, "", nil)
	}
	return e, err
}

// ForgetBatches lets every id be used again.
func (m *Manifest) ForgetBatches() {
	m.Batches = nil
	m.Remove(isBatches)
}
