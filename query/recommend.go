package query

// This file finds the likeliest links of a node. It scores the nodes that a short path leads to, and then searches the
// communities for any other that the model alone carries further (branches.go).
//
// On a small graph that is exact. On a large one the walk follows only the heaviest paths, so the search gives a
// shortlist, which is then ranked by the probabilities that Predict gives.

import (
	"context"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/index/paths"
	"github.com/kithdb/kithdb/internal/ranking"
)

// spareCandidates is how much longer a shortlist is than the answer, by the blend and again by the paths alone.
const spareCandidates = 5

// modelAllowance is the rows that the search of the communities may read on a large graph, which take some 10 ms.
const modelAllowance = 1 << 15

// A Recommendation is a link that the graph lacks.
type Recommendation struct {
	ID          string  `json:"id"`
	Name        string  `json:"name,omitempty"`
	Probability float64 `json:"probability"`
}

// Recommend returns the likeliest links that a node lacks. Ties go to the id that sorts first.
func (f *Fit) Recommend(ctx context.Context, id string, limit int) ([]Recommendation, error) {
	from, err := f.finest().source(id)
	if err != nil {
		return nil, err
	}
	if err := checkLimit(limit); err != nil {
		return nil, err
	}
	items, err := from.likeliest(ctx, limit)
	if err != nil {
		return nil, err
	}
	return results(f, items, func(id, name string, score float64) Recommendation { return Recommendation{id, name, score} })
}

// barred returns the nodes that are no candidates: the source, those that it links to, and those of its own kind.
func (from *source) barred() (*roaring.Bitmap, error) {
	barred := roaring.BitmapOf(from.node)
	switch first := uint64(from.fit.FirstRight); {
	case first == 0:
	case uint64(from.node) < first:
		barred.AddRange(0, first)
	default:
		barred.AddRange(first, uint64(from.graph.Nodes))
	}
	err := from.graph.Out().Parts(from.node, addTo(barred))
	if err == nil && from.graph.Directed && !from.fit.Directed {
		err = from.graph.In().Parts(from.node, addTo(barred))
	}
	return barred, err
}

func (from *source) likeliest(ctx context.Context, limit int) ([]ranking.Item, error) {
	barred, err := from.barred()
	if err != nil {
		return nil, err
	}
	if from.fit.Blend == nil {
		return from.search(ctx, limit, barred, new(paths.Walk), roaring.New())
	}
	walk, err := from.counter.From(ctx, from.node)
	if err == nil {
		err = from.counter.Extend(ctx, walk)
	}
	if err != nil {
		return nil, err
	}
	// Until its row is read, a candidate is taken to have the degree of the source.
	byPaths := func(node uint32, counts paths.Counts, _ int) float64 {
		if barred.Contains(node) {
			return 0
		}
		if from.counter.Exact {
			return 1
		}
		return from.fit.Blend.Odds(counts.Evidence(from.fit, 0, &from.own, &from.own))
	}
	near := walk.Best(limit+spareRows, byPaths)
	if from.counter.Exact {
		return from.search(ctx, limit, barred, walk, near)
	}
	shortlist := walk.Best(limit+spareCandidates, byPaths)
	items, err := from.search(ctx, limit+spareCandidates, barred, walk, near)
	if err != nil {
		return nil, err
	}
	for _, item := range items {
		shortlist.Add(item.Node)
	}
	return from.rank(ctx, shortlist.ToArray(), limit)
}

// search ranks the near nodes with the counts of a walk, and then all others that are not barred.
func (from *source) search(ctx context.Context, limit int, barred *roaring.Bitmap, walk *paths.Walk, near *roaring.Bitmap) ([]ranking.Item, error) {
	s := &linkSearch{queued: map[[2]uint32]bool{}}
	s.search = from.newSearch(ctx, limit, func(node uint32, row *membership.Row) (float64, error) { return from.probability(row, walk.To(node)) })
	s.bound = func(lineage membership.Lineage, in float32) float64 {
		return from.blend(from.predictor.ToMember(lineage, in), &from.own, paths.Counts{})
	}
	s.seen = barred
	err := s.consider(near, 1)
	if from.fit.Blend != nil && !from.counter.Exact {
		s.allowance = modelAllowance
	}
	switch {
	case err != nil:
	case from.fit.Blocks:
		err = s.throughBlocks()
	default:
		err = s.throughTree(&from.own)
	}
	return s.top.Items(), err
}

// rank returns the likeliest of some nodes.
func (from *source) rank(ctx context.Context, nodes []uint32, limit int) ([]ranking.Item, error) {
	probabilities, err := from.probabilities(ctx, nodes)
	top := ranking.NewTop(limit)
	for i, p := range probabilities {
		top.Add(nodes[i], p)
	}
	return top.Items(), err
}
