package kithdb

// This file takes one ingest from its rows to a published graph.

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/format"
	"github.com/kithdb/kithdb/index/names"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/internal/work"
	"github.com/kithdb/kithdb/query"
	"github.com/kithdb/kithdb/storage"
)

// An ingestion is one graph being built, or one change to the stored graph (change.go).
type ingestion struct {
	IngestOptions
	source     *fingerprint
	owesFit    bool                    // it is the first half of Discover
	needsGraph bool                    // it only removes, and so cannot make the store
	accept     func(*index.Info) error // may refuse the graph before it is published

	space   *work.Space
	rows    rowTaker
	builder *index.Builder
	change  *index.Change
	files   []FileReport
	naming  *annotation
	outcome index.Outcome

	old            *index.Graph // the stored graph that the rows change, or nil
	takesStoredIDs bool         // see storedIDs
}

// A rowTaker is an index.Builder or an index.Change.
type rowTaker interface {
	format.Sink
	EndFile(weighted bool) error
	EndEdges(weighted bool) error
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

// ingest publishes a graph with the rows that feed gives to in.
func (db *DB) ingest(ctx context.Context, in *ingestion, feed func() error) (IngestReport, error) {
	if err := checkLayout(in.format()); err != nil {
		return IngestReport{}, err
	}
	if err := in.checkNodes(); err != nil {
		return IngestReport{}, err
	}
	if in.Append && in.Replace {
		return IngestReport{}, option.Refusef("%v and %v exclude each other", option.Append, option.Replace)
	}
	report, err := db.buildOrChange(ctx, in, feed)
	if err == nil && in.change != nil && !in.owesFit {
		report.Notes = db.foldIfOutgrown(ctx, in.Progress, foldAfterChange, currentLineage)
	}
	return report, cmp.Or(buildFailure(err), err)
}

func (db *DB) buildOrChange(ctx context.Context, in *ingestion, feed func() error) (IngestReport, error) {
	if !in.Append {
		return db.buildGraph(ctx, in, feed)
	}
	shape, err := read(db, db.openGraph)
	if errors.Is(err, ErrNoStore) && !in.needsGraph {
		report, failed := db.buildGraph(ctx, in, feed)
		if !errors.Is(failed, ErrExists) { // otherwise another writer came first, and no row was read
			return report, failed
		}
		shape, err = read(db, db.openGraph)
	}
	if err != nil {
		return IngestReport{}, err
	}
	defer shape.Close()
	return db.changeGraph(ctx, in, shape, feed)
}

// buildGraph starts from nothing. It holds the lock throughout.
func (db *DB) buildGraph(ctx context.Context, in *ingestion, feed func() error) (IngestReport, error) {
	w, err := db.store.Write(ctx, "ingest", true)
	if err != nil {
		return IngestReport{}, err
	}
	defer w.Close()
	if _, exists := index.Current(w.Manifest()); exists && !in.Replace {
		return IngestReport{}, option.Errorf("a graph %w in %s; add to it with %v, or take its place with %v", ErrExists, db.Dir(), option.Append, option.Replace)
	}
	in.begin(ctx, db)
	defer in.space.Close()
	return in.rebuild(w, feed)
}

// begin gives the ingestion its space, which the caller closes.
func (in *ingestion) begin(ctx context.Context, db *DB) {
	in.space = db.space(ctx, db.store.ScratchDir(), in.Progress)
	in.naming = &annotation{AnnotateOptions: in.ofNodes(), db: db, space: in.space, rows: names.NewRows(in.space)}
}

// rebuild publishes a new base, with any old graph and the rows that feed gives.
func (in *ingestion) rebuild(w *storage.Writer, feed func() error) (IngestReport, error) {
	in.builder = index.NewBuilder(in.space, in.Directed)
	defer in.builder.Close()
	in.rows = in.builder
	if err := in.fill(feed); err != nil {
		return IngestReport{}, err
	}
	if in.isOwed(w.Manifest()) {
		return reusedReport(in.old), nil
	}
	entry, report, err := in.store(w)
	if err != nil {
		return IngestReport{}, err
	}
	in.outcome.Added = report.Edges
	if in.old != nil {
		in.outcome.Added -= in.old.Edges
	}
	return in.publish(w, report, entry)
}

// publish commits the graph with a lineage, its names, and what the store must remember of its input.
func (in *ingestion) publish(w *storage.Writer, report IngestReport, lineage ...storage.Entry) (IngestReport, error) {
	listNames, err := in.storeNames(w, lineage, &report)
	if err != nil {
		return IngestReport{}, err
	}
	if err := in.space.Err(); err != nil { // an interrupt may have cut a pipe short without a read error
		return IngestReport{}, err
	}
	err = publishGraph(w, in.old, lineage, []string{in.Batch}, func(m *storage.Manifest) {
		listNames(m)
		if in.old == nil {
			m.Unfitted = nil
			m.ForgetBatches()
		}
		if in.owesFit {
			m.Unfitted = append(m.Unfitted, in.source.String())
		}
	})
	if err != nil {
		return IngestReport{}, err
	}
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

// sink returns what passes the rows as they were read on to rows.
func (in *ingestion) sink(rows format.Sink) format.Sink {
	if in.takesStoredIDs {
		return storedIDs{rows}
	}
	return rows
}

func (in *ingestion) readAll(paths []string, read func(format.Input) error) error {
	for _, path := range paths {
		if err := in.source.read(path, read); err != nil {
			return err
		}
	}
	return nil
}

func (in *ingestion) read(file format.Input) error {
	report, err := format.ReadDescribed(in.space, file, in.format(), in.sink(in.rows), in.naming.rows.Add)
	if err != nil {
		return err
	}
	if report.Directed && !in.Directed {
		report.Notes = append(report.Notes, option.Notef("the file calls its edges directed; %v would keep their direction", option.Directed))
	}
	in.files = append(in.files, report)
	in.naming.rows.NextTable()
	if err := in.rows.EndFile(report.Weighted); err != nil {
		return &format.Error{File: report.File, Err: err}
	}
	return nil
}

func (in *ingestion) readAttributes(file format.Input) error {
	return format.ReadAttributes(in.space, file, format.Options{Encoding: in.Encoding, Node: in.Node}, func(id []byte, column, value string) error {
		return in.builder.Attribute(id, index.Attribute{Column: column, Value: value})
	})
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
	if in.old == nil {
		info.Source = in.source.String()
	}
	if err := in.complete(&info); err != nil {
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

// complete adds what only the ingestion knows of a graph, and may refuse it.
func (in *ingestion) complete(info *index.Info) error {
	info.Bipartite = new(in.Bipartite)
	return cmp.Or(in.checkSpelling(info), in.accept(info))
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
	var files []string
	for _, f := range in.files {
		files = append(files, f.File)
	}
	return &format.Error{File: strings.Join(files, ", "), Err: err}
}

// buildFailure returns the cause of an error that lies with the build, such as a full disk, and not with a row.
func buildFailure(err error) error {
	if build, ok := errors.AsType[*index.BuildError](err); ok {
		return build.Err
	}
	if full, ok := errors.AsType[*SpaceError](err); ok {
		return full
	}
	return nil
}
