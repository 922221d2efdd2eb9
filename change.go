package kithdb

// This file takes one change of the stored graph from its rows to a published layer.

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/internal/memory"
	"github.com/kithdb/kithdb/internal/work"
	"github.com/kithdb/kithdb/query"
	"github.com/kithdb/kithdb/storage"
)

const (
	// A change of up to so many rows and bytes works in smallBudget, which memory.Reserve pays for. So it goes on
	// beside a fit that has taken the whole budget.
	smallRows   = 1 << 12
	smallBytes  = 512 << 10
	smallBudget = 4 << 20
	// rebuildShare is the stored edges for each row of a change. With fewer, a new ingest costs less than looking up the rows.
	rebuildShare = 32
)

// changeGraph reads the rows that feed gives to in without the lock, and then applies them to the graph as it stands.
// Shape is an earlier state of that graph, which says how the rows are read.
func (db *DB) changeGraph(ctx context.Context, in *ingestion, shape *index.Graph, feed func() error) (IngestReport, error) {
	in.old = shape
	if err := in.inherit(); err != nil {
		return IngestReport{}, err
	}
	in.begin(ctx, db)
	defer in.space.Close()
	in.change = index.NewChange(in.space, shape.Weighted)
	in.rows = in.change
	if err := feed(); err != nil {
		return IngestReport{}, err
	}
	if in.joinsGroup() {
		if report, err := db.commitInGroup(ctx, in, shape); !errors.Is(err, ErrBudget) {
			return report, err
		}
	}
	return db.commitAlone(ctx, in, shape)
}

// isSmall reports whether the change works in smallBudget.
func (in *ingestion) isSmall() bool {
	rows, bytes := in.change.Size()
	return rows <= smallRows && bytes <= smallBytes
}

// joinsGroup reports whether the change is a few arcs and nodes, with nothing else to store.
func (in *ingestion) joinsGroup() bool {
	hasNames := in.naming.rows.Len() > 0 || in.Nodes != "" || in.Attributes != ""
	return in.isSmall() && !in.change.RemovesNodes() && !hasNames && !in.owesFit
}

// commitAlone stores any change, as a layer or with a new base.
func (db *DB) commitAlone(ctx context.Context, in *ingestion, shape *index.Graph) (IngestReport, error) {
	w, err := db.store.Write(ctx, "change", false)
	if err != nil {
		return IngestReport{}, err
	}
	defer w.Close()
	in.old, err = db.openGraph(w.Manifest())
	if err != nil {
		return IngestReport{}, err
	}
	defer in.old.Close()
	if err := in.checkShape(shape); err != nil {
		return IngestReport{}, err
	}
	switch repeated, err := w.HasBatch(in.Batch); {
	case err != nil:
		return IngestReport{}, err
	case repeated: // the earlier call may have failed at its last sync, so this one syncs
		return in.repeatedReport(), w.Publish(func(*storage.Manifest) {})
	}
	if !in.isLarge() {
		if in.isOwed(w.Manifest()) {
			return reusedReport(in.old), nil
		}
		report, lineage, err := in.writeLayer(ctx, w)
		switch {
		case err == nil:
			return in.publish(w, report, lineage...)
		case !errors.Is(err, index.ErrManyNodes) && !errors.Is(err, ErrBudget) || in.change.Removes():
			return IngestReport{}, in.blameFiles(err)
		}
	}
	return in.rebuild(w, func() error { return in.builder.AddChange(in.change) })
}

func (in *ingestion) repeatedReport() IngestReport {
	return IngestReport{GraphInfo: query.DescribeGraph(&in.old.Info), Files: in.files, Repeated: true}
}

// checkShape refuses rows that were read for another kind of graph.
func (in *ingestion) checkShape(shape *index.Graph) error {
	bipartite := in.Bipartite
	if in.old.Bipartite != nil {
		bipartite = *in.old.Bipartite
	}
	if in.old.Directed != shape.Directed || in.old.Weighted != shape.Weighted || bipartite != in.Bipartite {
		return fmt.Errorf("%w: while it was read, the graph was replaced by one of another kind; nothing was changed", ErrInput)
	}
	return nil
}

// isLarge reports whether the graph is better built anew. A layer has no attributes, and a build removes nothing.
func (in *ingestion) isLarge() bool {
	rows, _ := in.change.Size()
	return in.Attributes != "" || !in.change.Removes() && rows > max(smallRows, in.old.Edges/rebuildShare)
}

// writeLayer stores the change, and returns the lineage of the graph with it.
func (in *ingestion) writeLayer(ctx context.Context, w *storage.Writer) (report IngestReport, lineage []storage.Entry, err error) {
	s := work.NewSpace(ctx, in.space.Budget, in.space.Threads, in.space.Dir)
	if in.isSmall() {
		s = smallSpace(ctx, w)
	} else if err := in.space.MakeRoom(in.space.Budget.Size() / 2); err != nil { // the rows may hold most of it
		return report, nil, err
	}
	defer s.Close()
	r, err := in.resolve(s)
	if err != nil {
		return report, nil, err
	}
	lineage, err = r.Write(w)
	return in.reportOf(r), lineage, err
}

// resolve works out what the change does to in.old.
func (in *ingestion) resolve(s *work.Space) (*index.Resolution, error) {
	s.Progress = in.space.Progress
	r, err := index.Resolve(s, in.old, in.change)
	if err != nil {
		return nil, err
	}
	in.outcome = r.Outcome
	return r, in.complete(&r.Info)
}

func (in *ingestion) reportOf(r *index.Resolution) IngestReport {
	return IngestReport{GraphInfo: query.DescribeGraph(&r.Info), Counts: r.Counts, Files: in.files}
}

func smallSpace(ctx context.Context, w *storage.Writer) *work.Space {
	return work.NewSpace(ctx, memory.NewBudget(smallBudget), 1, w.ScratchDir())
}

// isOwed reports whether Discover has ingested this input and still owes its fit. For a pipe that shows only at its end.
func (in *ingestion) isOwed(m *storage.Manifest) bool {
	return in.owesFit && in.old != nil && slices.Contains(m.Unfitted, in.source.String())
}
