package web

// This file samples what the explorer draws of nodes and their links: a neighbourhood, and the core of a community.

import (
	"cmp"
	"slices"

	"github.com/kithdb/kithdb"
)

// The bounds on what a picture reads, whatever the size of the graph.
const (
	drawnNodes = 60
	coreSample = 2000   // members, among which the core is chosen
	scanned    = 20_000 // entries of one list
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

// A Neighborhood is some nodes with the links among them. The node that it is about, if any, comes first.
type Neighborhood struct {
	Nodes []kithdb.Node `json:"nodes"`
	Links [][2]int      `json:"links"` // as indexes into Nodes
}

// induce returns the nodes at some positions, with the links among them. It looks for each link at both ends, since
// it reads only the start of a hub's list.
func (q *request) induce(positions []int64) (Neighborhood, error) {
	n := Neighborhood{Nodes: []kithdb.Node{}, Links: [][2]int{}}
	linked := map[[2]int]bool{}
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
		for j, other := range positions {
			pair := [2]int{min(i, j), max(i, j)}
			if _, found := slices.BinarySearch(links, other); found && !linked[pair] {
				linked[pair] = true
				n.Links = append(n.Links, pair)
			}
		}
	}
	return n, nil
}

func neighborhood(q *request) (Neighborhood, error) {
	id, err := q.id("id")
	if err != nil {
		return Neighborhood{}, err
	}
	centre, err := q.graph.Position(id)
	if err != nil {
		return Neighborhood{}, err
	}
	around, err := q.linksOf(centre)
	if err != nil {
		return Neighborhood{}, err
	}
	return q.induce(append([]int64{centre}, spread(around, drawnNodes)...))
}

// core returns a community's leaders, and after them the members of a sample with the most links times weight.
func core(q *request) (Neighborhood, error) {
	c, err := community(q)
	if err != nil {
		return Neighborhood{}, err
	}
	k := c.Community
	sample, err := q.fit.Sample(k, coreSample)
	if err != nil {
		return Neighborhood{}, err
	}
	standing := func(n kithdb.Node) float64 {
		at := slices.IndexFunc(n.Memberships, func(m kithdb.Membership) bool { return m.Community == k })
		return float64(n.Degree) * n.Memberships[at].Weight
	}
	slices.SortStableFunc(sample, func(a, b kithdb.Node) int { return cmp.Compare(standing(b), standing(a)) })
	ids := c.Leaders
	for _, node := range sample {
		if len(ids) < drawnNodes && !slices.Contains(ids, node.ID) {
			ids = append(ids, node.ID)
		}
	}
	positions := make([]int64, len(ids))
	for i, id := range ids {
		positions[i], err = q.graph.Position(id)
		if err != nil {
			return Neighborhood{}, err
		}
	}
	return q.induce(positions)
}
