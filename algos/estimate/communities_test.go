package estimate

import (
	"testing"

	. "github.com/kithdb/kithdb/internal/testkit"
)

// pairs is a graph in which the first two of every ten nodes are linked, and the others have no links.
// Like the undirected view of a directed graph, it passes no part for an empty list.
type pairs struct{}

func (pairs) List(node uint32) ([]uint32, []float32, error) {
	if node%10 < 2 {
		return []uint32{node ^ 1}, nil, nil
	}
	return nil, nil, nil
}

func (p pairs) Parts(node uint32, each func([]uint32, []float32) bool) error {
	to, _, err := p.List(node)
	if len(to) > 0 {
		each(to, nil)
	}
	return err
}

func TestNodesWithoutLinksAddNoCommunities(t *testing.T) {
	const nodes, communities = 1000, 100
	if got, want := Must(guess(pairs{}, nodes)), int64(1+margin*communities); got != want {
		t.Errorf("the guess is %d, want %d", got, want)
	}
}
