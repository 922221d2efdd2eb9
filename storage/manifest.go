package storage

// This file reads and writes the manifest, which alone says what a store holds.

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"syscall"

	"github.com/kithdb/kithdb/internal/disk"
	"github.com/kithdb/kithdb/internal/option"
)

// formatVersion is the version of the store format that this build writes, and the newest that it reads.
const formatVersion = 2

const manifestHeader = "kithdb store format %d\ncrc32c %08x\n"

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A Manifest lists the published artefacts, oldest first.
type Manifest struct {
	Format    int     `json:"-"`    // that it was read in; whatever is written has formatVersion
	Next      int     `json:"next"` // the number of the next artefact; no published number is used again
	Artefacts []Entry `json:"artefacts"`
	// Numbers has the highest n of all names stem-n that were ever published, by stem.
	Numbers map[string]int64 `json:"numbers,omitempty"`
	// Unfitted has the fingerprints of inputs that are in the graph, while the fit that was to follow is still owed.
	Unfitted []string `json:"unfitted,omitempty"`
	// Batches has the hashes of the ids of the latest batches.
	Batches []byte `json:"batches,omitempty"`
}

func (m *Manifest) clone() *Manifest {
	c := *m
	c.Artefacts = slices.Clone(m.Artefacts)
	c.Numbers = maps.Clone(m.Numbers)
	c.Unfitted = slices.Clone(m.Unfitted)
	return &c
}

// NewName returns a name stem-n that no artefact has had, so that a link to a dropped one cannot lead to another.
// A stem has small letters and hyphens.
func (m *Manifest) NewName(stem string) string { return fmt.Sprintf("%s-%d", stem, m.Numbers[stem]+1) }

var numberedName = regexp.MustCompile(`^([a-z-]+)-([0-9]+)$`)

// recordNames raises Numbers to cover the listed artefacts.
func (m *Manifest) recordNames() {
	if m.Numbers == nil {
		m.Numbers = map[string]int64{}
	}
	for _, e := range m.Artefacts {
		match := numberedName.FindStringSubmatch(e.Name)
		if match == nil {
			continue
		}
		// Sixty bits leave room to count on from the highest.
		if n, err := strconv.ParseInt(match[2], 10, 60); err == nil {
			m.Numbers[match[1]] = max(m.Numbers[match[1]], n)
		}
	}
}

// An Entry describes one artefact.
type Entry struct {
	Dir    string          `json:"dir"`
	Kind   string          `json:"kind"`
	Name   string          `json:"name"`
	Parent string          `json:"parent,omitempty"` // the Dir of the artefact that it was made from
	Digest string          `json:"digest"`           // SHA-256 of its index file, which has the checksums of the rest
	Bytes  int64           `json:"bytes"`
	Info   json.RawMessage `json:"info"` // belongs to the package that wrote the artefact
}

// Describe sets the entry's name, parent and info.
func (e *Entry) Describe(name, parent string, info any) (err error) {
	e.Name = name
	e.Parent = parent
	e.Info, err = json.Marshal(info)
	return err
}

// OfKind returns the artefacts of one kind, oldest first.
func (m *Manifest) OfKind(kind string) []Entry {
	return slices.DeleteFunc(slices.Clone(m.Artefacts), func(e Entry) bool { return e.Kind != kind })
}

// Find returns the newest artefact that match accepts.
func (m *Manifest) Find(match func(Entry) bool) (Entry, bool) {
	for _, e := range slices.Backward(m.Artefacts) {
		if match(e) {
			return e, true
		}
	}
	return Entry{}, false
}

// Lineage returns the artefact in dir, after its parent and that one's parents. It is empty if dir is not listed.
func (m *Manifest) Lineage(dir string) []Entry {
	var lineage []Entry
	for _, e := range slices.Backward(m.Artefacts) { // a parent is listed before what was made from it
		if e.Dir == dir {
			lineage = append(lineage, e)
			dir = e.Parent
		}
	}
	slices.Reverse(lineage)
	return lineage
}

// Relist puts back, as the oldest, those artefacts of a lineage that were removed while the caller had them open.
func (m *Manifest) Relist(lineage []Entry) {
	at := 0
	for _, e := range lineage {
		listed := slices.IndexFunc(m.Artefacts, func(other Entry) bool { return other.Dir == e.Dir })
		if listed < 0 {
			listed = at
			m.Artefacts = slices.Insert(m.Artefacts, at, e)
		}
		at = listed + 1
	}
}

// Remove takes out the artefacts that match accepts.
func (m *Manifest) Remove(match func(Entry) bool) {
	m.Artefacts = slices.DeleteFunc(m.Artefacts, match)
}

func (m *Manifest) lists(dir string) bool {
	return slices.ContainsFunc(m.Artefacts, func(e Entry) bool { return e.Dir == dir })
}

// Manifest reads the manifest as it stands now.
func (s *Store) Manifest() (*Manifest, error) {
	// A tombstone goes only after the manifest that made it needless, so tombstones are read first.
	tombstones := s.tombstones()
	m, err := s.readManifest()
	if err != nil {
		return nil, err
	}
	m.leaveOut(tombstones)
	return m, nil
}

func (s *Store) readManifest() (*Manifest, error) {
	text, err := os.ReadFile(s.path(manifestFile))
	switch {
	case errors.Is(err, syscall.ENOTDIR):
		return nil, option.Errorf("%s is %w but a file; a store is a folder that %v or %v makes", s.dir, ErrNotStore, option.CallIngest, option.CallDiscover)
	case errors.Is(err, fs.ErrNotExist):
		absent := s.absent()
		text, err = os.ReadFile(s.path(manifestFile))
		if err != nil { // a first writer may just have made it
			return nil, absent
		}
	case err != nil:
		return nil, err
	}
	if last := s.lastRead.Load(); last != nil && bytes.Equal(last.text, text) {
		return last.manifest.clone(), nil
	}
	m, err := s.parseManifest(text)
	if err == nil {
		s.lastRead.Store(&parsedManifest{text, m.clone()})
	}
	return m, err
}

// A parsedManifest spares the parsing of a text that was read before.
type parsedManifest struct {
	text     []byte
	manifest *Manifest
}

func (s *Store) parseManifest(text []byte) (*Manifest, error) {
	var version int
	var sum uint32
	_, err := fmt.Fscanf(bytes.NewReader(text), manifestHeader, &version, &sum)
	if version > formatVersion {
		return nil, fmt.Errorf("%s: %w: format %d, and this kithdb reads up to format %d; upgrade kithdb",
			s.dir, ErrNewerFormat, version, formatVersion)
	}
	body, whole := bytes.CutPrefix(text, fmt.Appendf(nil, manifestHeader, version, sum))
	m := &Manifest{Format: version}
	if err != nil || version < 1 || !whole || crc32.Checksum(body, castagnoli) != sum || json.Unmarshal(body, m) != nil {
		return nil, fmt.Errorf("store %s is %w: %s fails its checksum", s.dir, ErrDamaged, manifestFile)
	}
	m.recordNames() // format 1 has no Numbers
	return m, nil
}

// writeManifest publishes m, once the syncs that are under way have ended.
func (w *Writer) writeManifest(m *Manifest) error {
	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	body = append(body, '\n')
	return disk.ReplaceAfter(w.store.path(manifestFile), w.store.path(manifestDraft), func(to io.Writer) error {
		_, err := fmt.Fprintf(to, manifestHeader+"%s", formatVersion, crc32.Checksum(body, castagnoli), body)
		return err
	}, w.syncs.Wait)
}
