package storage

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dgraph-io/badger/v4"
	"golang.org/x/sync/errgroup"

	"github.com/kithdb/kithdb/internal/memory"
	. "github.com/kithdb/kithdb/internal/testkit"
)

func openStore(t *testing.T, dir string) *Store {
	s := Must(Open(dir, memory.NewBudget(1<<20)))
	t.Cleanup(s.Close)
	return s
}

func payload(i, size int) []byte { return bytes.Repeat([]byte{byte(i), byte(i >> 8)}, size/2) }

func publish(t *testing.T, s *Store, records, size int) Entry {
	w := Must(s.Write(t.Context(), "test", true))
	defer w.Close()
	b := Must(w.Create("thing"))
	for i := range records {
		Check(t, b.Add(Key('A', uint32(i)), payload(i, size)))
	}
	e := Must(b.Finish())
	Check(t, e.Describe("one", "", nil))
	Check(t, w.Publish(func(m *Manifest) { m.Artefacts = append(m.Artefacts, e) }))
	return e
}

func TestAnArtefactIsABadgerDirectory(t *testing.T) {
	const records, size = 1000, 9000
	s := openStore(t, t.TempDir())
	e := publish(t, s, records, size)
	a := Must(s.Artefact(e))
	if len(a.index.Tables) <= s.tables.limit {
		t.Fatalf("%d tables do not test the pool", len(a.index.Tables))
	}
	db := Must(badger.Open(badger.DefaultOptions(a.path).WithReadOnly(true).WithLogger(nil).WithBypassLockGuard(true)))
	defer db.Close()
	Check(t, db.View(func(tx *badger.Txn) error {
		it := tx.NewIterator(badger.DefaultIteratorOptions)
		i := 0
		defer it.Close()
		for it.Rewind(); it.Valid(); it.Next() {
			key := it.Item().Key()
			value := Must(it.Item().ValueCopy(nil))
			ours := Must(a.Get(Key('A', uint32(i*7%records)), new([]byte)))
			if !bytes.Equal(key, Key('A', uint32(i))) || !bytes.Equal(value[4:], payload(i, size)) || !bytes.Equal(ours, payload(i*7%records, size)) {
				return fmt.Errorf("record %d differs", i)
			}
			i++
		}
		if i != records {
			return fmt.Errorf("Badger sees %d records", i)
		}
		return nil
	}))
}

func TestMoreReadersThanMappedTablesGetTheirRecords(t *testing.T) {
	const records, size, readers = 1000, 9000, 12
	s := openStore(t, t.TempDir())
	a := Must(s.Artefact(publish(t, s, records, size)))
	var group errgroup.Group
	for reader := range readers {
		group.Go(func() error {
			for step := range 100 {
				i := (reader*83 + step*131) % records
				if got, err := a.Get(Key('A', uint32(i)), new([]byte)); err != nil || !bytes.Equal(got, payload(i, size)) {
					return fmt.Errorf("record %d differs: %w", i, err)
				}
			}
			return nil
		})
	}
	Check(t, group.Wait())
	if len(s.tables.mapped) != s.tables.limit {
		t.Errorf("%d tables are mapped, and the limit is %d", len(s.tables.mapped), s.tables.limit)
	}
}

func TestEveryFlippedByteIsAnErrorOrHarmless(t *testing.T) {
	const records, size = 40, 200
	s := openStore(t, t.TempDir())
	e := publish(t, s, records, size)
	for _, name := range []string{tableName(0), indexFile, badgerManifest} {
		f := Must(os.OpenFile(s.path(artefactsDir, e.Dir, name), os.O_RDWR, 0))
		for at, was := range Must(os.ReadFile(f.Name())) {
			if at%Depth(7, 1) != 0 {
				continue
			}
			Must(f.WriteAt([]byte{was ^ 1<<(at%8)}, int64(at)))
			a, err := s.Artefact(e)
			if err == nil {
				for i := range records {
					if got, err := a.Get(Key('A', uint32(i)), new([]byte)); !errors.Is(err, ErrDamaged) && !bytes.Equal(got, payload(i, size)) {
						t.Fatalf("%s, byte %d: record %d is wrong, with error %v", name, at, i, err)
					}
				}
				err = a.Check(func(int64) error { return nil })
				a.Close()
			}
			if !errors.Is(err, ErrDamaged) {
				t.Fatalf("%s, byte %d: Check says %v", name, at, err)
			}
			Must(f.WriteAt([]byte{was}, int64(at)))
		}
		Check(t, f.Close())
	}
}

func TestATableCutShortWhileMappedIsAnError(t *testing.T) {
	s := openStore(t, t.TempDir())
	a := Must(s.Artefact(publish(t, s, 100, 5000)))
	Must(a.Get(Key('A', 0), new([]byte)))
	Check(t, os.Truncate(filepath.Join(a.path, tableName(0)), 10))
	if _, err := a.Get(Key('A', 90), new([]byte)); !errors.Is(err, ErrDamaged) {
		t.Errorf("got %v", err)
	}
}

func TestOtherFoldersAndNewerFormatsAreLeftAlone(t *testing.T) {
	for name, c := range map[string]struct {
		content string
		want    error
	}{
		"artefacts":  {"mine", ErrNotStore},
		manifestFile: {"kithdb store format 3\nanything", ErrNewerFormat},
	} {
		dir := t.TempDir()
		s := openStore(t, dir)
		Check(t, os.WriteFile(filepath.Join(dir, name), []byte(c.content), 0o666))
		if _, err := s.Write(t.Context(), "test", true); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v", name, err)
		}
		if entries := Must(os.ReadDir(dir)); len(entries) != 1 {
			t.Errorf("%s: the folder now has %v", name, entries)
		}
	}
}

func TestASecondWriterIsToldWhoHoldsTheStore(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	first := Must(openStore(t, dir).Write(t.Context(), "ingest", true))
	second := openStore(t, dir)
	second.Patience = 3 * pollEvery
	_, err := second.Write(t.Context(), "fit", true)
	if !errors.Is(err, ErrLocked) || !strings.Contains(err.Error(), fmt.Sprintf("process %d", os.Getpid())) || !strings.Contains(err.Error(), "ingest") {
		t.Errorf("got %v", err)
	}
	first.Close()
	if _, err := os.Stat(dir); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a writer that published nothing left its store: %v", err)
	}
}

func TestTheLastReaderFreesADroppedArtefact(t *testing.T) {
	dir := t.TempDir()
	writer := openStore(t, dir)
	reader := openStore(t, dir)
	e := publish(t, writer, 10, 100)
	a := Must(reader.Artefact(e))
	w := Must(writer.Write(t.Context(), "drop", false))
	Check(t, w.Publish(func(m *Manifest) { m.Artefacts = nil }))
	w.Close()
	if got := Must(a.Get(Key('A', 3), new([]byte))); !bytes.Equal(got, payload(3, 100)) {
		t.Error("the reader lost its record")
	}
	a.Close()
	if _, err := reader.Artefact(e); !errors.Is(err, ErrDropped) {
		t.Errorf("got %v", err)
	}
}
