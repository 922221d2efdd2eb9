package index

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	. "github.com/kithdb/kithdb/internal/testkit"
)

// inPieces is one list, which it passes in pieces of a size.
type inPieces struct {
	piece
	size int
}

func (l inPieces) List(uint32) ([]uint32, []float32, error) { return l.to, l.weight, nil }

func (l inPieces) Parts(_ uint32, each func([]uint32, []float32) bool) error {
	for rest := l.piece; len(rest.to) > 0; {
		n := min(l.size, len(rest.to))
		if !each(rest.to[:n], rest.weight[:min(n, len(rest.weight))]) {
			break
		}
		rest = rest.from(n)
	}
	return nil
}

func TestBothWaysInPartsAndWholeIsTheSumOfTheDirections(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	lengths := []int{0, 1, 50, 2 * pageArcs}
	for i := range 2 * len(lengths) * len(lengths) {
		weighted := i%2 == 0
		sums := map[uint32]float32{}
		random := func(length int) inPieces {
			l := inPieces{size: 1 + r.IntN(1+length/3)}
			for to := uint32(0); len(l.to) < length; to += 1 + r.Uint32N(3) {
				weight := float32(1 + r.IntN(9))
				l.to = append(l.to, to)
				sums[to] += weight
				if weighted {
					l.weight = append(l.weight, weight)
				}
			}
			return l
		}
		u := &bothWays{out: random(lengths[i/2%len(lengths)]), in: random(lengths[i/2/len(lengths)])}
		want := piece{to: slices.Sorted(maps.Keys(sums))}
		for j := 0; weighted && j < len(want.to); j++ {
			want.weight = append(want.weight, sums[want.to[j]])
		}
		var streamed piece
		Check(t, u.Parts(0, func(to []uint32, weight []float32) bool {
			streamed.add(piece{to, weight})
			return true
		}))
		to, weight, err := u.List(0)
		Check(t, err)
		for _, got := range []piece{streamed, {to, weight}} {
			if !slices.Equal(got.to, want.to) || !slices.Equal(got.weight, want.weight) {
				t.Fatalf("case %d: %d links with %d weights, or their values, differ from the sum", i, len(got.to), len(got.weight))
			}
		}
		calls := 0
		Check(t, u.Parts(0, func([]uint32, []float32) bool {
			calls++
			return false
		}))
		if calls != min(1, len(want.to)) {
			t.Fatalf("case %d: %d parts were passed to a caller that stops at the first", i, calls)
		}
	}
}
