package engine

import (
	"math/rand/v2"
	"sync"
	"testing"

	. "github.com/kithdb/kithdb/internal/testkit"
)

func TestSetsJoinedAtOnceEqualARelaxation(t *testing.T) {
	const nodes, threads = 5000, 4
	r := rand.New(rand.NewPCG(1, 1))
	joins := make([][2]uint32, nodes*6/10)
	for i := range joins {
		joins[i] = [2]uint32{r.Uint32N(nodes), r.Uint32N(nodes)}
	}
	sets := Must(NewSets(New(Space(t, 1<<30, threads), 1, nil), nodes))
	var workers sync.WaitGroup
	for thread := range threads {
		workers.Go(func() {
			for i := thread; i < len(joins); i += threads {
				sets.Join(joins[i][0], joins[i][1])
			}
		})
	}
	workers.Wait()
	least := make([]uint32, nodes)
	for node := range least {
		least[node] = uint32(node)
	}
	for changed := true; changed; {
		changed = false
		for _, j := range joins {
			low := min(least[j[0]], least[j[1]])
			changed = changed || least[j[0]] != least[j[1]]
			least[j[0]], least[j[1]] = low, low
		}
	}
	roots := Must(sets.Roots(func(uint32) uint32 { return 0 }))
	for node, root := range roots.All() {
		if root != least[node] {
			t.Fatalf("node %d has the root %d, want %d", node, root, least[node])
		}
	}
}
