package query

// This file gives the probability of a link: the model's, blended with the short paths between its ends.

import (
	"context"
	"fmt"

	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/index/paths"
	"github.com/kithdb/kithdb/internal/option"
)

// A source is a node whose links are in question, on level 0.
type source struct {
	*Fit
	node      uint32
	own       membership.Row
	predictor *membership.Predictor
	counter   *paths.Counter
}

func (f *Fit) source(id string) (from *source, err error) {
	if f.fit.Form == "" {
		return nil, option.Errorf("%w: %s gives no link probability; fit one with %v", ErrUnanswerable, f.fit.Model, option.Model.Is("amp"))
	}
	from = &source{Fit: f, counter: paths.NewCounter(f.graph, f.fit)}
	from.counter.Cached = true
	from.node, err = f.row(id, &from.own, nil)
	if err == nil {
		from.predictor, err = f.fit.Predictor(&from.own)
	}
	return from, err
}

// blend returns the probability of a link to a node with this row, from that of the model and the paths.
func (from *source) blend(model float64, to *membership.Row, counts paths.Counts) float64 {
	if from.fit.Blend == nil {
		return model
	}
	return from.fit.Blend.Probability(counts.Evidence(from.fit, model, &from.own, to))
}

func (from *source) probability(to *membership.Row, counts paths.Counts) (float64, error) {
	model, err := from.predictor.To(to)
	return from.blend(model, to, counts), err
}

// probabilities returns the probability of a link to each of some other nodes.
func (from *source) probabilities(ctx context.Context, nodes []uint32) (all []float64, err error) {
	counts := make([]paths.Counts, len(nodes))
	if from.fit.Blend != nil {
		pairs := make([]paths.Pair, len(nodes))
		for i, node := range nodes {
			pairs[i] = paths.Pair{A: from.node, B: node}
		}
		counts, err = from.counter.Between(ctx, pairs)
	}
	all = make([]float64, len(nodes))
	var row membership.Row
	for i := 0; err == nil && i < len(nodes); i++ {
		err = from.fit.Row(nodes[i], &row)
		if err == nil {
			all[i], err = from.probability(&row, counts[i])
		}
	}
	return all, err
}

// Predict returns the probability of a link between two nodes, or from a to b if the fit used directions.
// It is what the rest of the graph suggests, whether or not the graph has the link.
func (f *Fit) Predict(a, b string) (float64, error) {
	from, err := f.finest().source(a)
	if err != nil {
		return 0, err
	}
	to, err := f.row(b, new(membership.Row), nil)
	switch {
	case err != nil:
		return 0, err
	case to == from.node:
		return 0, fmt.Errorf("%w: a link needs two different nodes, and both are %q", ErrUnanswerable, a)
	case !f.fit.CanLink(from.node, to):
		return 0, nil
	}
	all, err := from.probabilities(context.Background(), []uint32{to})
	return all[0], err
}
