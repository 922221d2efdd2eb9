// Package export writes a whole fit in formats that other tools read, within the memory budget.
package export

import (
	"bufio"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/internal/work"
)

// ErrUnwritable means that a format cannot hold one of the ids. It is found before anything is written.
var ErrUnwritable = errors.New("the format cannot hold an id")

const (
	writeSize      = 256 << 10 // a longer write is no faster
	nodesPerReport = 1 << 14   // a few milliseconds of work
)

// A Report says what was written.
type Report struct {
	Format string `json:"format"`
	Nodes  int64  `json:"nodes"`
	// Guarded counts the ids in a CSV that got a leading apostrophe, because a spreadsheet would run them as formulas.
	Guarded int64 `json:"guarded_ids"`
	Level   int   `json:"level"`
	// Remainder is the number of the community that holds the small components left over by a ceiling on K, if any.
	Remainder *int `json:"remainder,omitempty"`
}

// A Source is the fit to write.
type Source struct {
	Space   *work.Space
	Graph   *index.Graph
	Fit     *membership.Fit
	Primary bool // keep only each node's strongest community
}

var writers = map[string]func(*Source, *bufio.Writer, *Report) error{
	"cmty": writeCommunities, "csv": writeCSV, "jsonl": writeJSONLines, "parquet": writeParquet, "graphml": writeGraphML,
}

// Formats lists the formats.
func Formats() []string { return slices.Sorted(maps.Keys(writers)) }

// Write writes the fit in one of Formats.
func (s *Source) Write(to io.Writer, format string) (Report, error) {
	r := Report{Format: format, Nodes: int64(s.Graph.Nodes), Level: s.Fit.Level, Remainder: s.Fit.Hierarchy[s.Fit.Level].Remainder}
	w := bufio.NewWriterSize(to, writeSize)
	if err := writers[format](s, w, &r); err != nil {
		return r, err
	}
	return r, w.Flush()
}

// Each passes the id and row of every node in order. Both are valid for one call.
func (s *Source) Each(each func(id []byte, row *membership.Row) error) error {
	return s.scan(nil, each)
}

// scan is like Each. Before each call it also sets the node's path, unless that is nil.
func (s *Source) scan(path *membership.Lineage, each func(id []byte, row *membership.Row) error) error {
	ids := s.Graph.ScanIDs()
	rows := s.Fit.ScanRows()
	var row membership.Row
	for node := range s.Graph.Nodes {
		id, err := ids.ID(node)
		if err != nil {
			return err
		}
		if err := rows.RowAndPath(node, &row, path); err != nil {
			return err
		}
		if node%nodesPerReport == 0 {
			if err := s.Space.Report("reading the fit", "nodes", int64(node), int64(s.Graph.Nodes)); err != nil {
				return err
			}
		}
		if s.Primary {
			row.Len = min(row.Len, 1)
		}
		if err := each(id, &row); err != nil {
			return err
		}
	}
	return nil
}

func unwritable(id []byte, format, why string) error {
	return option.Errorf("%w: %q has %s, which %s cannot hold; use %v or %v",
		ErrUnwritable, id, why, format, option.Format.Is("jsonl"), option.Format.Is("parquet"))
}
