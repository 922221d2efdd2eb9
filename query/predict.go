package query

import (
	"context"
	"fmt"
	"math"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/internal/ranking"
)

// predictor returns the number and row of a node, and the predictor of links from it.
func (f *Fit) predictor(id string, row *membership.Row) (uint32, *membership.Predictor, error) {
	if f.fit.Form == "" {
		return 0, nil, option.Errorf("%w: %s gives no link probability; fit one with %v", ErrUnanswerable, f.fit.Model, option.Model.Is("amp"))
	}
	node, err := f.row(id, row)
	if err != nil {
		return 0, nil, err
	}
	p, err := f.fit.Predictor(row)
	return node, p, err
}

// Predict returns the probability of a link between two nodes, or from a to b if the fit used directions.
// It is what the model expects, whether or not the graph has the link.
func (f *Fit) Predict(a, b string) (float64, error) {
	var from, to membership.Row
	_, p, err := f.predictor(a, &from)
	if err == nil {
		_, err = f.row(b, &to)
	}
	if err == nil && a == b {
		err = fmt.Errorf("%w: a link needs two different nodes, and both are %q", ErrUnanswerable, a)
	}
	if err != nil {
		return 0, err
	}
	return p.To(&to), nil
}

// Recommend returns the likeliest links that a node lacks. Ties go to the id that sorts first.
//
// Outside a node's communities only popularity tells nodes apart, so the candidates are those who share a community
// with it, and the most popular nodes of the graph.
func (f *Fit) Recommend(ctx context.Context, id string, limit int) ([]Recommendation, error) {
	var own membership.Row
	node, p, err := f.predictor(id, &own)
	if err == nil {
		err = checkLimit(limit)
	}
	if err != nil {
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
		err = s.throughBlocks(p)
	} else {
		err = s.throughCommunities(p, &own)
	}
	if err != nil {
		return nil, err
	}
	return results(s, func(id string, score float64) Recommendation { return Recommendation{id, score} })
}

func (s *search) throughCommunities(p *membership.Predictor, own *membership.Row) error {
	candidates, err := s.naming(own.Entries()...)
	if err == nil {
		err = s.consider(candidates, math.Inf(1))
	}
	if err != nil {
		return err
	}
	popular, err := s.fit.Popular()
	var row membership.Row
	for i := 0; err == nil && i < len(popular); i++ {
		if s.seen.Contains(popular[i]) {
			continue
		}
		if err = s.fit.Row(popular[i], &row); err == nil {
			if s.top.Items(); p.To(&row) < s.top.Bar() {
				break
			}
			s.top.Add(popular[i], p.To(&row))
		}
	}
	return err
}

// throughBlocks takes the blocks from the most promising, and stops at one whose most popular node would miss the
// ranking even as a pure member. A mixed node never beats that bound in all its blocks.
func (s *search) throughBlocks(p *membership.Predictor) error {
	bounds := ranking.NewTop(s.fit.Numbers)
	for k := range uint32(s.fit.Numbers) {
		c, err := s.fit.Community(k)
		if err != nil {
			return err
		}
		best := membership.Row{Len: 1, Slots: [membership.Slots]membership.Entry{{Community: k, Weight: 1}}, In: c.Popularity}
		bounds.Add(k, p.To(&best)*(1+1e-6)) // stored weights sum to 1 only within rounding
	}
	for _, block := range bounds.Items() {
		if s.top.Items(); block.Score < s.top.Bar() {
			break
		}
		candidates, err := s.naming(membership.Entry{Community: block.Node})
		if err == nil {
			err = s.consider(candidates, math.Inf(1))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
