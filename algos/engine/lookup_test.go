package engine

import (
	"slices"
	"testing"

	. "github.com/kithdb/kithdb/internal/testkit"
)

func TestALookupFindsListsBetweenHubsAndOnDisk(t *testing.T) {
	const nodes = 30_000
	lists := hubbed(nodes, 0.25)
	for _, budget := range []int64{1 << 30, 2 << 20} {
		e := New(Space(t, budget, 2), 1, nil)
		lookup := e.NewLookup(load(e, nodes, func(node uint32) List { return lists[node] }))
		for _, step := range []uint32{1, 977} {
			var wanted, got []uint32
			for node := uint32(0); node < nodes; node += step {
				if links := len(lists[node].To); links > 0 && links <= LongestList {
					wanted = append(wanted, node)
				}
			}
			Check(t, lookup.Lists(wanted, func(node uint32, to []uint32) {
				if slices.Equal(to, lists[node].To) {
					got = append(got, node)
				}
			}))
			if !slices.Equal(got, wanted) {
				t.Errorf("in %d bytes, %d of %d lists are right", budget, len(got), len(wanted))
			}
		}
		Check(t, lookup.End())
	}
}
