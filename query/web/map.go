package web

// This file has the maps of communities that the explorer draws.

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kithdb/kithdb"
)

// The bounds on what a map reads, whatever the size of the graph.
const (
	drawnCommunities = 40
	drawnAround      = 14
	mapMembers       = 6000 // shared out among the communities of a map; each costs a look-up
	mapNeighbors     = 8    // of each of those members, where the links must be estimated
)

// A Map is some communities and how they touch.
type Map struct {
	Communities []kithdb.Community `json:"communities"`
	Ties        []Tie              `json:"ties"`
	Sampled     bool               `json:"sampled"` // the shared members are estimates from some of the members
	// Counted says that the links are exact. In a fit of store format 1 they are from the sample too.
	Counted bool `json:"counted"`
}

// A Tie is what two communities have in common.
type Tie struct {
	A      int     `json:"a"`
	B      int     `json:"b"`
	Shared float64 `json:"shared"` // members of both
	Links  float64 `json:"links"`  // between nodes whose strongest communities they are
}

func newMap(q *request) Map {
	return Map{Communities: []kithdb.Community{}, Ties: []Tie{}, Counted: q.fit.Info().CountsBetween()}
}

// ties are those of one community, by the other's number.
type ties map[int]Tie

func (t ties) add(k, other int, shared, links float64) {
	t[other] = Tie{min(k, other), max(k, other), t[other].Shared + shared, t[other].Links + links}
}

// survey adds a community to the map, and returns its ties to all others. It finds the shared members from a sample.
func (m *Map) survey(q *request, k, sampleSize int) (ties, error) {
	if err := q.ctx.Err(); err != nil {
		return nil, err
	}
	c, err := q.fit.Community(k)
	if err != nil || c.Size == 0 {
		return nil, err
	}
	m.Communities = append(m.Communities, c)
	sample, err := q.fit.Sample(k, sampleSize)
	if err != nil {
		return nil, err
	}
	ties := ties{}
	m.Sampled = m.Sampled || len(sample) < c.Size
	for _, node := range sample {
		if err := m.surveyMember(q, k, node, float64(c.Size)/float64(len(sample)), ties); err != nil {
			return nil, err
		}
	}
	delete(ties, k)
	if !m.Counted {
		return ties, nil
	}
	for count, err := range q.fit.Between(k) {
		if err != nil {
			return nil, err
		}
		ties.add(k, count.To, 0, float64(count.Links))
	}
	return ties, nil
}

// surveyMember adds the ties of one member, which stands for scale of them.
func (m *Map) surveyMember(q *request, k int, node kithdb.Node, scale float64, ties ties) error {
	for _, share := range node.Memberships {
		if share.Member {
			ties.add(k, share.Community, scale, 0)
		}
	}
	if m.Counted || node.Memberships[0].Community != k {
		return nil
	}
	position, err := q.graph.Position(node.ID)
	if err != nil {
		return err
	}
	links, err := q.linksOf(position)
	links = spread(links, mapNeighbors)
	m.Sampled = m.Sampled || len(links) < node.Degree
	for i := 0; err == nil && i < len(links); i++ {
		var other kithdb.Node
		other, err = q.nodeAt(links[i])
		if len(other.Memberships) > 0 {
			ties.add(k, other.Memberships[0].Community, 0, scale*float64(node.Degree)/float64(len(links)))
		}
	}
	return err
}

// mapOf returns the map of some communities. A tie is taken from its smaller community, more of which is sampled.
func mapOf(q *request, numbers []int) (Map, error) {
	m := newMap(q)
	surveyed := map[int]ties{}
	for _, k := range numbers {
		var err error
		surveyed[k], err = m.survey(q, k, mapMembers/len(numbers))
		if err != nil {
			return m, err
		}
	}
	rising := slices.SortedStableFunc(slices.Values(m.Communities), func(a, b kithdb.Community) int { return a.Size - b.Size })
	for i, smaller := range rising {
		for _, larger := range rising[i+1:] {
			if t, tied := surveyed[smaller.Community][larger.Community]; tied {
				m.Ties = append(m.Ties, t)
			}
		}
	}
	strongestFirst(m.Ties)
	return m, nil
}

func strongestFirst(ties []Tie) []Tie {
	slices.SortFunc(ties, func(a, b Tie) int {
		return cmp.Or(cmp.Compare(b.Links, a.Links), cmp.Compare(b.Shared, a.Shared), cmp.Compare(a.A, b.A), cmp.Compare(a.B, b.B))
	})
	return ties
}

func wholeMap(q *request) (Map, error) {
	var numbers []int
	for c, err := range q.fit.Largest(drawnCommunities) {
		if err != nil {
			return Map{}, err
		}
		numbers = append(numbers, c.Community)
	}
	return mapOf(q, numbers)
}

func localMap(q *request) (Map, error) {
	k, err := q.community()
	if err != nil {
		return Map{}, err
	}
	alone := newMap(q)
	ties, err := alone.survey(q, k, mapMembers/drawnAround)
	if err != nil {
		return Map{}, err
	}
	numbers := []int{k}
	for _, t := range strongestFirst(slices.Collect(maps.Values(ties)))[:min(len(ties), drawnAround)] {
		numbers = append(numbers, t.A+t.B-k) // the end that is not k
	}
	return mapOf(q, numbers)
}
