package kithdb

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/format"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/internal/work"
	"github.com/kithdb/kithdb/query"
	"github.com/kithdb/kithdb/storage"
)

// Header says whether a table has a row of column names.
type Header = format.Header

// The values of Header.
const (
	DetectHeader = format.DetectHeader
	WithHeader   = format.WithHeader
	NoHeader     = format.NoHeader
)

// IngestOptions say how to read a graph. Everything about the layout of a file is decided from its content unless it
// is set here; docs/input.md has the rules.
type IngestOptions struct {
	Directed   bool   // keep the direction of edges
	Bipartite  bool   // sources and targets are two kinds of node, whose ids get the prefixes left: and right:
	Attributes string // a file of node attributes
	Append     bool   // add to the stored graph, as if all the files had been ingested together
	Replace    bool   // take the place of the stored graph; earlier fits keep theirs

	Format    string // edges, mtx, gml, graphml, pajek, metis or parquet
	Member    string // the file to read in a zip or tar archive
	Encoding  string // of text without a byte order mark, such as windows-1252
	Separator string // one character, or tab, comma, semicolon or space
	Header    Header
	// Source, Target and Weight name a column, or count it from 1. Weight "none" ignores all weights.
	Source, Target, Weight string

	Progress func(Progress)
}

func (o *IngestOptions) format() format.Options {
	return format.Options{
		Format: o.Format, Member: o.Member, Encoding: o.Encoding, Separator: o.Separator, Header: o.Header,
		Source: o.Source, Target: o.Target, Weight: o.Weight, Directed: o.Directed, Bipartite: o.Bipartite,
	}
}

// A FileReport says how one File was read: its Format, Layout, FirstEdge and Notes. See [format.Report].
type FileReport = format.Report

// An IngestReport describes the graph, and says what became of the rows: see [index.Counts].
type IngestReport struct {
	GraphInfo
	index.Counts
	Files  []FileReport `json:"files"`
	Reused bool         `json:"reused"` // Discover found the graph in the store already
}

// IngestFile builds the store's graph from a file, or from standard input for "-".
// If it fails, the store stays as it was, or there is none.
func (db *DB) IngestFile(ctx context.Context, path string, o IngestOptions) (IngestReport, error) {
	return db.IngestFiles(ctx, []string{path}, o)
}

// IngestFiles builds one graph from several files.
func (db *DB) IngestFiles(ctx context.Context, paths []string, o IngestOptions) (IngestReport, error) {
	return db.ingestFiles(ctx, paths, o, nil)
}

func (db *DB) ingestFiles(ctx context.Context, paths []string, o IngestOptions, accept func(*index.Info) error) (IngestReport, error) {
	if len(paths) == 0 && (!o.Append || o.Attributes == "") {
		return IngestReport{}, option.Refusef("name a file of edges, or add attributes alone with %v and %v", option.Append, option.Attributes)
	}
	return db.ingest(ctx, o, accept, func(in *ingestion) error {
		source := fingerprintLater(paths, o)
		for _, path := range paths {
			if err := withFile(path, in.read); err != nil {
				return err
			}
		}
		in.source = <-source
		return nil
	})
}

func withFile(path string, use func(format.Input) error) error {
	in, file, err := format.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return use(in)
}

// IngestReader builds the graph from a stream in any of the formats. The name appears in messages.
func (db *DB) IngestReader(ctx context.Context, name string, r io.Reader, o IngestOptions) (IngestReport, error) {
	return db.ingest(ctx, o, nil, func(in *ingestion) error { return in.read(format.Input{Name: name, Reader: r}) })
}

// An Edge is one row of a host's own graph.
type Edge struct {
	From, To string  // with To empty, it only declares the node From
	Weight   float64 // 0 stands for 1; the graph has weights if any edge gives one
}

// IngestEdges builds the graph from an iterator. An error from it ends the ingest.
func (db *DB) IngestEdges(ctx context.Context, edges iter.Seq2[Edge, error], o IngestOptions) (IngestReport, error) {
	return db.ingest(ctx, o, nil, func(in *ingestion) error {
		var from, to []byte
		left, right, weighted := "", "", in.old != nil && in.old.Weighted
		if o.Bipartite {
			left, right = format.LeftPrefix, format.RightPrefix
		}
		for e, err := range edges {
			if err != nil {
				return err
			}
			from, to, weighted = append(append(from[:0], left...), e.From...), append(append(to[:0], right...), e.To...), weighted || e.Weight != 0
			switch {
			case e.To == "":
				err = in.builder.Node(from)
			case e.Weight == 0:
				err = in.builder.Edge(from, to, 1)
			default:
				err = in.builder.Edge(from, to, e.Weight)
			}
			if err != nil {
				return fmt.Errorf("%w: the edge from %.40q to %.40q: %w", ErrInput, e.From, e.To, err)
			}
		}
		return in.builder.EndFile(weighted)
	})
}

// An ingestion is one graph being built.
type ingestion struct {
	IngestOptions
	space   *work.Space
	builder *index.Builder
	old     *index.Graph // that is appended to
	source  string
	files   []FileReport
}

func (in *ingestion) read(file format.Input) error {
	report, err := format.Read(in.space, file, in.format(), in.builder)
	if err != nil {
		return err
	}
	if report.Directed && !in.Directed {
		report.Notes = append(report.Notes, option.Notef("the file calls its edges directed; %v would keep their direction", option.Directed))
	}
	in.files = append(in.files, report)
	if err := in.builder.EndFile(report.Weighted); err != nil {
		return &format.Error{File: report.File, Err: err}
	}
	return nil
}

// ingest builds and publishes a graph from what feed gives it, unless accept refuses the result.
func (db *DB) ingest(ctx context.Context, o IngestOptions, accept func(*index.Info) error, feed func(*ingestion) error) (IngestReport, error) {
	layout := o.format()
	if err := layout.Validate(); err != nil {
		return IngestReport{}, option.Refusef("%w", err)
	} else if o.Append && o.Replace {
		return IngestReport{}, option.Refusef("%v and %v exclude each other", option.Append, option.Replace)
	}
	w, err := db.store.Write("ingest", true)
	if err != nil {
		return IngestReport{}, err
	}
	defer w.Close()
	in := &ingestion{IngestOptions: o, space: db.space(ctx, w.ScratchDir(), o.Progress), files: []FileReport{}}
	defer in.space.Close()
	entry, report, err := in.build(db, w, accept, feed)
	if build, ok := errors.AsType[*index.BuildError](err); ok {
		err = build.Err // the row that met it is not the cause
	}
	if err == nil {
		err = ctx.Err() // a pipe that is interrupted ends as if it were whole
	}
	if err == nil {
		err = w.Publish(func(m *storage.Manifest) {
			m.Artefacts = append(m.Artefacts, entry)
			dropUnused(m)
		})
	}
	if err != nil {
		return IngestReport{}, err
	}
	w.DropCheckpoints("")
	return report, nil
}

func (in *ingestion) build(db *DB, w *storage.Writer, accept func(*index.Info) error, feed func(*ingestion) error) (e storage.Entry, r IngestReport, err error) {
	if _, none := db.currentGraph(w.Manifest()); none == nil && !in.Replace {
		if !in.Append {
			return e, r, option.Errorf("a graph %w in %s; add to it with %v, or take its place with %v", ErrExists, db.Dir(), option.Append, option.Replace)
		} else if in.old, err = db.openGraph(w.Manifest()); err != nil {
			return e, r, err
		}
		defer in.old.Close()
		if in.Directed && !in.old.Directed {
			return e, r, option.Refusef("the stored graph is undirected, so %v cannot be appended to it; ingest all the files with %v", option.Directed, option.Replace)
		}
		in.Directed = in.old.Directed
	}
	in.builder = index.NewBuilder(in.space, in.Directed)
	defer in.builder.Close()
	if err := in.fill(feed); err != nil {
		return e, r, err
	}
	out, err := w.Create(index.Kind)
	if err != nil {
		return e, r, err
	}
	defer out.Close()
	info, counts, err := in.builder.Finish(out)
	if err != nil {
		return e, r, in.blameFiles(err)
	}
	if err = in.checkSpelling(&info); err == nil && accept != nil {
		err = accept(&info)
	}
	if err == nil {
		e, err = out.Finish()
	}
	if info.Source = in.source; err == nil {
		err = e.Describe(index.Kind, "", info)
	}
	return e, IngestReport{GraphInfo: query.DescribeGraph(&info), Counts: counts, Files: in.files}, err
}

// fill gives the builder the stored graph, the new rows, and then the attributes of both.
func (in *ingestion) fill(feed func(*ingestion) error) (err error) {
	if in.old != nil {
		err = in.builder.AddGraph(in.old)
	}
	if err == nil {
		err = feed(in)
	}
	if err == nil && in.old != nil {
		in.source, err = "", in.builder.AddAttributes(in.old)
	}
	if err != nil || in.Attributes == "" {
		return err
	}
	return withFile(in.Attributes, func(file format.Input) error {
		return format.ReadAttributes(in.space, file, format.Options{Encoding: in.Encoding}, func(id []byte, column, value string) error {
			return in.builder.Attribute(id, index.Attribute{Column: column, Value: value})
		})
	})
}

// checkSpelling reports ids that are stored otherwise than they were written, and refuses text beside such ids,
// which would have left them as they were.
func (in *ingestion) checkSpelling(info *index.Info) error {
	if info.Respelled && len(in.files) > 0 {
		last := &in.files[len(in.files)-1]
		last.Notes = append(last.Notes, "every id is a whole number, so one written like 3.0 or 1e+05 is stored as 3 or 100000")
	}
	if in.old != nil && in.old.Respelled {
		if info.Respelled = true; !info.WholeIDs {
			return option.Errorf("%w: the store has ids like 3.0 as the number 3, and among text ids they would stay as written; "+
				"ingest all the files in one go with %v", ErrInput, option.Replace)
		}
	}
	return nil
}

// blameFiles names the files in a refusal that concerns their rows as a whole.
func (in *ingestion) blameFiles(err error) error {
	if len(in.files) == 0 || !errors.Is(err, index.ErrNoEdges) && !errors.Is(err, index.ErrRounded) {
		return err
	}
	var names []string
	for _, f := range in.files {
		names = append(names, f.File)
	}
	return &format.Error{File: strings.Join(names, ", "), Err: err}
}
