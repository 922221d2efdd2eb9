package kithdb

import (
	"bytes"
	"context"
	"errors"
	"testing"

	"github.com/kithdb/kithdb/algos/generate"
)

// An impatientWriter cancels a job at the first edge of its GraphML, and counts the edges.
type impatientWriter struct {
	cancel context.CancelFunc
	edges  int64
}

func (w *impatientWriter) Write(p []byte) (int, error) {
	w.edges += int64(bytes.Count(p, []byte("<edge ")))
	if w.edges > 0 {
		w.cancel()
	}
	return len(p), nil
}

func TestAGraphMLExportThatIsCancelledStopsAmongItsEdges(t *testing.T) {
	t.Parallel()
	db, _ := planted(t, generate.Overlap{Nodes: 5000, K: 20, Degree: 40, Noise: 0.1}, IngestOptions{})
	fit := fitted(t, db, FitOptions{})
	job, cancel := context.WithCancel(ctx)
	defer cancel()
	w := &impatientWriter{cancel: cancel}
	_, err := fit.Export(job, w, ExportOptions{Format: "graphml"})
	if all := fit.Info().Edges; !errors.Is(err, context.Canceled) || w.edges > all/2 {
		t.Errorf("%d of %d edges were written, and the error is %v", w.edges, all, err)
	}
}
