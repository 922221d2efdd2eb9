package storage

import (
	"fmt"
	"testing"

	. "github.com/kithdb/kithdb/internal/testkit"
)

func TestBatchesAreRememberedForTheirWindow(t *testing.T) {
	w := Must(openStore(t, t.TempDir()).Write(t.Context(), "test", true))
	defer w.Close()
	const rounds = 4
	const perRound = BatchWindow * 2 / 5
	for round := range rounds {
		Check(t, w.Publish(func(m *Manifest) { // as if each had been published by itself
			for i := range perRound - 1 {
				m.Batches = append(m.Batches, hashBatch(fmt.Sprint(round*perRound+i))...)
			}
		}))
		Check(t, w.PublishBatches([]string{"", fmt.Sprint((round+1)*perRound - 1)}, func(*Manifest) {}))
	}
	const last = rounds*perRound - 1
	for id, want := range map[int]bool{0: false, last - BatchWindow - 1: false, last - BatchWindow + 1: true, last - 1: true, last: true, last + 1: false} {
		if Must(w.HasBatch(fmt.Sprint(id))) != want {
			t.Errorf("batch %d of %d: want %v", id, last, want)
		}
	}
	if m := w.Manifest(); len(m.Artefacts) != 1 || len(m.Batches) != batchHashBytes {
		t.Errorf("the manifest has %d artefacts and %d bytes of hashes", len(m.Artefacts), len(m.Batches))
	}
}
