package storage

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sort"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// An Artefact reads one artefact, and keeps its files from being removed. It is safe for concurrent use.
type Artefact struct {
	store  *Store
	entry  Entry
	path   string
	serial uint32 // of its pages in the cache, which outlast it
	index  artefactIndex
	lock   *os.File
	users  int // under store.mu
	closed atomic.Bool
}

// Artefact opens the artefact that e describes. Each call needs its own Close.
func (s *Store) Artefact(e Entry) (*Artefact, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if a := s.open[e.Dir+e.Digest]; a != nil {
		a.users++
		return a, nil
	}
	a := &Artefact{store: s, entry: e, path: s.path(artefactsDir, filepath.Base(e.Dir)), users: 1}
	if a.serial = s.serials[e.Digest]; a.serial == 0 {
		a.serial = uint32(len(s.serials) + 1)
		s.serials[e.Digest] = a.serial
	}
	var err error
	if a.lock, err = lockDir(a.path, unix.LOCK_SH); err == nil {
		if err = a.readIndex(); err != nil {
			_ = a.lock.Close()
		}
	}
	if err != nil {
		if m, again := s.Manifest(); again == nil && !m.lists(e.Dir) {
			return nil, fmt.Errorf("%s %s was %w", e.Kind, e.Name, ErrDropped)
		}
		return nil, a.unreadable(err)
	}
	s.open[e.Dir+e.Digest] = a
	return a, nil
}

func (a *Artefact) readIndex() error {
	text, err := os.ReadFile(filepath.Join(a.path, indexFile))
	if err != nil {
		return err
	}
	if digestOf(text) != a.entry.Digest {
		return fmt.Errorf("%s fails its checksum", indexFile)
	}
	return json.Unmarshal(text, &a.index)
}

// ArtefactWithInfo is Artefact, after it has decoded into info what Entry.Describe stored.
func (s *Store) ArtefactWithInfo(e Entry, info any) (*Artefact, error) {
	if err := json.Unmarshal(e.Info, info); err != nil {
		return nil, err
	}
	return s.Artefact(e)
}

// Damaged returns an error that names the artefact and wraps ErrDamaged.
func (a *Artefact) Damaged(cause error) error {
	e := a.entry
	return fmt.Errorf("%s %q in %s is %w: %w", e.Kind, e.Name, a.path, ErrDamaged, cause)
}

// unreadable reports err as damage, unless the fault lies with the process and not with the files.
func (a *Artefact) unreadable(err error) error {
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, unix.EMFILE) || errors.Is(err, fs.ErrClosed) {
		return err
	}
	return a.Damaged(err)
}

// Seek returns the first record whose key is not below key, using buf for its memory if that is large enough.
// Callers know which records must exist, so it is damage if there is none.
func (a *Artefact) Seek(key []byte, buf *[]byte) (found, payload []byte, err error) {
	tables := a.index.Tables
	i := sort.Search(len(tables), func(i int) bool { return bytes.Compare(tables[i].Last, key) >= 0 })
	if i == len(tables) {
		return nil, nil, a.Damaged(fmt.Errorf("no record at %x", key))
	}
	found, value, err := a.store.tables.seek(a, i, key, buf)
	if err != nil {
		return nil, nil, a.unreadable(fmt.Errorf("%s: %w", tableName(i), err))
	}
	if len(value) < 4 || binary.BigEndian.Uint32(value) != recordSum(found, value[4:]) {
		return nil, nil, a.Damaged(fmt.Errorf("%s: a record fails its checksum", tableName(i)))
	}
	return found, value[4:], nil
}

// Get returns the payload of a record that must exist, using buf as Seek does.
func (a *Artefact) Get(key []byte, buf *[]byte) ([]byte, error) {
	found, payload, err := a.Seek(key, buf)
	if err == nil && !bytes.Equal(found, key) {
		return nil, a.Damaged(fmt.Errorf("no record at %x", key))
	}
	return payload, err
}

// Key returns the key of a numbered record: a family byte, then the number, big-endian.
func Key(family byte, number uint32) []byte {
	return binary.BigEndian.AppendUint32(append(make([]byte, 0, 9), family), number)
}

// Check reads every byte of the artefact and compares it with its checksum.
func (a *Artefact) Check(progress func(bytes int64) error) error {
	if err := a.readIndexAgain(); err != nil {
		return a.unreadable(err)
	}
	if err := checkFile(filepath.Join(a.path, badgerManifest), a.index.Manifest); err != nil {
		return a.unreadable(err)
	}
	for i, t := range a.index.Tables {
		if err := checkFile(filepath.Join(a.path, tableName(i)), t.fileSum); err != nil {
			return a.unreadable(err)
		}
		if err := progress(t.Size); err != nil {
			return err
		}
	}
	return nil
}

// readIndexAgain verifies the index file, which may have been damaged since the artefact was opened.
func (a *Artefact) readIndexAgain() error {
	return (&Artefact{path: a.path, entry: a.entry}).readIndex()
}

func checkFile(name string, want fileSum) error {
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	sum := crc32.New(castagnoli)
	size, err := io.Copy(sum, f)
	switch {
	case err != nil:
		return err
	case size != want.Size:
		return fmt.Errorf("%s has %d bytes and should have %d", filepath.Base(name), size, want.Size)
	case sum.Sum32() != want.CRC:
		return fmt.Errorf("%s fails its checksum", filepath.Base(name))
	}
	return nil
}

// Close ends one use of the artefact.
func (a *Artefact) Close() {
	s, key := a.store, a.entry.Dir+a.entry.Digest
	s.mu.Lock()
	a.users--
	last := a.users == 0 && s.open[key] == a
	if last {
		delete(s.open, key)
	}
	s.mu.Unlock()
	if last {
		a.release()
	}
}

// release unmaps and unlocks the artefact. If it was dropped while open, this frees its space.
func (a *Artefact) release() {
	a.closed.Store(true)
	a.store.tables.forget(a)
	_ = a.lock.Close() // read-only
	var number int
	_, err := fmt.Sscanf(a.entry.Dir, "%d-", &number)
	if m, again := a.store.Manifest(); err == nil && again == nil && number < m.Next && !m.lists(a.entry.Dir) {
		removeUnread(a.path)
	}
}
