package index

// This file keeps rows for later, in memory or in a scratch file.

import (
	"cmp"

	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/spill"
	"github.com/kithdb/kithdb/internal/wire"
	"github.com/kithdb/kithdb/internal/work"
)

// A row of weight 0 only declares its nodes.
type row struct {
	ends   [2]nodeID
	weight float32
	places [2]basePlace // of the ends, once they were located
}

func parseRow(from, to []byte, weight float32) (row, error) {
	r := row{ends: [2]nodeID{parseID(from), parseID(to)}, weight: weight}
	for _, id := range r.ends {
		if id.text == nil {
			continue
		}
		if err := checkID(id.text); err != nil {
			return r, err
		}
	}
	return r, nil
}

// logChunk is what a rowLog keeps outside the budget, so that a small change needs none.
const logChunk = 256 << 10

// A rowLog keeps rows in the order in which they came.
type rowLog struct {
	space       *work.Space
	rows, bytes int64
	tail        []byte
	full        *spill.Buffer // or nil
	chunks      []spill.Extent
}

func (l *rowLog) addText(from, to []byte) error {
	r, err := parseRow(from, to, 1)
	if err != nil {
		return err
	}
	return l.add(r)
}

func (l *rowLog) addPairs(ids []int64) (err error) {
	for i := 0; err == nil && i < len(ids); i += 2 {
		err = l.add(row{ends: [2]nodeID{{integer: ids[i]}, {integer: ids[i+1]}}, weight: 1})
	}
	return err
}

func (l *rowLog) add(r row) error {
	had := len(l.tail)
	l.tail = r.ends[0].encode(l.tail)
	l.tail = r.ends[1].encode(l.tail)
	l.tail = wire.AppendFloat32(l.tail, r.weight)
	l.rows++
	l.bytes += int64(len(l.tail) - had)
	if len(l.tail) < logChunk {
		return nil
	}
	if l.full == nil {
		l.full = spill.NewBuffer(l.space)
	}
	off, err := l.full.Append(l.tail)
	l.chunks = append(l.chunks, spill.Extent{Off: off, Len: int64(len(l.tail))})
	l.tail = l.tail[:0]
	if err == nil {
		err = l.space.Err()
	}
	if err != nil {
		return &BuildError{err}
	}
	return nil
}

// rowsAtOnce have probesAtOnce ends.
const rowsAtOnce = probesAtOnce / 2

// each passes the rows. One is valid for one call. Prepare sees them first, up to rowsAtOnce at a time.
func (l *rowLog) each(prepare func([]row) error, each func(*row) error) error {
	var buf []byte
	for _, chunk := range l.chunks {
		buf = flat.Resize(buf, int(chunk.Len))
		if _, err := l.full.ReadAt(buf, chunk.Off); err != nil {
			return err
		}
		if err := cmp.Or(eachRow(buf, prepare, each), l.space.Err()); err != nil {
			return err
		}
	}
	return eachRow(l.tail, prepare, each)
}

func eachRow(chunk []byte, prepare func([]row) error, each func(*row) error) (err error) {
	from := wire.Reader{Data: chunk}
	rows := make([]row, 0, rowsAtOnce)
	for err == nil && len(from.Data) > 0 {
		for rows = rows[:0]; len(rows) < rowsAtOnce && len(from.Data) > 0; {
			rows = append(rows, row{ends: [2]nodeID{decodeID(&from), decodeID(&from)}, weight: from.Float32()})
		}
		err = prepare(rows)
		for i := 0; err == nil && i < len(rows); i++ {
			err = each(&rows[i])
		}
	}
	return err
}

func (l *rowLog) close() {
	if l.full != nil {
		l.full.Close()
	}
}
