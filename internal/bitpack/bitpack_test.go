package bitpack

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestWordsOfEveryWidthComeBack(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for width := range 33 {
		words := make([]uint32, r.IntN(200))
		for i := range words {
			words[i] = uint32(r.Uint64N(1 << width))
		}
		packed := append(Append([]byte("before"), words), "after"...)
		got := make([]uint32, len(words))
		rest := Unpack(got, packed[len("before"):])
		if !slices.Equal(got, words) || string(rest) != "after" {
			t.Errorf("width %d: the words differ, or %q follows them", width, rest)
		}
		if most := len(words)*width/8 + len(words)/16 + 32; len(packed) > most {
			t.Errorf("width %d: %d words take %d bytes", width, len(words), len(packed))
		}
	}
}
