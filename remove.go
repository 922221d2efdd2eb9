package kithdb

// This file removes the edges or nodes that files list.

import (
	"context"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/format"
	"github.com/kithdb/kithdb/internal/option"
)

// RemoveOptions say how to read what is to be removed. The fields of the layout are those of [IngestOptions].
type RemoveOptions struct {
	IDs   bool   // the files list nodes and not edges: one id a line, as they are stored
	Node  string // with IDs, the column of ids in a table, by name or counted from 1
	Batch string // as the ID of a Batch

	Format, Member, Encoding, Separator string
	Header                              Header
	Source, Target                      string

	Progress func(Progress)
}

// A RemoveReport describes the graph afterwards. Removed and Absent count edges, or with IDs nodes.
type RemoveReport struct {
	GraphInfo
	Removed      int64        `json:"removed"`
	Absent       int64        `json:"absent"` // the graph lacked them
	RemovedEdges int64        `json:"removed_edges"`
	Repeated     bool         `json:"repeated"` // the store had the batch, so nothing was done
	Files        []FileReport `json:"files"`    // of edges
	Notes        []string     `json:"notes,omitempty"`
}

// RemoveFiles removes the edges in some files, whatever their weights, or the nodes with their links and attributes.
// The ends of a removed edge stay. It is one step, as Apply is, and "-" is standard input.
func (db *DB) RemoveFiles(ctx context.Context, paths []string, o RemoveOptions) (RemoveReport, error) {
	switch {
	case len(paths) == 0:
		return RemoveReport{}, option.Refusef("name a file of edges, or of nodes with %v", option.IDs)
	case o.IDs && o.Format+o.Source+o.Target != "":
		return RemoveReport{}, option.Refusef("%v, %v and %v are for edges, and not for %v", option.Format, option.Source, option.Target, option.IDs)
	case !o.IDs && o.Node != "":
		return RemoveReport{}, option.Refusef("%v needs %v", option.Node, option.IDs)
	}
	in := newIngestion(IngestOptions{
		Append: true, Batch: o.Batch, Format: o.Format, Member: o.Member, Encoding: o.Encoding,
		Separator: o.Separator, Header: o.Header, Source: o.Source, Target: o.Target, Weight: "none", Progress: o.Progress,
	}, false)
	in.source.giveUp()
	in.needsGraph = true
	read := in.readRemovedEdges
	if o.IDs {
		read = func(file format.Input) error {
			layout := in.format()
			layout.Node = o.Node
			return format.ReadIDs(in.space, file, layout, in.change.RemoveNode)
		}
	}
	ingested, err := db.ingest(ctx, in, func() error { return in.readAll(paths, read) })
	if err != nil {
		return RemoveReport{}, err
	}
	did := in.outcome
	report := RemoveReport{ingested.GraphInfo, did.Removed, did.Absent, did.Removed, ingested.Repeated, ingested.Files, ingested.Notes}
	if o.IDs {
		report.Removed = did.RemovedNodes
		report.Absent = did.AbsentNodes
	}
	return report, nil
}

func (in *ingestion) readRemovedEdges(file format.Input) error {
	o := in.format()
	o.OneKind = !o.Bipartite // the graph has settled that
	report, err := format.Read(in.space, file, o, in.sink(removals{in.change}))
	report.Notes = []string{} // they speak of columns and directions that an ingest could use
	in.files = append(in.files, report)
	return err
}

// removals is a sink for the edges to remove. It passes over the nodes that a file declares.
type removals struct{ change *index.Change }

func (removals) Node([]byte) error                       { return nil }
func (r removals) Edge(from, to []byte, _ float64) error { return r.change.RemoveEdge(from, to) }
func (r removals) Pairs(ids []int64) error               { return r.change.RemovePairs(ids) }
