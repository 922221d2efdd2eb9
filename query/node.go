package query

// This file has what a fit says about one node.

import (
	"errors"
	"fmt"

	"github.com/kithdb/kithdb/index"
	"github.com/kithdb/kithdb/index/membership"
)

// A Membership is a node's share in one community.
type Membership struct {
	Community int     `json:"community"`
	Weight    float64 `json:"weight"`
	Member    bool    `json:"member"`              // the share is enough for the node to count among the community's members
	Remainder bool    `json:"remainder,omitempty"` // the community is no group, but what a ceiling on K left over
}

// A Node is what a fit says about one node.
type Node struct {
	ID          string       `json:"id"`
	Name        string       `json:"name,omitempty"`
	Degree      int          `json:"degree"`
	Memberships []Membership `json:"memberships"` // strongest first; the weights sum to 1; empty for a node without links
	Path        []int        `json:"path"`        // its strongest community on each level, from level 0 up; empty likewise
	Bridgeness  float64      `json:"bridgeness"`
	Popularity  *float64     `json:"popularity,omitempty"` // under AMP, the factor on the rate of its links; about 1 at the mean degree
	// Provisional says that the node's links came after the fit, so that the answer is a guess from its neighbours.
	Provisional bool `json:"provisional,omitempty"`

	Properties map[string]string `json:"properties,omitempty"` // a value with | is a list
}

// row reads the row of the node with an id or a name, with its path unless that is nil, and returns its number.
func (f *Fit) row(id string, row *membership.Row, path *membership.Lineage) (uint32, error) {
	node, err := f.Graph().resolve(id)
	if f.older && errors.Is(err, index.ErrNodeNotFound) && !errors.Is(err, ErrAmbiguous) {
		err = fmt.Errorf("%w in the older graph that fit %s was made on", err, f.fit.Entry.Name)
	}
	if err != nil {
		return 0, err
	}
	return node, f.fit.RowAndPath(node, row, path)
}

// Node returns the memberships of a node. An id that was never loaded gives ErrNodeNotFound.
func (f *Fit) Node(id string) (Node, error) {
	var row membership.Row
	var path membership.Lineage
	node, err := f.row(id, &row, &path)
	if err != nil {
		return Node{}, err
	}
	d := Description{ID: id}
	if f.names != nil {
		d, err = f.Graph().describe(node)
	}
	return NodeOf(f.fit, d, &row, &path), err
}

// NodeOf describes a row of a fit, with its path.
func NodeOf(f *membership.Fit, d Description, row *membership.Row, path *membership.Lineage) Node {
	n := Node{ID: d.ID, Name: d.Name, Properties: d.Properties, Degree: int(row.Degree), Bridgeness: row.Bridgeness(f.K)}
	n.Memberships = make([]Membership, row.Len)
	for slot, e := range row.Entries() {
		n.Memberships[slot] = Membership{int(e.Community), Shortest(e.Weight), row.InCover(slot), f.IsRemainder(e.Community)}
	}
	n.Path = make([]int, f.Levels*min(1, row.Len))
	for level := range n.Path {
		n.Path[level] = int(path[level])
	}
	if f.HasPopularity() {
		n.Popularity = new(Shortest(row.In))
	}
	return n
}
