// Package export writes a whole fit, one community or the graph between the communities, in formats that other tools
// read, within the memory budget.
package export

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/index/names"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/internal/work"
	"github.com/kithdb/kithdb/query"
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
	// GuardedValues counts the names and properties likewise.
	GuardedValues int64 `json:"guarded_values,omitempty"`
	Level         int   `json:"level"`
	// Remainder is the number of the community that holds the small components left over by a ceiling on K, if any.
	Remainder *int `json:"remainder,omitempty"`
}

// A Source is the fit to write.
type Source struct {
	Space   *work.Space
	Graph   *index.Graph
	Names   *names.Table // or nil
	Fit     *membership.Fit
	Answers *query.Fit // the same fit, for its communities

	Primary   bool     // keep only each node's strongest community
	Columns   []string // further ones, in a table
	Community *int     // write only its members, and the links between them
	Summary   bool     // write the graph between the communities

	chosen *roaring.Bitmap // the nodes to write
}

var writers = map[string]func(*Source, *bufio.Writer, *Report) error{
	"cmty": writeCommunities, "csv": writeCSV, "jsonl": writeJSONLines, "parquet": writeParquet, "graphml": writeGraphML,
}

// Formats lists the formats.
func Formats() []string { return slices.Sorted(maps.Keys(writers)) }

// Write writes the fit in one of Formats.
func (s *Source) Write(to io.Writer, format string) (Report, error) {
	r := Report{Format: format, Level: s.Fit.Level, Remainder: s.Fit.Hierarchy[s.Fit.Level].Remainder}
	if err := s.check(format); err != nil {
		return r, err
	}
	if err := s.choose(); err != nil {
		return r, err
	}
	r.Nodes = int64(s.chosen.GetCardinality())
	w := bufio.NewWriterSize(to, writeSize)
	if err := writers[format](s, w, &r); err != nil {
		return r, err
	}
	return r, w.Flush()
}

// check refuses options that do not go together, or that the fit cannot serve.
func (s *Source) check(format string) error {
	switch {
	case s.Summary && (s.Community != nil || s.Primary || len(s.Columns) > 0):
		return option.Refusef("%v writes communities and no nodes, so leave out %v, %v and %v", option.Summary, option.Community, option.Primary, option.Columns)
	case s.Summary && format == "cmty":
		return option.Refusef("cmty cannot hold the graph between the communities; use %v", option.Format.Is("graphml"))
	case len(s.Columns) > 0 && format != "csv" && format != "parquet":
		return option.Refusef("%v is for csv and parquet, and this is %s; jsonl and graphml have the names and properties anyway", option.Columns, format)
	case s.Summary:
		for _, err := range s.Answers.Between(0) { // a fit of store format 1 yields an error first
			return err
		}
	}
	return s.checkColumns()
}

// choose finds the nodes to write. With Primary, a community has those whose strongest it is.
func (s *Source) choose() error {
	s.chosen = roaring.New()
	if s.Community == nil {
		s.chosen.AddRange(0, uint64(s.Graph.Nodes))
		return nil
	}
	if _, err := s.Answers.Community(*s.Community); err != nil {
		return err
	}
	k := uint32(*s.Community)
	sharers, err := s.Fit.Sharers(k)
	if err != nil {
		return err
	}
	rows := s.Fit.ScanRows()
	var row membership.Row
	for number := range roaring.Values(sharers) {
		if err := rows.Row(number, &row); err != nil {
			return err
		}
		if row.IsMember(k) && (!s.Primary || row.Slots[0].Community == k) {
			s.chosen.Add(number)
		}
	}
	return nil
}

// A node is what is written about one.
type node struct {
	query.Description
	row    membership.Row
	path   membership.Lineage
	levels int
}

// shares returns those of a node's shares that are written.
func (s *Source) shares(n *node) []membership.Entry {
	if s.Primary {
		return n.row.Slots[:min(1, n.row.Len)]
	}
	return n.row.Entries()
}

// scan passes the chosen nodes in order, each valid for one call. It reads their paths, names and properties only if whole.
func (s *Source) scan(whole bool, each func(*node) error) error {
	ids := s.Graph.ScanIDs()
	rows := s.Fit.ScanRows()
	n := node{levels: s.Fit.Levels}
	var path *membership.Lineage
	var texts names.Reader
	if whole {
		path = &n.path
		texts = s.Names.Scanner(s.Graph)
	}
	for number := range roaring.Values(s.chosen) {
		id, err := ids.ID(number)
		if err == nil && number%nodesPerReport == 0 {
			err = s.Space.Report("reading the fit", "nodes", int64(number), int64(s.Graph.Nodes))
		}
		if err != nil {
			return err
		}
		n.ID = string(id)
		n.Name, n.Properties, err = texts.Describe(number)
		if err := cmp.Or(err, rows.RowAndPath(number, &n.row, path)); err != nil {
			return err
		}
		if err := each(&n); err != nil {
			return err
		}
	}
	return s.Space.Err()
}

func unwritable(id, format, why string) error {
	return option.Errorf("%w: %q has %s, which %s cannot hold; use %v or %v",
		ErrUnwritable, id, why, format, option.Format.Is("jsonl"), option.Format.Is("parquet"))
}
