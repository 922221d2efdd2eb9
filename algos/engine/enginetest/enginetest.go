// Package enginetest makes graphs for the tests of what runs on the engine.
package enginetest

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/kithdb/kithdb/algos/engine"
	"github.com/kithdb/kithdb/internal/testkit"
)

// Load returns an engine of two threads, and on it the graph with these neighbours.
func Load(t testing.TB, lists [][]uint32) (*engine.Engine, *engine.Graph) {
	e := engine.New(testkit.Space(t, 1<<30, 2), 1, nil)
	return e, testkit.Must(e.Load(uint32(len(lists)), len(lists), func() engine.Reader {
		return func(node uint32, w *engine.GraphWriter) error { return w.Append(&engine.List{To: lists[node]}) }
	}))
}

// SparseBlocks returns the sorted neighbours of each node of a planted partition in which node i is in group i mod k.
// A link stays in its group by design with the given chance. With hubs, the expected degrees follow a power law.
func SparseBlocks(seed uint64, nodes, k int, degree, inside float64, hubs bool) [][]uint32 {
	r := rand.New(rand.NewPCG(seed, 1))
	place := func() int {
		u := r.Float64()
		if hubs {
			u *= u
		}
		return int(u * float64(nodes/k))
	}
	lists := make([][]uint32, nodes)
	for range int(float64(nodes) * degree / 2) {
		own, other := r.IntN(k), r.IntN(k)
		if r.Float64() < inside {
			other = own
		}
		if a, b := place()*k+own, place()*k+other; a != b {
			lists[a] = append(lists[a], uint32(b))
			lists[b] = append(lists[b], uint32(a))
		}
	}
	for node := range lists {
		slices.Sort(lists[node])
		lists[node] = slices.Compact(lists[node])
	}
	return lists
}
