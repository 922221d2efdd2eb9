package kithdb

// These tests break a host's run at every step, by failed writes and by kills.

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	. "github.com/kithdb/kithdb/internal/testkit"
	"github.com/kithdb/kithdb/storage"
)

// A script is a host's batches, with the graph before each and after the last. It has weights, so that a batch which
// was applied twice shows.
type script struct {
	batches []Batch
	states  []*mirror
}

func newScript() (s script) {
	r := rand.New(rand.NewPCG(4, 19))
	m := newMirror(false, true)
	for range 300 {
		m.apply(Batch{Add: []Edge{m.edge(r, 90)}})
	}
	s.states = append(s.states, m.clone())
	for i := range 6 {
		b := m.batch(r, 30, 120)
		if i == 3 { // large enough to be compacted at once
			for range smallRows / 2 {
				b.Add = append(b.Add, m.edge(r, 3000))
			}
		}
		b.ID = fmt.Sprint("batch ", i)
		m.apply(b)
		s.batches = append(s.batches, b)
		s.states = append(s.states, m.clone())
	}
	return s
}

// play runs the script from its start, as a host does after a crash. It writes the count of acknowledged batches to a file.
func play(db *DB, acknowledged string) error {
	s := newScript()
	apply := func(i int) error {
		if _, err := db.Apply(ctx, s.batches[i]); err != nil {
			return err
		}
		return os.WriteFile(fmt.Sprint(acknowledged, i+1), nil, 0o666)
	}
	var during error
	for _, step := range []func() error{
		func() error { return apply(0) },
		func() error { return apply(1) },
		func() error { // a compaction with a batch in its midst
			applied := false
			_, err := db.Compact(ctx, func(Progress) {
				if !applied {
					during = apply(2)
				}
				applied = true
			})
			return errors.Join(during, err)
		},
		func() error { return apply(2) },
		func() error { return apply(3) },
		func() error { return apply(4) },
		func() error {
			_, err := db.Backup(ctx, acknowledged+"backup", nil)
			return err
		},
		func() error { return apply(5) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// start returns a store in the script's first state, whose second batch moves the batch ids to their artefact.
func (s script) start(t *testing.T) string {
	db := s.states[0].ingest(t, newDB(t))
	w := Must(db.store.Write(ctx, "test", false))
	defer w.Close()
	Check(t, w.Publish(func(m *storage.Manifest) { m.Batches = make([]byte, 255*16) }))
	return db.Dir()
}

// recover requires every acknowledged batch and at most one more, a whole backup or none, and then plays the script again.
func (s script) recover(t *testing.T, dir, acknowledged string) {
	t.Helper()
	done := 0
	for i := range s.states {
		if _, err := os.Stat(acknowledged + strconv.Itoa(i)); err == nil {
			done = i
		}
	}
	db := Must(open(dir, 1<<30, 1))
	defer db.Close()
	Must(db.Check(ctx, nil))
	if problem := s.states[done].differsFrom(db); problem != "" && s.states[min(done+1, len(s.batches))].differsFrom(db) != "" {
		t.Fatalf("after %d acknowledged batches the graph has %s", done, problem)
	}
	backup := Must(open(acknowledged+"backup", 1<<30, 1))
	defer backup.Close()
	if _, err := backup.Info(); !errors.Is(err, ErrNoStore) && s.states[5].differsFrom(backup) != "" {
		t.Fatal("the backup is neither whole nor absent")
	}
	Check(t, play(db, filepath.Join(t.TempDir(), "again")))
	if problem := s.states[len(s.batches)].differsFrom(db); problem != "" || leftovers(db) > 0 {
		t.Fatalf("after the retries the graph has %s, and the store %d leftovers", problem, leftovers(db))
	}
}

func TestNoFailedWriteLosesABatchOrRepeatsIt(t *testing.T) {
	s := newScript()
	start := s.start(t)
	steps := Must(apply("play", copyStore(t, start), filepath.Join(t.TempDir(), "done"), unhindered))
	for fail := int64(1); fail <= steps; fail += Depth(1+steps/6, 1) {
		dir := copyStore(t, start)
		acknowledged := filepath.Join(t.TempDir(), "done")
		_, err := apply("play", dir, acknowledged, func(step int64) error { return map[bool]error{true: syscall.ENOSPC}[step == fail] })
		if err != nil && !errors.Is(err, syscall.ENOSPC) { // a compaction that nobody asked for fails in silence
			t.Fatalf("step %d of %d: got %v", fail, steps, err)
		}
		s.recover(t, dir, acknowledged)
	}
}

func TestNoKillLosesABatchOrRepeatsIt(t *testing.T) {
	s := newScript()
	start := s.start(t)
	r := rand.New(rand.NewPCG(2, 19))
	steps := Must(apply("play", copyStore(t, start), filepath.Join(t.TempDir(), "done"), unhindered))
	for step := int64(1); step <= steps; step += Depth(1+steps/4, 1) {
		dir := copyStore(t, start)
		acknowledged := filepath.Join(t.TempDir(), "done")
		kill(t, r, "play", dir, acknowledged, step)
		s.recover(t, dir, acknowledged)
	}
}
