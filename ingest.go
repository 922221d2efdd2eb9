package kithdb

// This file has the calls that build a graph, with their options and reports.

import (
	"context"
	"io"
	"iter"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/format"
	"github.com/kithdb/kithdb/internal/option"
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
	OneKind    bool   // they are one kind, though their columns are named like user and item
	Negative   string // drop or abs: what becomes of negative weights, which are otherwise refused
	Attributes string // a file of node attributes, which are evidence for a block model and show as properties
	Nodes      string // a table of names and properties, as for DB.Annotate
	Node       string // the column of ids in those two, by name or counted from 1
	Display    string // the column of names in Nodes, or else the value of a graph file's nodes that holds them; or none
	Side       string // left or right: the kind of node in a bipartite graph that Nodes is about
	// With Append, a graph that is directed or bipartite stays so, without those options.
	Append  bool // add to the stored graph, as if all the files had been ingested together
	Replace bool // take the place of the stored graph; earlier fits keep theirs, with its names
	// Batch is as the ID of a [Batch]: with Append, an input whose Batch the store has is not added again.
	Batch string

	Format    string // edges, adjlist, parquet, gml, graphml, gexf, mtx, pajek or metis
	Member    string // the file to read in a zip or tar archive
	Encoding  string // of text without a byte order mark, such as windows-1252
	Separator string // one character, or tab, comma, semicolon, space or ::
	Header    Header
	// Source, Target and Weight name a column, or count it from 1. Weight "none" ignores all weights.
	Source, Target, Weight string

	Progress func(Progress)
}

func (o *IngestOptions) format() format.Options {
	layout := format.Options{
		Format: o.Format, Member: o.Member, Encoding: o.Encoding, Separator: o.Separator, Header: o.Header,
		Source: o.Source, Target: o.Target, Weight: o.Weight, Directed: o.Directed, Bipartite: o.Bipartite,
		OneKind: o.OneKind, Negative: o.Negative,
	}
	if o.Attributes != "" {
		layout.Node = o.Node
	}
	if o.Nodes == "" {
		layout.Display = o.Display
	}
	return layout
}

// ofNodes returns the options that concern Nodes.
func (o *IngestOptions) ofNodes() AnnotateOptions {
	return AnnotateOptions{Node: o.Node, Display: o.Display, Side: o.Side, Encoding: o.Encoding, Progress: o.Progress}
}

// A FileReport says how one File was read: its Format, Layout, FirstEdge and Notes. See [format.Report].
type FileReport = format.Report

// An IngestReport describes the graph, and says what became of the rows: see [index.Counts].
type IngestReport struct {
	GraphInfo
	index.Counts
	Files  []FileReport `json:"files"`
	Reused bool         `json:"reused"` // Discover found the graph in the store already
	// Names says what became of the labels in the files, of Nodes and of Attributes. It is nil if there were none.
	Names *AnnotateReport `json:"names,omitempty"`
	// Repeated says that the store had the Batch, so nothing was done.
	Repeated bool     `json:"repeated"`
	Notes    []string `json:"notes,omitempty"`
}

// IngestFile builds the store's graph from a file or a folder of part files, or from standard input for "-".
// If it fails, the store stays as it was, or there is none.
func (db *DB) IngestFile(ctx context.Context, path string, o IngestOptions) (IngestReport, error) {
	return db.IngestFiles(ctx, []string{path}, o)
}

// IngestFiles builds one graph from several files.
func (db *DB) IngestFiles(ctx context.Context, paths []string, o IngestOptions) (IngestReport, error) {
	return db.ingestFiles(ctx, paths, newIngestion(o, false))
}

func (db *DB) ingestFiles(ctx context.Context, paths []string, in *ingestion) (IngestReport, error) {
	if len(paths) == 0 && in.Nodes != "" && in.Attributes == "" {
		return IngestReport{}, option.Refusef("name a file of edges, or add names alone with %v", option.CallAnnotate)
	}
	if len(paths) == 0 && (!in.Append || in.Attributes == "") {
		return IngestReport{}, option.Refusef("name a file of edges, or add attributes alone with %v and %v", option.Append, option.Attributes)
	}
	return db.ingest(ctx, in, func() error { return in.readAll(paths, in.read) })
}

// IngestReader builds the graph from a stream in any of the formats. The name appears in messages.
func (db *DB) IngestReader(ctx context.Context, name string, r io.Reader, o IngestOptions) (IngestReport, error) {
	in := newIngestion(o, false)
	in.source.giveUp()
	return db.ingest(ctx, in, func() error { return in.read(format.Input{Name: name, Reader: r}) })
}

// An Edge is one row of a host's own graph.
type Edge struct {
	From, To string  // with To empty, it only declares the node From
	Weight   float64 // 0 stands for 1; the graph has weights if any edge gives one
}

// IngestEdges builds the graph from an iterator. An error from it ends the ingest.
//
// Every edge counts in full, however the edges are divided among calls. So in an undirected graph, give each edge one
// way: the weights of a→b and b→a add up.
func (db *DB) IngestEdges(ctx context.Context, edges iter.Seq2[Edge, error], o IngestOptions) (IngestReport, error) {
	in := newIngestion(o, false)
	in.source.giveUp()
	return db.ingest(ctx, in, func() error { return in.addEdges(edges) })
}
