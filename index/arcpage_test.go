package index

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

func TestAPageOfArcsComesBackAndOneCutShortIsRefused(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for round := range 100 {
		nodes := []uint32{3, 1000, math.MaxUint32}[round%3]
		var keys []uint64
		for range 1 + r.IntN(arcsPerPage) {
			keys = append(keys, arcKey(r.Uint32N(nodes), r.Uint32N(nodes)))
		}
		slices.Sort(keys)
		var arcs arcList
		for _, key := range slices.Compact(keys) {
			arcs.add(key, []float32{0, 1, 2, r.Float32()}[r.IntN(1+round%4)])
		}
		value := arcs.encode(nil)
		page, err := decodeArcPage(value)
		if err != nil || !reflect.DeepEqual(page.arcList, arcs) || slices.ContainsFunc(arcs.keys, func(key uint64) bool { return !page.mayHave(key) }) {
			t.Fatalf("round %d: the page differs (%v)", round, err)
		}
		for length := range value {
			if _, err := decodeArcPage(value[:length]); err == nil {
				t.Fatalf("round %d: %d of %d bytes were taken for a page", round, length, len(value))
			}
		}
		for range 100 { // none may panic
			value[r.IntN(len(value))] = byte(r.Uint32())
			_, _ = decodeArcPage(value)
		}
	}
}
