package membership

// This file has the exact counts of the links between communities. They are one stream of varints, cut into pages.
// A community's part has the gap to each other community that it is linked with, and the count.

import (
	"bufio"
	"encoding/binary"
	"io"

	"github.com/kithdb/kithdb/internal/spill"
	"github.com/kithdb/kithdb/internal/wire"
	"github.com/kithdb/kithdb/internal/work"
	"github.com/kithdb/kithdb/storage"
)

// betweenPage is the bytes in a page of the stream, which one look-up reads quickly.
const betweenPage = 16 << 10

// A BetweenWriter collects the stream for a Draft.
type BetweenWriter struct {
	held *spill.Buffer
	w    *bufio.Writer
	size int64
	last uint32
}

// NewBetweenWriter returns an empty stream, which lasts as long as s.
func NewBetweenWriter(s *work.Space) *BetweenWriter {
	held := spill.NewBuffer(s)
	return &BetweenWriter{held: held, w: bufio.NewWriterSize(held, betweenPage)}
}

// Add notes the links from a community to another of its level. One community's calls come together, by rising other.
func (b *BetweenWriter) Add(from *Summary, other uint32, links int64) error {
	if from.between.Len == 0 {
		from.between.Off = b.size
		b.last = 0
	}
	record := binary.AppendUvarint(b.w.AvailableBuffer(), uint64(other-b.last))
	record = binary.AppendUvarint(record, uint64(links))
	b.last = other
	b.size += int64(len(record))
	from.between.Len += int64(len(record))
	_, err := b.w.Write(record)
	return err
}

func (b *BetweenWriter) write(out *storage.Builder) error {
	defer b.held.Close()
	if err := b.w.Flush(); err != nil {
		return err
	}
	var buf []byte
	for off := int64(0); off < b.size; off += betweenPage {
		page, err := b.held.View(off, int(min(betweenPage, b.size-off)), &buf)
		if err != nil {
			return err
		}
		if err := out.Add(storage.Key(familyBetween, uint32(off/betweenPage)), page); err != nil {
			return err
		}
	}
	return nil
}

// CountsBetween reports whether the fit has the counts of Between and the conductances. One of store format 1 has neither.
func (i Info) CountsBetween() bool { return i.Modularity != nil }

// Between passes each other community that k has links with, by rising number, for as long as each returns true.
// A link counts once, between the strongest communities of its two ends, whatever its weight and direction.
func (f *Fit) Between(k uint32, each func(other uint32, links int64) bool) error {
	if f.patch != nil && len(f.patch.between.find(PlaceOf(f.Level, k))) > 0 {
		return f.patchedBetween(k, each)
	}
	return f.sharedBetween(k, each)
}

func (f *Fit) sharedBetween(k uint32, each func(other uint32, links int64) bool) error {
	c, err := f.Community(k)
	if err != nil {
		return err
	}
	var part []byte
	for off, end := c.between.Off, c.between.Off+c.between.Len; off < end; {
		page, err := storage.Cached(f.artefact, familyBetween, uint32(off/betweenPage), func() (*[]byte, int, error) {
			page, err := f.record(familyBetween, uint32(off/betweenPage))
			return &page, cap(page), err
		})
		if err != nil {
			return err
		}
		if int(off%betweenPage) >= len(*page) {
			return f.artefact.Damaged(io.ErrUnexpectedEOF)
		}
		rest := (*page)[off%betweenPage:]
		rest = rest[:min(int64(len(rest)), end-off)]
		part = append(part, rest...)
		off += int64(len(rest))
	}
	other := uint32(0)
	for r := (wire.Reader{Data: part}); len(r.Data) > 0; {
		other += uint32(r.Uvarint())
		links := int64(r.Uvarint())
		if r.Short {
			return f.artefact.Damaged(errRecord)
		}
		if !each(other, links) {
			break
		}
	}
	return nil
}
