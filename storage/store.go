// Package storage keeps a store directory: a manifest that names immutable artefacts, a writer's lock, and the
// artefacts themselves, each an ordinary Badger directory of sorted, checksummed records.
//
// Artefacts are written and read through Badger's table package and never through badger.Open. An embedded library
// must not crash its host, and the DB type does so on a full disk or a damaged table footer, in goroutines that no
// recover reaches. It also maps every table, which no memory budget survives, and even a read-only open deletes
// the tables that a damaged MANIFEST fails to list.
package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/kithdb/kithdb/internal/memory"
	"github.com/kithdb/kithdb/internal/option"
)

var (
	// ErrNoStore means that the directory is absent or empty.
	ErrNoStore = errors.New("no store")
	// ErrNotStore means that the path holds something else. It is never written into.
	ErrNotStore = errors.New("not a kithdb store")
	// ErrNewerFormat means that a later version of kithdb wrote the store.
	ErrNewerFormat = errors.New("the store has a newer format")
	// ErrDamaged means that stored bytes are missing or fail their checksum.
	ErrDamaged = errors.New("damaged")
	// ErrLocked means that another writer has held the store for longer than this one would wait.
	ErrLocked = errors.New("the store is being written")
	// ErrDropped means that an artefact was removed after its manifest was read. Read the manifest again.
	ErrDropped = errors.New("removed from the store")
)

// The entries of a store directory.
const (
	manifestFile   = "kithdb.manifest"
	manifestDraft  = "kithdb.manifest.new"
	lockFile       = "kithdb.lock"
	artefactsDir   = "artefacts"
	checkpointsDir = "checkpoints"
)

// A Store is a handle on a store directory, which need not exist yet. It is safe for concurrent use.
type Store struct {
	// Patience is how long a writer waits at its start for one of another Store or process.
	Patience time.Duration

	dir    string
	turn   chan struct{} // holds a token while a writer of this Store has the lock or polls for it
	cache  *cache
	tables *tablePool

	lastRead atomic.Pointer[parsedManifest]

	mu      sync.Mutex
	open    map[string]*Artefact // by directory and digest
	serials map[string]uint64    // by digest
	serial  uint64               // the last that was given
	tidyAt  int                  // the number of serials at which forgetDropped is due
}

// Open returns a handle on dir, whose cache and mapped tables stay within b. It writes nothing.
func Open(dir string, b *memory.Budget) (*Store, error) {
	s := &Store{
		Patience: usualPatience, dir: dir, turn: make(chan struct{}, 1), cache: newCache(b), tables: newTablePool(b),
		open: map[string]*Artefact{}, serials: map[string]uint64{},
	}
	if _, err := s.Manifest(); err != nil && !errors.Is(err, ErrNoStore) {
		return nil, err
	}
	return s, nil
}

// Dir returns the store's directory.
func (s *Store) Dir() string { return s.dir }

func (s *Store) path(names ...string) string {
	return filepath.Join(append([]string{s.dir}, names...)...)
}

// absent explains why there is no manifest to read.
func (s *Store) absent() error {
	entries, err := os.ReadDir(s.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	locked := false
	foreign := ""
	for _, e := range entries {
		switch e.Name() {
		case lockFile:
			locked = true
		case manifestDraft, manifestFile: // a first writer is at work, or died at it
		default:
			foreign = e.Name()
		}
	}
	switch {
	case foreign == "":
		return option.Errorf("%w at %s: make one with %v or %v", ErrNoStore, s.dir, option.CallIngest, option.CallDiscover)
	case locked:
		return fmt.Errorf("store %s is %w: %s is missing", s.dir, ErrDamaged, manifestFile)
	}
	return fmt.Errorf("%s is %w: it holds %q and no %s; name a new or empty folder", s.dir, ErrNotStore, foreign, manifestFile)
}

// ScratchDir returns a folder for a reader's scratch files: inside the store, unless that is read-only.
// The system's temporary folder is the second choice because it may lie in memory.
func (s *Store) ScratchDir() string {
	if dir := s.path(artefactsDir); writable(dir) {
		return dir
	}
	return os.TempDir()
}

// Take charges the budget for memory that a reader holds, until give is called. What names the need in a refusal.
func (s *Store) Take(bytes int64, what string) (give func(), err error) {
	account := &memory.Account{Budget: s.cache.budget}
	if bytes > 0 {
		err = account.Take(bytes, what)
	}
	return account.Close, err
}

// Size returns the bytes in all files of the store.
func (s *Store) Size() (bytes int64) {
	_ = filepath.WalkDir(s.dir+string(filepath.Separator), func(_ string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() { // a writer may remove files during the walk
			if info, err := d.Info(); err == nil {
				bytes += info.Size()
			}
		}
		return nil
	})
	return bytes
}

// Close closes every artefact that is still open.
func (s *Store) Close() {
	s.mu.Lock()
	open := s.open
	s.open = map[string]*Artefact{}
	s.mu.Unlock()
	for _, a := range open {
		a.release()
	}
	s.cache.Shed()
}

func writable(dir string) bool { return unix.Access(dir, unix.W_OK) == nil }
