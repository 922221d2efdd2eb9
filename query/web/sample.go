package web

// This file samples what the explorer draws of a node's neighbourhood.

import (
	"slices"

	"github.com/kithdb/kithdb"
)

// The bounds on what a picture reads, whatever the size of the graph.
const (
	drawnNeighbors = 60
	scanned        = 20_000 // entries of one list
)

// spread returns up to n items, evenly spaced.
func spread[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	sample := make([]T, n)
	for i := range sample {
		sample[i] = items[i*len(items)/n]
	}
	return sample
}

// linksOf returns the positions of a node's first neighbours.
func (q *request) linksOf(position int64) (links []int64, err error) {
	if err := q.ctx.Err(); err != nil {
		return nil, err
	}
	err = q.graph.Links(position, kithdb.Both, func(neighbor int64, _ float64) bool {
		links = append(links, neighbor)
		return len(links) < scanned
	})
	return links, err
}

func (q *request) nodeAt(position int64) (kithdb.Node, error) {
	id, err := q.graph.IDAt(position)
	if err != nil {
		return kithdb.Node{}, err
	}
	return q.fit.Node(id)
}

// A Neighborhood is a node, which comes first, and a sample of its neighbours.
type Neighborhood struct {
	Nodes []kithdb.Node `json:"nodes"`
	Links [][2]int      `json:"links"` // as indexes into Nodes
}

func neighborhood(q *request) (Neighborhood, error) {
	n := Neighborhood{Links: [][2]int{}}
	id, err := q.id("id")
	if err != nil {
		return n, err
	}
	centre, err := q.graph.Position(id)
	if err != nil {
		return n, err
	}
	around, err := q.linksOf(centre)
	if err != nil {
		return n, err
	}
	positions := append([]int64{centre}, spread(around, drawnNeighbors)...)
	for i, position := range positions {
		node, err := q.nodeAt(position)
		if err != nil {
			return n, err
		}
		links, err := q.linksOf(position)
		if err != nil {
			return n, err
		}
		n.Nodes = append(n.Nodes, node)
		for j, other := range positions[:i] {
			if _, linked := slices.BinarySearch(links, other); linked || j == 0 {
				n.Links = append(n.Links, [2]int{j, i})
			}
		}
	}
	return n, nil
}
