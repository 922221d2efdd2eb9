package kithdb

// This file goes from a file to a fit in one call.

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/query"
	"github.com/kithdb/kithdb/storage"
)

// StoreFor returns the usual store for a file: its name up to the first dot, with .kith, in the current folder.
func StoreFor(path string) string {
	name, _, _ := strings.Cut(strings.TrimLeft(filepath.Base(path), "."), ".")
	if name == "-" || name == "" {
		name = "graph"
	}
	return name + ".kith"
}

// Discover ingests a file and fits it. If the store's graph came from the same bytes with the same options,
// it is used as it is. Any other graph is left alone, unless the options say to append to it or replace it.
//
// If the fit fails or is cancelled, the file stays ingested. The same call then goes on with the fit, and does not
// append the file a second time.
func (db *DB) Discover(ctx context.Context, path string, in IngestOptions, o FitOptions) (IngestReport, *Fit, error) {
	options := o.options()
	modelKnown := o.From == "" || o.Model != "" // otherwise only the earlier fit tells what the options must suit
	if _, err := options.Resolve(o.From != ""); err != nil && modelKnown {
		return IngestReport{}, nil, err
	}
	if err := checkName(o.Name); err != nil {
		return IngestReport{}, nil, err
	}
	job := newIngestion(in, true)
	job.accept = options.CheckGraph
	report, err := db.reuse(path, job)
	if err == nil && !report.Reused {
		report, err = db.ingestFiles(ctx, []string{path}, job)
	}
	if err == nil && report.Reused && in.Nodes != "" {
		report.Names = new(AnnotateReport)
		*report.Names, err = db.Annotate(ctx, in.Nodes, in.ofNodes())
	}
	if errors.Is(err, ErrExists) {
		err = option.Errorf("%s %w, and came from other content or with other options; name a new store with %v, or give %v",
			db.Dir(), ErrExists, option.CallOpen, option.Replace)
	}
	if err != nil {
		return report, nil, err
	}
	fit, err := db.fit(ctx, o, job.source.String())
	return report, fit, err
}

// reuse reports whether the store has the input already, as far as that can be told before the ingest.
// If so, it gives the job the input's fingerprint.
func (db *DB) reuse(path string, job *ingestion) (IngestReport, error) {
	if info, err := os.Stat(path); path != "-" && err == nil && info.IsDir() {
		if err := withFile(path, leaveUnread); err != nil {
			return IngestReport{}, option.Errorf("%w; for a store, run %v", err, option.CallFit)
		}
	}
	var unfitted []string
	g, err := read(db, func(m *storage.Manifest) (*index.Graph, error) {
		unfitted = m.Unfitted
		return db.openGraph(m)
	})
	if err != nil {
		if errors.Is(err, ErrNoStore) || job.Replace {
			err = nil
		}
		return IngestReport{}, err
	}
	defer g.Close()
	known := []string{g.Source}
	if job.Append {
		known = unfitted
	}
	paths := []string{path}
	if job.Attributes != "" {
		paths = append(paths, job.Attributes)
	}
	// A pipe can be read only once. It is used up here only if it may resume a fit, and could not be ingested anyway.
	mayUseUp := !job.Append && !job.Replace && slices.Contains(unfitted, g.Source)
	if len(known) == 0 || slices.ContainsFunc(paths, isStream) && !mayUseUp {
		return IngestReport{}, nil
	}
	source := newFingerprint(job.format(), true)
	for _, path := range paths {
		if err := source.read(path, leaveUnread); err != nil {
			return IngestReport{}, err
		}
	}
	if !slices.Contains(known, source.String()) {
		return IngestReport{}, nil
	}
	job.source = source
	return reusedReport(g), nil
}

func reusedReport(g *index.Graph) IngestReport {
	return IngestReport{GraphInfo: query.DescribeGraph(&g.Info), Files: []FileReport{}, Reused: true}
}
