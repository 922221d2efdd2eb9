package kithdb

// This file takes one ingest from its rows to a published graph.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/format"
	"github.com/kithdb/kithdb/index/names"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/internal/work"
	"github.com/kithdb/kithdb/query"
	"github.com/kithdb/kithdb/storage"
)

// An ingestion is one graph being built.
type ingestion struct {
	IngestOptions
	source  *fingerprint
	owesFit bool                    // it is the first half of Discover
	accept  func(*index.Info) error // may refuse the graph before it is published

	space   *work.Space
	builder *index.Builder
	files   []FileReport
	naming  *annotation

	old            *index.Graph // that is appended to
	takesStoredIDs bool         // see storedIDs
}

func newIngestion(o IngestOptions, owesFit bool) *ingestion {
	return &ingestion{
		IngestOptions: o,
		source:        newFingerprint(o.format(), owesFit),
		owesFit:       owesFit,
		accept:        func(*index.Info) error { return nil },
		files:         []FileReport{},
	}
}

// ingest builds and publishes a graph from the rows that feed gives to in.
func (db *DB) ingest(ctx context.Context, in *ingestion, feed func() error) (IngestReport, error) {
	layout := in.format()
	if err := layout.Validate(); err != nil {
		return IngestReport{}, option.Refusef("%w", err)
	}
	if err := in.checkNodes(); err != nil {
		return IngestReport{}, err
	}
	if in.Append && in.Replace {
		return IngestReport{}, option.Refusef("%v and %v exclude each other", option.Append, option.Replace)
	}
	w, err := db.store.Write(ctx, "ingest", true)
	if err != nil {
		return IngestReport{}, err
	}
	defer w.Close()
	in.old, err = db.graphToAppendTo(w.Manifest(), &in.IngestOptions)
	if err != nil {
		return IngestReport{}, err
	}
	if in.old != nil {
		defer in.old.Close()
		if err := in.inherit(); err != nil {
			return IngestReport{}, err
		}
	}
	in.space = db.space(ctx, w.ScratchDir(), in.Progress)
	defer in.space.Close()
	in.naming = &annotation{AnnotateOptions: in.ofNodes(), db: db, space: in.space, rows: names.NewRows(in.space)}
	report, err := in.run(w, feed)
	return report, cmp.Or(buildFailure(err), err)
}

// graphToAppendTo opens the stored graph, or returns nil if the ingest starts from nothing.
func (db *DB) graphToAppendTo(m *storage.Manifest, o *IngestOptions) (*index.Graph, error) {
	switch {
	case o.Replace || len(m.OfKind(index.Kind)) == 0:
		return nil, nil
	case !o.Append:
		return nil, option.Errorf("a graph %w in %s; add to it with %v, or take its place with %v", ErrExists, db.Dir(), option.Append, option.Replace)
	}
	return db.openGraph(m)
}

func (in *ingestion) run(w *storage.Writer, feed func() error) (IngestReport, error) {
	in.builder = index.NewBuilder(in.space, in.Directed)
	defer in.builder.Close()
	if err := in.fill(feed); err != nil {
		return IngestReport{}, err
	}
	if in.owesFit && in.old != nil && slices.Contains(w.Manifest().Unfitted, in.source.String()) {
		return reusedReport(in.old), nil // the input was a pipe, so this shows only now
	}
	entry, report, err := in.store(w)
	if err != nil {
		return IngestReport{}, err
	}
	putNames, err := in.storeNames(w, entry, &report)
	if err != nil {
		return IngestReport{}, err
	}
	if err := in.space.Err(); err != nil { // a pipe that is interrupted ends as if it were whole
		return IngestReport{}, err
	}
	err = w.Publish(func(m *storage.Manifest) {
		m.Artefacts = append(m.Artefacts, entry)
		putNames(m)
		dropUnused(m)
		if in.old == nil {
			m.Unfitted = nil
		}
		if in.owesFit {
			m.Unfitted = append(m.Unfitted, in.source.String())
		}
	})
	if err != nil {
		return IngestReport{}, err
	}
	w.DropCheckpoints("")
	return report, nil
}

// fill gives the builder the stored graph, the new rows, and then the attributes of both.
func (in *ingestion) fill(feed func() error) error {
	if in.old != nil {
		if err := in.builder.AddGraph(in.old); err != nil {
			return err
		}
	}
	if err := feed(); err != nil {
		return err
	}
	if in.old != nil {
		if err := in.builder.AddAttributes(in.old); err != nil {
			return err
		}
	}
	if in.Attributes == "" {
		return nil
	}
	return in.source.read(in.Attributes, in.readAttributes)
}

// sink returns where the new rows go.
func (in *ingestion) sink() format.Sink {
	if in.takesStoredIDs {
		return storedIDs{in.builder}
	}
	return in.builder
}

func (in *ingestion) read(file format.Input) error {
	report, err := format.ReadDescribed(in.space, file, in.format(), in.sink(), in.naming.rows.Add)
	if err != nil {
		return err
	}
	if report.Directed && !in.Directed {
		report.Notes = append(report.Notes, option.Notef("the file calls its edges directed; %v would keep their direction", option.Directed))
	}
	in.files = append(in.files, report)
	in.naming.rows.NextTable()
	if err := in.builder.EndFile(report.Weighted); err != nil {
		return &format.Error{File: report.File, Err: err}
	}
	return nil
}

func (in *ingestion) readAttributes(file format.Input) error {
	return format.ReadAttributes(in.space, file, format.Options{Encoding: in.Encoding, Node: in.Node}, func(id []byte, column, value string) error {
		return in.builder.Attribute(id, index.Attribute{Column: column, Value: value})
	})
}

func (in *ingestion) addEdges(edges iter.Seq2[Edge, error]) error {
	var left, right []byte
	if in.Bipartite {
		left = []byte(format.LeftPrefix)
		right = []byte(format.RightPrefix)
	}
	from := slices.Clone(left)
	to := slices.Clone(right)
	sink := in.sink()
	options := in.format()
	weighted := in.old != nil && in.old.Weighted
	for e, err := range edges {
		if err != nil {
			return err
		}
		from = append(from[:len(left)], e.From...)
		to = append(to[:len(right)], e.To...)
		switch {
		case e.To == "":
			err = sink.Node(from)
		case e.Weight == 0 || in.Weight == "none":
			err = sink.Edge(from, to, 1)
		default:
			weighted = true
			var weight float64
			weight, err = options.Unsigned(e.Weight)
			if err == nil {
				err = sink.Edge(from, to, weight)
			}
		}
		if err != nil {
			return fmt.Errorf("%w: the edge from %.40q to %.40q: %w", ErrInput, e.From, e.To, err)
		}
	}
	return in.builder.EndEdges(weighted)
}

// store writes the graph, and returns its entry for the manifest.
func (in *ingestion) store(w *storage.Writer) (storage.Entry, IngestReport, error) {
	out, err := w.Create(index.Kind)
	if err != nil {
		return storage.Entry{}, IngestReport{}, err
	}
	defer out.Close()
	info, counts, err := in.builder.Finish(out)
	if err != nil {
		return storage.Entry{}, IngestReport{}, in.blameFiles(err)
	}
	info.Bipartite = new(in.Bipartite)
	if in.old == nil {
		info.Source = in.source.String()
	}
	if err := cmp.Or(in.checkSpelling(&info), in.accept(&info)); err != nil {
		return storage.Entry{}, IngestReport{}, err
	}
	entry, err := out.Finish()
	if err != nil {
		return storage.Entry{}, IngestReport{}, err
	}
	if in.old != nil {
		info.Origin = in.old.Origin
	} else if len(w.Manifest().Artefacts) > 0 {
		info.Origin = entry.Dir
	}
	err = entry.Describe(index.Kind, "", info)
	return entry, IngestReport{GraphInfo: query.DescribeGraph(&info), Counts: counts, Files: in.files}, err
}

// checkSpelling reports ids that are stored otherwise than they were written, and refuses text beside such ids,
// which would have left them as they were.
func (in *ingestion) checkSpelling(info *index.Info) error {
	if info.Respelled && len(in.files) > 0 {
		last := &in.files[len(in.files)-1]
		last.Notes = append(last.Notes, "every id is a whole number, so one written like 3.0 or 1e+05 is stored as 3 or 100000")
	}
	if in.old != nil && in.old.Respelled {
		info.Respelled = true
		if !info.WholeIDs {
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
