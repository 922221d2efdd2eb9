package index

import (
	"strconv"
	"testing"

	. "github.com/kithdb/kithdb/internal/testkit"
)

func TestAHubsListIsReadOnlyAsFarAsNeeded(t *testing.T) {
	const leaves = 5 * pageArcs
	rows := []testRow{{"1", "2", 1}}
	for leaf := 2; leaf <= leaves; leaf++ {
		rows = append(rows, testRow{"0", strconv.Itoa(leaf), float64(leaf)})
	}
	g, _ := build(t, 1<<30, false, true, rows)
	for to, want := range map[uint32]float32{1: 0, 2: 2, pageArcs + 2: pageArcs + 2, leaves: leaves, leaves + 1: 0} {
		if got := Must(WeightOf(g.Links(), 0, to)); got != want {
			t.Errorf("the link to %d weighs %v, want %v", to, got, want)
		}
	}
	to, weights, err := new(PrefixReader).Read(g.Links(), 0, pageArcs+1)
	Check(t, err)
	if n := len(to); n <= pageArcs || n > 2*pageArcs || to[n-1] != uint32(n+1) || weights[n-1] != float32(n+1) {
		t.Errorf("the prefix has %d entries, and ends with %d", n, to[n-1])
	}
}
