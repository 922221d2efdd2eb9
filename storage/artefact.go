package storage

// This file opens an artefact and reads its records.

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// An Artefact reads one artefact, and keeps its files from being removed. It is safe for concurrent use.
type Artefact struct {
	store  *Store
	entry  Entry
	path   string
	serial uint64 // of its pages in the cache, which outlast it
	index  artefactIndex
	locks  lockSet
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
	a := &Artefact{store: s, entry: e, path: s.artefactPath(e), users: 1}
	a.serial = s.serialOf(e.Digest)
	a.locks = lockForReading(a.path)
	var err error
	a.index, err = a.readIndex()
	if err != nil {
		a.locks.release()
		return nil, a.unreadable(err)
	}
	s.open[e.Dir+e.Digest] = a
	return a, nil
}

// Artefacts opens all the entries, or none. It begins with the last, which writers replace most often.
func (s *Store) Artefacts(entries []Entry) ([]*Artefact, error) {
	all := make([]*Artefact, len(entries))
	for i, e := range slices.Backward(entries) {
		a, err := s.Artefact(e)
		if err != nil {
			for _, opened := range all[i+1:] {
				opened.Close()
			}
			return nil, err
		}
		all[i] = a
	}
	return all, nil
}

func (s *Store) artefactPath(e Entry) string { return s.path(artefactsDir, filepath.Base(e.Dir)) }

func (a *Artefact) readIndex() (index artefactIndex, err error) {
	text, err := a.readIndexFile()
	if err == nil {
		err = json.Unmarshal(text, &index)
	}
	return index, err
}

func (a *Artefact) readIndexFile() ([]byte, error) {
	text, err := os.ReadFile(filepath.Join(a.path, indexFile))
	if err == nil && digestOf(text) != a.entry.Digest {
		err = fmt.Errorf("%s fails its checksum", indexFile)
	}
	return text, err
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

// damageErrors are the system's errors that speak of the stored files. Any other, such as a lack of descriptors or of
// address space, lies with the process or the file system, and the store may be whole.
var damageErrors = []unix.Errno{unix.ENOENT, unix.ENOTDIR, unix.EISDIR, unix.EIO, unix.EBADMSG}

// unreadable says why a read has failed: the artefact was dropped, or is damaged, or the system refused.
func (a *Artefact) unreadable(err error) error {
	e := a.entry
	errno, fromSystem := errors.AsType[unix.Errno](err)
	switch {
	case errors.Is(err, fs.ErrClosed):
		return err
	case a.isDropped():
		return fmt.Errorf("%s %s was %w", e.Kind, e.Name, ErrDropped)
	case fromSystem && !slices.Contains(damageErrors, errno):
		return fmt.Errorf("cannot read %s %q in %s: %w", e.Kind, e.Name, a.path, err)
	}
	return a.Damaged(err)
}

// isDropped reports whether the artefact was published, and no longer is. A writer also opens one before it publishes it.
func (a *Artefact) isDropped() bool {
	var number int
	if _, err := fmt.Sscanf(a.entry.Dir, "%d-", &number); err != nil {
		return false
	}
	m, err := a.store.Manifest()
	return err == nil && number < m.Next && !m.lists(a.entry.Dir)
}

// Seek returns the first record whose key is not below key, using buf for its memory if that is large enough.
// Callers know which records must exist, so it is damage if there is none.
func (a *Artefact) Seek(key []byte, buf *[]byte) (found, payload []byte, err error) {
	found, payload, _, err = a.read(key, buf)
	return found, payload, err
}

// SeekOnward is Seek for a reader whose keys rise. It unmaps the tables that it has left behind, which are resident memory.
func (a *Artefact) SeekOnward(key []byte, buf *[]byte) (found, payload []byte, err error) {
	found, payload, table, err := a.read(key, buf)
	a.store.tables.leave(a, table)
	return found, payload, err
}

// read is Seek, and also returns the number of the table.
func (a *Artefact) read(key []byte, buf *[]byte) (found, payload []byte, i int, err error) {
	var value []byte
	i, err = a.seek(key, func(k, v []byte) {
		*buf = append(append((*buf)[:0], k...), v...)
		found = (*buf)[:len(k)]
		value = (*buf)[len(k):]
	})
	if err != nil {
		return nil, nil, i, err
	}
	if len(value) < crc32.Size || binary.BigEndian.Uint32(value) != recordSum(found, value[crc32.Size:]) {
		return nil, nil, i, a.Damaged(fmt.Errorf("%s: a record fails its checksum", tableName(i)))
	}
	return found, value[crc32.Size:], i, nil
}

// SeekKey is Seek for the key alone, which no checksum confirms until its record is read.
func (a *Artefact) SeekKey(key []byte) (found []byte, err error) {
	_, err = a.seek(key, func(k, _ []byte) { found = bytes.Clone(k) })
	return found, err
}

// seek passes a record as it is mapped, and returns the number of its table.
func (a *Artefact) seek(key []byte, use func(key, value []byte)) (int, error) {
	tables := a.index.Tables
	i := sort.Search(len(tables), func(i int) bool { return bytes.Compare(tables[i].Last, key) >= 0 })
	if i == len(tables) {
		return i, a.Damaged(fmt.Errorf("no record at %x", key))
	}
	if err := a.store.tables.seek(a, i, key, use); err != nil {
		return i, a.unreadable(fmt.Errorf("%s: %w", tableName(i), err))
	}
	return i, nil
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
	key := make([]byte, 0, 1+4+4) // with room for a second number
	key = append(key, family)
	return binary.BigEndian.AppendUint32(key, number)
}

// Close ends one use of the artefact.
func (a *Artefact) Close() {
	s := a.store
	key := a.entry.Dir + a.entry.Digest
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
	a.locks.release()
	if a.isDropped() {
		a.store.removeUnlisted(filepath.Base(a.path))
	}
}
