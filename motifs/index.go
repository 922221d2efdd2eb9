package motifs

// This file reads a stored index.

import (
	"encoding/binary"
	"errors"

	"github.com/klauspost/compress/zstd"

	"github.com/kithdb/kithdb/internal/wire"
	"github.com/kithdb/kithdb/storage"
)

// Kind is the kind of a motif index's artefact.
const Kind = "motifs"

const (
	familyPages = 'M'
	pageBytes   = 64 << 10 // of records, before compression; enough for zstd to find its repeats
)

// Info describes a motif index, or with a Delta of 0 an exact count.
type Info struct {
	Sampling
	Nodes  uint32 `json:"nodes"`
	Open   int64  `json:"open"`
	Closed int64  `json:"closed"`
}

// An Index reads a stored motif index. It is safe for concurrent use.
type Index struct {
	Info
	artefact *storage.Artefact
}

// Open opens the index that e describes.
func Open(s *storage.Store, e storage.Entry) (*Index, error) {
	x := new(Index)
	var err error
	x.artefact, err = s.ArtefactWithInfo(e, &x.Info)
	if err != nil {
		return nil, err
	}
	return x, nil
}

// Close releases the index.
func (x *Index) Close() { x.artefact.Close() }

// eachPage passes the compressed pages in order, for as long as each returns nil.
func (x *Index) eachPage(each func(page []byte) error) error {
	var buf []byte
	for next := uint32(0); next < x.Nodes; {
		wanted := storage.Key(familyPages, next) // a page is keyed by its last centre
		key, page, err := x.artefact.Seek(wanted, &buf)
		if err != nil {
			return err
		}
		if first, _ := binary.Uvarint(page); len(key) != len(wanted) || first != uint64(next) {
			return x.artefact.Damaged(errors.New("a page of motifs is missing"))
		}
		next = binary.BigEndian.Uint32(key[1:]) + 1
		if err := each(page); err != nil {
			return err
		}
	}
	return nil
}

// A Source is a motif index, stored or in scratch.
type Source struct {
	Info
	pages func(each func(page []byte) error) error // a page has its first centre, and then one zstd frame
}

// Source returns the index as a Source.
func (x *Index) Source() *Source { return &Source{x.Info, x.eachPage} }

// Each passes the record of every centre in order. It is valid for one call.
func (s *Source) Each(each func(*Record) error) error {
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true))
	if err != nil {
		return err
	}
	defer decoder.Close()
	var (
		record Record
		plain  []byte
	)
	rings := &ringMaker{Sampling: s.Sampling}
	return s.pages(func(page []byte) (err error) {
		first, n := binary.Uvarint(page)
		plain, err = decoder.DecodeAll(page[n:], plain[:0])
		if err != nil {
			return err
		}
		r := wire.Reader{Data: plain}
		for record.Centre = uint32(first); len(r.Data) > 0; record.Centre++ {
			record.decode(&r, rings)
			if r.Short {
				return errors.New("a page of motifs is malformed")
			}
			if err := each(&record); err != nil {
				return err
			}
		}
		return nil
	})
}
