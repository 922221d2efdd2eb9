package web

// This file samples what the explorer draws: a node's neighbourhood, and maps of communities.

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kithdb/kithdb"
)

// The bounds on what a picture reads, whatever the size of the graph.
const (
	drawnNeighbors   = 60
	drawnCommunities = 48
	drawnAround      = 14
	scanned          = 20_000 // entries of one list
	scannedMembers   = 2000   // of one community, each of which costs a look-up
	mapMembers       = 1500   // shared out among the communities of a map
	mapNeighbors     = 24     // of each of those members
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
	centre, err := q.graph.Position(q.text("id"))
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

// A Map is some communities and how they touch.
type Map struct {
	Communities []kithdb.Community `json:"communities"`
	Ties        []Tie              `json:"ties"`
	Sampled     bool               `json:"sampled"` // the ties are estimates from some of the members and their links
}

// A Tie is what two communities have in common.
type Tie struct {
	A      int     `json:"a"`
	B      int     `json:"b"`
	Shared float64 `json:"shared"` // members of both
	Links  float64 `json:"links"`  // between nodes whose strongest communities they are
}

// survey adds a community to the map, and returns its ties to all others, from a sample of its members.
func (m *Map) survey(q *request, k, sampleSize int) (map[int]Tie, error) {
	c, err := q.fit.Community(k)
	if err != nil || c.Size == 0 {
		return nil, err
	}
	m.Communities = append(m.Communities, c)
	var ids []string
	for member, err := range q.fit.Members(k) {
		ids = append(ids, member.ID)
		if err != nil {
			return nil, err
		}
		if len(ids) == scannedMembers {
			break
		}
	}
	ids = spread(ids, sampleSize)
	ties := map[int]Tie{}
	m.Sampled = m.Sampled || len(ids) < c.Size
	for _, id := range ids {
		if err := m.surveyMember(q, k, id, float64(c.Size)/float64(len(ids)), ties); err != nil {
			return nil, err
		}
	}
	delete(ties, k)
	return ties, nil
}

func (m *Map) surveyMember(q *request, k int, id string, scale float64, ties map[int]Tie) error {
	add := func(other int, shared, links float64) {
		ties[other] = Tie{min(k, other), max(k, other), ties[other].Shared + shared, ties[other].Links + links}
	}
	node, err := q.fit.Node(id)
	if err != nil {
		return err
	}
	for _, share := range node.Memberships {
		if share.Member {
			add(share.Community, scale, 0)
		}
	}
	position, err := q.graph.Position(id)
	if err != nil || node.Memberships[0].Community != k {
		return err
	}
	links, err := q.linksOf(position)
	links = spread(links, mapNeighbors)
	m.Sampled = m.Sampled || len(links) < node.Degree
	for i := 0; err == nil && i < len(links); i++ {
		var other kithdb.Node
		other, err = q.nodeAt(links[i])
		if len(other.Memberships) > 0 {
			add(other.Memberships[0].Community, 0, scale*float64(node.Degree)/float64(len(links)))
		}
	}
	return err
}

// mapOf returns the map of some communities. Each tie is the mean of the estimates from its two ends.
func mapOf(q *request, numbers []int) (Map, error) {
	m := Map{Communities: []kithdb.Community{}}
	all := map[[2]int]Tie{}
	for _, k := range numbers {
		ties, err := m.survey(q, k, mapMembers/len(numbers))
		if err != nil {
			return m, err
		}
		for other, t := range ties {
			if was := all[[2]int{t.A, t.B}]; slices.Contains(numbers, other) {
				all[[2]int{t.A, t.B}] = Tie{t.A, t.B, was.Shared + t.Shared/2, was.Links + t.Links/2}
			}
		}
	}
	m.Ties = strongestFirst(slices.AppendSeq([]Tie{}, maps.Values(all)))
	return m, nil
}

// sharedWeight counts a shared member as so many links, since a member has several in each of its communities.
const sharedWeight = 4

func strongestFirst(ties []Tie) []Tie {
	slices.SortFunc(ties, func(a, b Tie) int {
		return cmp.Or(cmp.Compare(b.Links+sharedWeight*b.Shared, a.Links+sharedWeight*a.Shared), cmp.Compare(a.A, b.A), cmp.Compare(a.B, b.B))
	})
	return ties
}

func wholeMap(q *request) (Map, error) {
	numbers := make([]int, min(drawnCommunities, q.fit.Info().Numbers))
	for k := range numbers {
		numbers[k] = k
	}
	return mapOf(q, numbers)
}

func localMap(q *request) (Map, error) {
	k, err := q.community()
	if err != nil {
		return Map{}, err
	}
	ties, err := new(Map).survey(q, k, mapMembers/drawnAround)
	if err != nil {
		return Map{}, err
	}
	numbers := []int{k}
	for _, t := range strongestFirst(slices.Collect(maps.Values(ties)))[:min(len(ties), drawnAround)] {
		numbers = append(numbers, t.A+t.B-k) // the end that is not k
	}
	return mapOf(q, numbers)
}
