package query

// This file gives the probability of one link, and finds the likeliest links of a node.

import (
	"context"
	"fmt"
	"math"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/internal/ranking"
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
	_, p, err := f.predictor(a, &from)
	if err != nil {
		return 0, err
	}
	if _, err := f.row(b, &to, nil); err != nil {
		return 0, err
	}
	if a == b {
		return 0, fmt.Errorf("%w: a link needs two different nodes, and both are %q", ErrUnanswerable, a)
	}
	return p.To(&to), nil
}

// A Recommendation is a link that the graph lacks.
type Recommendation struct {
	ID          string  `json:"id"`
	Probability float64 `json:"probability"`
}

// Recommend returns the likeliest links that a node lacks. Ties go to the id that sorts first.
//
// Outside a node's communities only popularity tells nodes apart, so the candidates are those who share a community
// with it, and the most popular nodes of the graph.
func (f *Fit) Recommend(ctx context.Context, id string, limit int) ([]Recommendation, error) {
	f = f.finest()
	var own membership.Row
	node, p, err := f.predictor(id, &own)
	if err != nil {
		return nil, err
	}
	if err := checkLimit(limit); err != nil {
		return nil, err
	}
	var links index.Lister = f.graph.Out()
	if !f.fit.Directed {
		links = f.graph.Links()
	}
	neighbours, _, err := links.List(node)
	if err != nil {
		return nil, err
	}
	s := f.newSearch(ctx, limit, p.To)
	s.seen.AddMany(neighbours)
	s.seen.Add(node)
	if f.fit.Blocks {
		err = s.throughBlocks()
	} else {
		err = s.throughCommunities(&own)
	}
	if err != nil {
		return nil, err
	}
	return results(s, func(id string, score float64) Recommendation { return Recommendation{id, score} })
}

// throughCommunities considers the node's own communities, and then the other nodes from the most popular. Their
// scores fall in that order, so it stops at the first that misses the ranking.
func (s *search) throughCommunities(own *membership.Row) error {
	if err := s.considerCommunities(math.Inf(1), own.Entries()...); err != nil {
		return err
	}
	popular, err := s.fit.Popular()
	if err != nil {
		return err
	}
	var row membership.Row
	for _, node := range popular {
		if s.seen.Contains(node) {
			continue
		}
		if err := s.fit.Row(node, &row); err != nil {
			return err
		}
		score := s.score(&row)
		if score < s.top.ExactBar() {
			break
		}
		s.top.Add(node, score)
	}
	return nil
}

// roundingSlack widens a bound, because stored weights sum to 1 only within the rounding of float32.
const roundingSlack = 1 + 1e-6

// throughBlocks is a branch and bound. A block's bound is the score of its most popular node as a pure member, and a
// mixed node never beats the bounds of all its blocks. So it takes the blocks from the highest bound, and stops at the
// first whose bound misses the ranking.
func (s *search) throughBlocks() error {
	bounds := ranking.NewTop(s.fit.Numbers)
	for k := range uint32(s.fit.Numbers) {
		c, err := s.fit.Community(k)
		if err != nil {
			return err
		}
		best := membership.Row{Len: 1, Slots: [membership.Slots]membership.Entry{{Community: k, Weight: 1}}, In: c.Popularity}
		bounds.Add(k, s.score(&best)*roundingSlack)
	}
	for _, block := range bounds.Items() {
		if block.Score < s.top.ExactBar() {
			break
		}
		if err := s.considerCommunities(math.Inf(1), membership.Entry{Community: block.Node}); err != nil {
			return err
		}
	}
	return nil
}
