// Package format turns files, as people download or save them, into a stream of edges. It also reads the tables
// that go with a graph: names, attributes and true communities. Every reader streams, and docs/input.md has the rules.
//
// A file is read when there is evidence for how, and is otherwise refused with the options that settle the doubt.
// It is unwrapped (unwrap.go), and its format is told from its start (detect.go). Delimited text and Parquet then
// become a table (table.go), whose evidence is its column names (names.go) and a sample of its values (values.go).
package format

import (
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
	maxLine  = 1 << 20   // a line, tag or value is held whole, outside the budget
	maxDepth = 100       // real GML and XML nest under ten deep
	maxNodes = 1<<32 - 1 // nodes are numbered in 32 bits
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

// Options settle what a file leaves in doubt. The zero value decides everything from the content.
type Options struct {
	Format    string // one of Formats
	Member    string // the file to read in a zip or tar archive
	Encoding  string // of text without a byte order mark, such as windows-1252; the default is UTF-8
	Separator string // one character, or tab, comma, semicolon, space or ::
	Header    Header
	// Source, Target and Weight name a column, or count it from 1. Weight "none" ignores all weights.
	Source, Target, Weight string
	Node                   string // the column of ids in a table about nodes
	Display                string // the column, or the value of a graph file's nodes, that holds their names; or "none"
	Negative               string // DropNegative or AbsNegative; without it negative weights are refused
	Directed               bool   // keep the direction of edges
	Bipartite              bool   // sources and targets are two kinds of node
	OneKind                bool   // they are one kind, whatever the file calls them
}

// An Input is a stream with a name for messages, or a folder. The name's ending also tells METIS from an edge list.
type Input struct {
	Name   string
	Reader io.Reader
	Size   int64    // of a regular file, whose Reader is then an io.ReaderAt too, or of all Parts; 0 for a stream
	Parts  []string // the paths of a folder's files, which are one table; Reader is then nil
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
	Notes     []string `json:"notes"`             // what was ignored, and the option that would use it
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
	if err == nil {
		return nil
	}
	if _, placed := errors.AsType[*Error](err); placed {
		return err
	}
	return &Error{Line: line, Err: err}
}

var readers = map[string]func(*reading) error{
	"edges": readEdgeList, "parquet": readEdgeList, "adjlist": readAdjacencyList,
	"mtx": readMatrixMarket, "pajek": readPajek, "metis": readMETIS,
	"gml": readGML, "graphml": readGraphML, "gexf": readGEXF,
}

// Formats lists the values of Options.Format.
func Formats() []string { return slices.Sorted(maps.Keys(readers)) }

// Validate refuses options that no file could satisfy.
func (o *Options) Validate() error {
	if _, err := o.separator(); err != nil {
		return err
	}
	if _, err := decoderOf(o.Encoding); err != nil {
		return err
	}
	switch {
	case o.Format != "" && readers[o.Format] == nil:
		return fmt.Errorf("unknown format %q: choose from %s", o.Format, strings.Join(Formats(), ", "))
	case o.Negative != "" && o.Negative != DropNegative && o.Negative != AbsNegative:
		return fmt.Errorf("unknown treatment of negative weights %q: choose %s or %s", o.Negative, DropNegative, AbsNegative)
	}
	return nil
}

// Read passes the graph in a file to sink.
func Read(s *work.Space, in Input, o Options, sink Sink) (Report, error) {
	return ReadDescribed(s, in, o, sink, nil)
}

// ReadDescribed is like Read. It also passes each node that the file gives a label or data, unless each is nil.
func ReadDescribed(s *work.Space, in Input, o Options, sink Sink, each func(*NodeRow) error) (Report, error) {
	r := &reading{Options: o, space: s, sink: sink, nodeRows: each}
	err := r.run(in, func(format string) error {
		r.report.Format = format
		return readers[format](r)
	})
	r.noteNegatives()
	return r.report, err
}
