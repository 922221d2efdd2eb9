package kithdb

// This file writes a whole fit for other tools.

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kithdb/kithdb/internal/disk"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/query/export"
)

// ExportOptions say what to write.
type ExportOptions struct {
	// Format is cmty, csv, jsonl, parquet or graphml. The default is what a file's name ends in, and otherwise
	// graphml with Community or Summary, csv with Columns, and cmty without them.
	Format  string
	Primary bool // keep only each node's strongest community
	// Columns are further ones for csv and parquet: member, name, path or a property.
	Columns []string
	// Community, unless it is nil, keeps only the members of one community, and in graphml the links between them.
	Community *int
	Summary   bool // write the graph between the communities, in place of the nodes
	Replace   bool // let ExportFile write over a file that exists
	Progress  func(Progress)
}

// An ExportReport says what was written. See [export.Report].
type ExportReport = export.Report

// Export writes the level that f answers on to w.
func (f *Fit) Export(ctx context.Context, w io.Writer, o ExportOptions) (ExportReport, error) {
	switch {
	case o.Format != "":
	case len(o.Columns) > 0:
		o.Format = "csv"
	case o.Community != nil || o.Summary:
		o.Format = "graphml"
	default:
		o.Format = "cmty"
	}
	if !slices.Contains(export.Formats(), o.Format) {
		return ExportReport{}, option.Refusef("%v: unknown format; choose from %s", option.Format.Is(o.Format), strings.Join(export.Formats(), ", "))
	}
	space := f.db.space(ctx, f.db.store.ScratchDir(), o.Progress)
	defer space.Close()
	source := &export.Source{
		Space: space, Graph: f.graph, Names: f.names, Fit: f.stored, Answers: f.Fit,
		Primary: o.Primary, Columns: o.Columns, Community: o.Community, Summary: o.Summary,
	}
	return source.Write(w, o.Format)
}

// ExportFile is like Export, and writes a file whole or not at all.
// One that exists gives fs.ErrExist, unless o.Replace is set.
func (f *Fit) ExportFile(ctx context.Context, path string, o ExportOptions) (report ExportReport, err error) {
	switch ending := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")); {
	case slices.Contains([]string{"gz", "zst", "bz2", "xz", "zip"}, ending):
		return report, option.Refusef("an export is not compressed, so it cannot be named %s; pipe it through a compressor", path)
	case o.Format != "":
	case slices.Contains(export.Formats(), ending):
		o.Format = ending
	case slices.Contains([]string{"gml", "gexf", "net", "dot", "mtx", "json", "xml", "xls", "xlsx"}, ending):
		return report, option.Refusef("there is no format %s: choose from %s", ending, strings.Join(export.Formats(), ", "))
	}
	err = disk.Deliver(path, o.Replace, func(w io.Writer) (err error) {
		report, err = f.Export(ctx, w, o)
		return err
	})
	return report, err
}
