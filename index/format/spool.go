package format

// This file holds back edges until it is known whether they count.

import (
	"bufio"
	"encoding/gob"
	"io"

	"github.com/kithdb/kithdb/internal/spill"
	"github.com/kithdb/kithdb/internal/work"
)

// An edgeSpool keeps edges in a scratch file.
type edgeSpool struct {
	file    *spill.Buffer
	writer  *bufio.Writer
	encoder *gob.Encoder
	edges   int64
}

type spooledEdge struct {
	From, To []byte
	Weight   float64
}

func newEdgeSpool(s *work.Space) (*edgeSpool, error) {
	file, err := spill.NewFileBuffer(s)
	writer := bufio.NewWriter(file)
	return &edgeSpool{file: file, writer: writer, encoder: gob.NewEncoder(writer)}, err
}

func (s *edgeSpool) add(from, to []byte, weight float64) error {
	s.edges++
	return s.encoder.Encode(spooledEdge{from, to, weight})
}

func (s *edgeSpool) replay(edge func(from, to []byte, weight float64) error) error {
	if err := s.writer.Flush(); err != nil {
		return err
	}
	decoder := gob.NewDecoder(io.NewSectionReader(s.file, 0, s.file.Len()))
	for range s.edges {
		var e spooledEdge
		if err := decoder.Decode(&e); err != nil {
			return err
		}
		if err := edge(e.From, e.To, e.Weight); err != nil {
			return err
		}
	}
	return nil
}

func (s *edgeSpool) close() { s.file.Close() }
