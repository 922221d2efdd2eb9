package index

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
	"unicode/utf8"
)

func TestPackedEndsComeBackWithTheirOffset(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 1))
		ends := make([]uint32, 2*r.IntN(50))
		want := make([]uint32, len(ends))
		offset := r.Uint32()
		for i := range ends {
			ends[i] = uint32(int32(r.Uint32()) >> r.IntN(33))
			want[i] = ends[i] + offset
		}
		packed := appendEnds([]byte("header"), ends)
		unpackEnds(ends, slices.Clip(packed[len("header"):]), offset)
		if !slices.Equal(ends, want) {
			t.Fatalf("seed %d: got %v, want %v", seed, ends, want)
		}
	}
}

func TestAnIDIsCheckedAndKeyedByEveryByte(t *testing.T) {
	for length := 1; length < 20; length++ {
		for at := range length {
			for c := range 256 {
				id := []byte("abcdefghijklmnopqrstuvwxyz")[:length]
				id[at] = byte(c)
				if (checkID(id) == nil) != (c != 0 && utf8.Valid(id)) {
					t.Fatalf("%q is misjudged", id)
				}
				padded := append(bytes.Clone(id), make([]byte, keyBytes)...)
				if prefixOf(id) != prefixOf(padded) {
					t.Fatalf("%q has the prefix %x", id, prefixOf(id))
				}
			}
		}
	}
}
