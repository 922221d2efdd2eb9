package index

import "testing"

func TestASearchEndsInTheSamePlaceFromAnyGuess(t *testing.T) {
	for _, n := range []int{1, 2, 9, 50, 256} {
		for want := range n + 1 {
			for guess := range n {
				if got := searchFrom(guess, n, func(i int) bool { return i >= want }); got != want {
					t.Fatalf("from %d of %d: got %d, want %d", guess, n, got, want)
				}
			}
		}
	}
}
