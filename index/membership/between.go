package membership

// This file has the exact counts of the links between communities. They are one stream of varints, cut into pages.
// A community's part has the gap to each other community that it is linked with, and the count. A count over 2²⁴ takes
// several entries, with a gap of 0.

import (
	"bufio"
	"encoding/binary"
	"io"

	"github.com/kithdb/kithdb/internal/flat"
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

// A BetweenEncoder makes the messages for a BetweenWriter, on one thread.
type BetweenEncoder struct{ stream []byte }

// A betweenPart heads some of a community's stream, from its first count on. The gap before that is the writer's to add.
type betweenPart struct{ from, first, last, bytes uint32 }

// Append appends to a message the links from a community to some others of its level, which rise. Communities that
// are not below numbers are left out.
func (e *BetweenEncoder) Append(message []uint32, from uint32, others []uint32, links []float32, numbers uint32) []uint32 {
	for len(others) > 0 && others[len(others)-1] >= numbers {
		others = others[:len(others)-1]
	}
	if len(others) == 0 || from >= numbers {
		return message
	}
	stream := binary.AppendUvarint(e.stream[:0], uint64(int64(links[0])))
	for i := 1; i < len(others); i++ {
		stream = binary.AppendUvarint(stream, uint64(others[i]-others[i-1]))
		stream = binary.AppendUvarint(stream, uint64(int64(links[i])))
	}
	e.stream = stream
	message = append(message, from, others[0], others[len(others)-1], uint32(len(stream)))
	return appendBytes(message, stream)
}

// Add takes a message. Those of a level come in the order of their communities and others.
func (b *BetweenWriter) Add(communities []Summary, message []uint32) (err error) {
	for err == nil && len(message) > 0 {
		part, rest := flat.Next[betweenPart](message)
		var stream []byte
		stream, message = takeBytes(rest, part.bytes)
		from := &communities[part.from]
		if from.between.Len == 0 {
			from.between.Off = b.size
			b.last = 0
		}
		record := append(binary.AppendUvarint(b.w.AvailableBuffer(), uint64(part.first-b.last)), stream...)
		b.last = part.last
		b.size += int64(len(record))
		from.between.Len += int64(len(record))
		_, err = b.w.Write(record)
	}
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
		page, err := f.cachedRecord(familyBetween, uint32(off/betweenPage))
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
		for len(r.Data) > 0 && r.Data[0] == 0 {
			r.Take(1)
			links += int64(r.Uvarint())
		}
		if r.Short {
			return f.artefact.Damaged(errRecord)
		}
		if !each(other, links) {
			break
		}
	}
	return nil
}
