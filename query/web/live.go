package web

// This file has the answers about a store that keeps changing: its health, and the difference between two fits.

import (
	"errors"
	"math"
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

// withFits calls answer with the fits a and b, each on the level that is asked for.
func withFits[T any](q *request, answer func(a, b *kithdb.Fit) (T, error)) (none T, err error) {
	var fits []*kithdb.Fit
	for _, side := range [][2]string{{"a", "level"}, {"b", "level_b"}} {
		if q.text(side[0]) == "" {
			return none, badRequest("name the two fits as a and b")
		}
		fit, err := q.db.OpenFit(q.text(side[0]))
		if err != nil {
			return none, err
		}
		defer fit.Close()
		level, err := q.number("level", fit.Info().Level, 0, math.MaxInt)
		if err == nil {
			level, err = q.number(side[1], level, 0, math.MaxInt)
		}
		if err == nil {
			fit, err = fit.Level(level)
		}
		if err != nil {
			return none, err
		}
		fits = append(fits, fit)
	}
	return answer(fits[0], fits[1])
}

func diff(q *request) (kithdb.Diff, error) {
	limit, err := q.number("limit", usualLimit, 1, mostLimit)
	if err != nil {
		return kithdb.Diff{}, err
	}
	return withFits(q, func(a, b *kithdb.Fit) (kithdb.Diff, error) { return a.Diff(q.ctx, b, limit) })
}

func moves(q *request) (Page[kithdb.Move], error) {
	return withFits(q, func(a, b *kithdb.Fit) (Page[kithdb.Move], error) { return pageOf(q, a.Moves(q.ctx, b)) })
}
