package web

// This file answers with the difference between two fits.

import (
	"math"

	"github.com/kithdb/kithdb"
)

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
