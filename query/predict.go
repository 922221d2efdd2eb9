package query

// This file gives the probability of one link.

import (
	"fmt"

	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/option"
)

// predictor reads the row of a node, and returns its number and the predictor of links from it.
func (f *Fit) predictor(id string, row *membership.Row) (uint32, *membership.Predictor, error) {
	if f.fit.Form == "" {
		return 0, nil, option.Errorf("%w: %s gives no link probability; fit one with %v", ErrUnanswerable, f.fit.Model, option.Model.Is("amp"))
	}
	node, err := f.row(id, row, nil)
	if err != nil {
		return 0, nil, err
	}
	p, err := f.fit.Predictor(row)
	return node, p, err
}

// Predict returns the probability of a link between two nodes, or from a to b if the fit used directions.
// It is what the model expects, whether or not the graph has the link.
func (f *Fit) Predict(a, b string) (float64, error) {
	f = f.finest()
	var from, to membership.Row
	first, p, err := f.predictor(a, &from)
	if err != nil {
		return 0, err
	}
	second, err := f.row(b, &to, nil)
	if err != nil {
		return 0, err
	}
	if first == second {
		return 0, fmt.Errorf("%w: a link needs two different nodes, and both are %q", ErrUnanswerable, a)
	}
	return p.To(&to)
}
