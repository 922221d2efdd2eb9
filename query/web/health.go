package web

// This file tells a monitor whether the store can be read.

import (
	"errors"
	"net/http"

	"github.com/kithdb/kithdb"
)

// Health says that the store can be read. Otherwise the status is 503.
type Health struct {
	Status string `json:"status"` // ok
	Nodes  int64  `json:"nodes"`
	Edges  int64  `json:"edges"`
	Fit    string `json:"fit,omitempty"` // the newest, if there is one
	Older  bool   `json:"older_graph"`   // the graph has changed since that
}

// health opens the graph and the newest fit, and reads no more than their descriptions.
func health(q *request) (h Health, err error) {
	defer func() {
		if err != nil {
			err = &statusError{http.StatusServiceUnavailable, explain(err).message}
		}
	}()
	g, err := q.db.OpenGraph()
	if err != nil {
		return h, err
	}
	defer g.Close()
	h = Health{Status: "ok", Nodes: g.Info().Nodes, Edges: g.Info().Edges}
	fit, err := q.db.OpenFit("")
	if errors.Is(err, kithdb.ErrFitNotFound) {
		return h, nil
	}
	if err != nil {
		return h, err
	}
	defer fit.Close()
	h.Fit = fit.Info().Name
	h.Older = fit.Info().Older
	return h, nil
}
