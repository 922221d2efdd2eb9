package storage

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"slices"
	"syscall"

	"github.com/kithdb/kithdb/internal/disk"
	"github.com/kithdb/kithdb/internal/option"
)

// FormatVersion is the version of the store format that this build writes, and the newest that it reads.
const FormatVersion = 1

const manifestHeader = "kithdb store format %d\ncrc32c %08x\n"

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A Manifest lists the published artefacts, oldest first.
type Manifest struct {
	Next      int     `json:"next"` // the number of the next artefact; no published number is used again
	Artefacts []Entry `json:"artefacts"`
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
	e.Name, e.Parent = name, parent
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

// Remove takes out the artefacts that match accepts.
func (m *Manifest) Remove(match func(Entry) bool) {
	m.Artefacts = slices.DeleteFunc(m.Artefacts, match)
}

func (m *Manifest) lists(dir string) bool {
	return slices.ContainsFunc(m.Artefacts, func(e Entry) bool { return e.Dir == dir })
}

// Manifest reads the manifest as it stands now.
func (s *Store) Manifest() (*Manifest, error) {
	text, err := os.ReadFile(s.path(manifestFile))
	switch {
	case errors.Is(err, syscall.ENOTDIR):
		return nil, option.Errorf("%s is %w but a file; a store is a folder that %v or %v makes", s.dir, ErrNotStore, option.CallIngest, option.CallDiscover)
	case errors.Is(err, fs.ErrNotExist):
		absent := s.absent()
		if text, err = os.ReadFile(s.path(manifestFile)); err != nil { // a first writer may just have made it
			return nil, absent
		}
	case err != nil:
		return nil, err
	}
	var version int
	var sum uint32
	_, err = fmt.Sscanf(string(text[:min(len(text), 64)]), manifestHeader, &version, &sum)
	if version > FormatVersion {
		return nil, fmt.Errorf("%s: %w: format %d, and this kithdb reads up to format %d; upgrade kithdb",
			s.dir, ErrNewerFormat, version, FormatVersion)
	}
	body, whole := bytes.CutPrefix(text, fmt.Appendf(nil, manifestHeader, FormatVersion, sum))
	m := new(Manifest)
	if err != nil || !whole || crc32.Checksum(body, castagnoli) != sum || json.Unmarshal(body, m) != nil {
		return nil, fmt.Errorf("store %s is %w: %s fails its checksum", s.dir, ErrDamaged, manifestFile)
	}
	return m, nil
}

func (s *Store) writeManifest(m *Manifest) error {
	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	body = append(body, '\n')
	return disk.Replace(s.path(manifestFile), s.path(manifestDraft), func(w io.Writer) error {
		_, err := fmt.Fprintf(w, manifestHeader+"%s", FormatVersion, crc32.Checksum(body, castagnoli), body)
		return err
	})
}
