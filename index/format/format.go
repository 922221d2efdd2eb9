// Package format turns files, as people download or save them, into a stream of edges. It also reads the tables
// that go with a graph: attributes and true communities. Every reader streams, and docs/input.md has the rules.
package format

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/kithdb/kithdb/internal/work"
)

// ErrInput is wrapped by every refusal of a file's contents.
var ErrInput = errors.New("bad input")

// The limits of the input.
const (
	maxLine  = 1 << 20
	maxDepth = 100
	maxNodes = 1<<32 - 1
)

// The prefixes that keep the two kinds of node of a bipartite graph apart.
const (
	LeftPrefix  = "left:"
	RightPrefix = "right:"
)

// Header says whether a table has a row of column names.
type Header int

// The zero Header decides from the content.
const (
	DetectHeader Header = iota
	WithHeader
	NoHeader
)

// Options settle what the rules would get wrong. The zero value decides everything from the content.
type Options struct {
	Format    string // edges, mtx, gml, graphml, pajek, metis or parquet
	Member    string // the file to read in a zip or tar archive
	Encoding  string // of text without a byte order mark, such as windows-1252; the default is UTF-8
	Separator string // one character, or tab, comma, semicolon or space
	Header    Header
	// Source, Target and Weight name a column, or count it from 1. Weight "none" ignores all weights.
	Source, Target, Weight string
	Directed               bool // keep the direction of edges
	Bipartite              bool // sources and targets are two kinds of node
}

// An Input is a stream with a name for messages. The name's ending also tells METIS from an edge list.
type Input struct {
	Name   string
	Reader io.Reader
	Size   int64 // of a regular file, whose Reader is then an io.ReaderAt too; otherwise 0
}

// A Sink takes the graph. The slices are valid for one call.
type Sink interface {
	Node(id []byte) error
	Edge(from, to []byte, weight float64) error
	// Pairs takes edges of a file without weights whose ids are plain integers: from, to, from, to, and so on.
	Pairs(ids []int64) error
}

// A Report says how a file was read.
type Report struct {
	File      string   `json:"file"`
	Format    string   `json:"format"`
	Layout    []string `json:"layout"` // wrapping, separator, header and weights, a phrase each
	FirstEdge []string `json:"first_edge"`
	Weighted  bool     `json:"weighted"`
	Directed  bool     `json:"declared_directed"` // the file says that its edges have a direction
	Notes     []string `json:"notes"`             // what was ignored, and the flag that would use it
}

// An Error refuses a file.
type Error struct {
	File string
	Line int64 // 0 if the cause lies in no one line
	Err  error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	}
	return fmt.Sprintf("%s, line %d: %v", e.File, e.Line, e.Err)
}

func (e *Error) Unwrap() []error { return []error{ErrInput, e.Err} }

// atLine gives err a line, unless it has one or the stream itself failed.
func atLine(line int64, err error) error {
	if _, placed := errors.AsType[*Error](err); err == nil || placed {
		return err
	}
	return &Error{Line: line, Err: err}
}

var readers = map[string]func(*reading) error{
	"edges": readEdgeList, "mtx": readMatrixMarket, "gml": readGML, "graphml": readGraphML,
	"pajek": readPajek, "metis": readMETIS, "parquet": readParquet,
}

// Formats lists the values of Options.Format.
func Formats() []string { return slices.Sorted(maps.Keys(readers)) }

// Validate refuses options that no file could satisfy.
func (o *Options) Validate() error {
	if _, err := o.separator(); err != nil {
		return err
	}
	if _, err := o.decoder(); err != nil {
		return err
	}
	if o.Format != "" && readers[o.Format] == nil {
		return fmt.Errorf("unknown format %q: choose from %s", o.Format, strings.Join(Formats(), ", "))
	}
	return nil
}

// A reading is one file on its way to a sink.
type reading struct {
	Options
	space       *work.Space
	in          Input // what is left of it once unwrapped
	sink        Sink
	report      Report
	left, right []byte
}

// Read passes the graph in a file to sink.
func Read(s *work.Space, in Input, o Options, sink Sink) (Report, error) {
	r := &reading{Options: o, space: s, sink: sink}
	err := r.run(in, func() error {
		format, err := r.detect()
		if err != nil {
			return err
		}
		r.report.Format = format
		return readers[format](r)
	})
	return r.report, err
}

// run unwraps in, calls read, and names the file in any error.
func (r *reading) run(in Input, read func() error) error {
	r.report = Report{File: in.Name, Layout: []string{}, Notes: []string{}}
	err := r.Validate()
	if err == nil {
		err = r.unwrap(metered(r.space, in), 0, read)
	}
	if err == nil && r.Member != "" {
		err = fmt.Errorf("--member %s was given, but the file is no zip or tar archive", r.Member)
	}
	switch placed, ok := errors.AsType[*Error](err); {
	case err == nil:
		return nil
	case r.space.Err() != nil:
		return r.space.Err()
	case ok:
		placed.File = r.report.File
		return placed
	}
	return &Error{File: r.report.File, Err: err}
}

func (r *reading) describe(format string, args ...any) {
	r.report.Layout = append(r.report.Layout, fmt.Sprintf(format, args...))
}

// note adds a remark, once, and no more than a reader could take in.
func (r *reading) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); len(r.report.Notes) < 12 && !slices.Contains(r.report.Notes, text) {
		r.report.Notes = append(r.report.Notes, text)
	}
}

func (r *reading) edge(from, to []byte, weight float64) error {
	if r.Bipartite {
		r.left, r.right = append(append(r.left[:0], LeftPrefix...), from...), append(append(r.right[:0], RightPrefix...), to...)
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

// oneKind refuses --bipartite for a format in which all nodes share one space of ids.
func (r *reading) oneKind() error {
	if r.Bipartite {
		return fmt.Errorf("in a %s file no two nodes share an id, so leave out --bipartite", r.report.Format)
	}
	return nil
}

// weightKey returns the name of the edge attribute that holds weights, or "" if weights are to be ignored.
func (r *reading) weightKey() string {
	switch r.Weight {
	case "":
		return "weight"
	case "none":
		return ""
	}
	return r.Weight
}
