package kithdb

// This file has the call that changes a live graph.

import (
	"context"
	"fmt"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/storage"
)

// BatchWindow is how many of the latest batch ids a store remembers, at least. Replacing the graph forgets them.
const BatchWindow = storage.BatchWindow

// A Batch is one step in the life of a graph. Its removals come first, so to set the weight of an edge, remove the
// edge and add it in the same batch.
type Batch struct {
	// ID names the batch, or is empty. A batch whose ID the store has is not applied again.
	ID          string
	Remove      []Edge   // whatever their weights; their nodes stay
	RemoveNodes []string // with their links and attributes, by their stored ids
	Add         []Edge   // as IngestEdges takes them, so a weight adds to that of an edge that is there
}

// An ApplyReport describes the graph after a batch, and counts the edges that were Added, Removed or Absent, and the
// RemovedNodes and AbsentNodes: see [index.Outcome].
type ApplyReport struct {
	GraphInfo
	index.Outcome
	Repeated bool     `json:"repeated"` // the store had the batch, so nothing was done
	Notes    []string `json:"notes,omitempty"`
}

// Apply changes the graph in one step, at a cost that follows the batch. When it returns without an error, the batch is
// durable and every later reader sees it. After an error or a crash it is there whole or not at all, and its ID makes a
// retry safe. Without a stored graph, Apply makes an undirected one.
//
// Small batches that goroutines send at the same time share one write to the disk, each with its own outcome.
// Now and then a call takes longer, because it goes on to compact the store. Other goroutines apply theirs meanwhile.
func (db *DB) Apply(ctx context.Context, b Batch) (ApplyReport, error) {
	in := newIngestion(IngestOptions{Append: true, Batch: b.ID}, false)
	in.source.giveUp()
	in.needsGraph = len(b.Add) == 0
	report, err := db.ingest(ctx, in, func() error {
		if err := in.remove(b); err != nil {
			return err
		}
		return in.addEdges(func(yield func(Edge, error) bool) {
			for _, e := range b.Add {
				if !yield(e, nil) {
					return
				}
			}
		})
	})
	if err != nil {
		return ApplyReport{}, err
	}
	return ApplyReport{report.GraphInfo, in.outcome, report.Repeated, report.Notes}, nil
}

// remove gives the change the removals of a batch.
func (in *ingestion) remove(b Batch) error {
	if in.change == nil { // there is no graph yet
		in.outcome = index.Outcome{Absent: int64(len(b.Remove)), AbsentNodes: int64(len(b.RemoveNodes))}
		return nil
	}
	sink := in.sink(removals{in.change})
	ends := in.newEnds()
	for _, e := range b.Remove {
		from, to := ends.of(e)
		if e.To == "" {
			to = nil // which is refused, and not taken for a prefix alone
		}
		if err := sink.Edge(from, to, 1); err != nil {
			return blameEdge(e, err)
		}
	}
	for _, id := range b.RemoveNodes {
		if err := in.change.RemoveNode([]byte(id)); err != nil {
			return fmt.Errorf("%w: the node %.40q: %w", ErrInput, id, err)
		}
	}
	return nil
}
