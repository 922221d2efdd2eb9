package format

// This file has what the readers of all formats share: the way to the sink, and the report.

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/internal/work"
)

// mostNotes is about as many remarks on one file as anyone reads.
const mostNotes = 12

// A reading is one file on its way to a sink. The readers of all formats share it.
type reading struct {
	Options
	space       *work.Space
	memory      allowance
	in          Input  // what is left of the file once unwrapped
	isParquet   bool   // in is a Parquet file, and otherwise it is UTF-8 text
	table       *table // once it is begun; the later parts of a folder go on with it
	sink        Sink
	report      Report
	negatives   int64
	left, right []byte

	nodeRows   func(*NodeRow) error // or nil, if nobody wants them
	nodeRow    NodeRow
	properties map[string]bool // that a graph file's nodes have had
	sawDisplay bool
}

// run calls read with the format of the unwrapped file, or of each part of a folder, and names the file in any error.
func (r *reading) run(in Input, read func(format string) error) error {
	r.report = Report{File: in.Name, Layout: []string{}, Notes: []string{}}
	r.memory = allowance{space: r.space}
	defer r.memory.close()
	err := r.readAll(in, read)
	if err == nil {
		return nil
	}
	if stop := r.space.Err(); stop != nil {
		return stop
	}
	if placed, ok := errors.AsType[*Error](err); ok {
		placed.File = r.report.File
		return placed
	}
	return &Error{File: r.report.File, Err: err}
}

func (r *reading) readAll(in Input, read func(format string) error) error {
	if err := r.Validate(); err != nil {
		return err
	}
	readFile := func(file Input) error {
		return r.unwrap(file, 0, func() error {
			format, err := r.detect()
			if err != nil {
				return err
			}
			if len(in.Parts) > 1 && format != "edges" && format != "parquet" && format != "adjlist" {
				return fmt.Errorf("only a table can come in parts, and this is in %s format; name the folder's files one by one", format)
			}
			return read(format)
		})
	}
	var err error
	if in.Parts == nil {
		err = readFile(newMeter(r.space, in.Size).wrap(in))
	} else {
		err = r.readFolder(in, readFile)
	}
	switch {
	case err != nil:
		return err
	case r.Member != "":
		return option.Errorf("%v was given, but the file is no zip or tar archive", option.Member.Is(r.Member))
	case r.table != nil:
		return r.table.reader.end()
	}
	return nil
}

// describe adds a phrase about the layout, once.
func (r *reading) describe(format string, args ...any) {
	phrase := fmt.Sprintf(format, args...)
	if !slices.Contains(r.report.Layout, phrase) {
		r.report.Layout = append(r.report.Layout, phrase)
	}
}

// note adds a remark, once.
func (r *reading) note(format string, args ...any) {
	text := option.Notef(format, args...)
	if len(r.report.Notes) < mostNotes && !slices.Contains(r.report.Notes, text) {
		r.report.Notes = append(r.report.Notes, text)
	}
}

// edge passes one row to the sink.
func (r *reading) edge(from, to []byte, weight float64) error {
	if weight < 0 {
		var err error
		weight, err = r.Unsigned(weight)
		if err != nil {
			return err
		}
		r.negatives++
	}
	if r.Bipartite {
		r.left = append(append(r.left[:0], LeftPrefix...), from...)
		r.right = append(append(r.right[:0], RightPrefix...), to...)
		from, to = r.left, r.right
	}
	if r.report.FirstEdge == nil {
		r.report.FirstEdge = []string{string(from), string(to)}
	}
	return r.sink.Edge(from, to, weight)
}

// link passes an edge that the file lists once. If the file calls it undirected and the graph keeps directions,
// it stands for both.
func (r *reading) link(from, to []byte, weight float64, undirected bool) error {
	err := r.edge(from, to, weight)
	if err == nil && undirected && (r.Directed || r.Bipartite) && !bytes.Equal(from, to) {
		err = r.edge(to, from, weight)
	}
	return err
}

// refuseBipartite is for a format in which all nodes share one space of ids.
func (r *reading) refuseBipartite() error {
	if r.Bipartite {
		return option.Errorf("in a %s file no two nodes share an id, so leave out %v", r.report.Format, option.Bipartite)
	}
	return nil
}
