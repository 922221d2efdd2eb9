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
	// Format is cmty, csv, jsonl, parquet or graphml. The default is what a file's name ends in, and otherwise cmty.
	Format   string
	Primary  bool // keep only each node's strongest community
	Replace  bool // let ExportFile write over a file that exists
	Progress func(Progress)
}

// An ExportReport says what was written. See [export.Report].
type ExportReport = export.Report

// Export writes the level that f answers on to w.
func (f *Fit) Export(ctx context.Context, w io.Writer, o ExportOptions) (ExportReport, error) {
	if o.Format == "" {
		o.Format = "cmty"
	}
	if !slices.Contains(export.Formats(), o.Format) {
		return ExportReport{}, option.Refusef("%v: unknown format; choose from %s", option.Format.Is(o.Format), strings.Join(export.Formats(), ", "))
	}
	space := f.db.space(ctx, f.db.store.ScratchDir(), o.Progress)
	defer space.Close()
	source := &export.Source{Space: space, Graph: f.graph, Fit: f.stored, Primary: o.Primary}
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
