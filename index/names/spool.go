package names

// This file keeps records until their turn comes.

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"

	"github.com/kithdb/kithdb/internal/flat"
	"github.com/kithdb/kithdb/internal/spill"
	"github.com/kithdb/kithdb/internal/work"
)

const spoolBuffer = 64 << 10 // a longer read or write is hardly faster

// A spool holds pairs of a key and a payload, on disk if the budget is short.
type spool struct {
	space  *work.Space
	buffer *spill.Buffer
	writer *bufio.Writer
	count  int64
}

func newSpool(s *work.Space) *spool {
	buffer := spill.NewBuffer(s)
	return &spool{space: s, buffer: buffer, writer: bufio.NewWriterSize(buffer, spoolBuffer)}
}

func (s *spool) add(key, payload []byte) error {
	s.count++
	head := binary.AppendUvarint(appendText(s.writer.AvailableBuffer(), key), uint64(len(payload)))
	_, _ = s.writer.Write(head) // an error sticks
	_, err := s.writer.Write(payload)
	return err
}

// drain passes the pairs in order, each valid for one call, and frees the spool.
func (s *spool) drain(each func(key, payload []byte) error) error {
	defer s.buffer.Close()
	if err := s.writer.Flush(); err != nil {
		return err
	}
	r := s.buffer.Reader(spill.Extent{Len: s.buffer.Len()}, spoolBuffer)
	var key, payload []byte
	for n := range s.count {
		err := errors.Join(readText(r, &key), readText(r, &payload))
		if err == nil && n%rowsPerReport == 0 {
			err = s.space.Err()
		}
		if err != nil {
			return err
		}
		if err := each(key, payload); err != nil {
			return err
		}
	}
	return nil
}

func readText(r *bufio.Reader, text *[]byte) error {
	n, err := binary.ReadUvarint(r)
	if err != nil {
		return err
	}
	*text = flat.Resize(*text, int(n))
	_, err = io.ReadFull(r, *text)
	return err
}
