package format

// This file counts the input as it is read.

import (
	"cmp"
	"io"
	"sync/atomic"

	"github.com/kithdb/kithdb/index/forecast"
	"github.com/kithdb/kithdb/internal/work"
)

// A meter reports how much of the input has been read, and ends the reading when the job is cancelled.
type meter struct {
	space *work.Space
	total int64
	done  atomic.Int64
	disk  *forecast.Forecast
}

func newMeter(s *work.Space, total int64) *meter {
	return &meter{space: s, total: total, disk: forecast.OfScratch(s, "reading this input alone", total)}
}

// wrap returns in with a Reader that counts.
func (m *meter) wrap(in Input) Input {
	in.Reader = metered{in.Reader, m}
	return in
}

func (m *meter) count(n int, err error) (int, error) {
	done := m.done.Add(int64(n))
	return n, cmp.Or(m.space.Report("reading", "bytes", done, m.total), m.disk.Check(done), err)
}

type metered struct {
	in io.Reader
	*meter
}

func (m metered) Read(p []byte) (int, error) { return m.count(m.in.Read(p)) }

func (m metered) ReadAt(p []byte, off int64) (int, error) {
	return m.count(m.in.(io.ReaderAt).ReadAt(p, off))
}
