package gonumgraph

// This file stores a gonum graph.

import (
	"context"
	"strconv"

	"gonum.org/v1/gonum/graph"

	"github.com/kithdb/kithdb"
)

// Ingest builds the store's graph from a gonum graph, with its directions and weights if it has them.
// Name gives each node its id; if it is nil, the id is the node's gonum ID.
func Ingest(ctx context.Context, db *kithdb.DB, g graph.Graph, name func(graph.Node) string, o kithdb.IngestOptions) (kithdb.IngestReport, error) {
	if name == nil {
		name = func(n graph.Node) string { return strconv.FormatInt(n.ID(), 10) }
	}
	_, o.Directed = g.(graph.Directed)
	weights, hasWeights := g.(graph.Weighted)
	return db.IngestEdges(ctx, func(yield func(kithdb.Edge, error) bool) {
		for nodes := g.Nodes(); nodes.Next(); {
			u := nodes.Node()
			if !yield(kithdb.Edge{From: name(u)}, nil) {
				return
			}
			for ends := g.From(u.ID()); ends.Next(); {
				v := ends.Node()
				edge := kithdb.Edge{From: name(u), To: name(v)}
				if hasWeights {
					edge.Weight = weights.WeightedEdge(u.ID(), v.ID()).Weight()
				}
				isLink := !hasWeights || edge.Weight != 0
				isFirstWay := o.Directed || u.ID() <= v.ID() // gonum lists an undirected edge at both ends
				if isLink && isFirstWay && !yield(edge, nil) {
					return
				}
			}
		}
	}, o)
}
