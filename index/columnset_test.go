package index

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"

	. "github.com/kithdb/kithdb/internal/testkit"
)

// randomSet has stretches of every density, and so containers of every kind.
func randomSet(r *rand.Rand) *roaring.Bitmap {
	var numbers []uint32
	for range r.IntN(8) {
		first := []uint32{r.Uint32(), r.Uint32N(1 << 18), math.MaxUint32 - 100}[r.IntN(3)]
		width := uint32(1) << r.IntN(22)
		for range r.IntN(1 << r.IntN(15)) {
			numbers = append(numbers, first+r.Uint32N(width))
		}
	}
	slices.Sort(numbers)
	return roaring.BitmapOf(numbers...)
}

func TestAColumnSetIsTheLibrarysBitmap(t *testing.T) {
	var c pageCodec
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 1))
		bitmap := randomSet(r)
		bitmap.RunOptimize()
		set := bitmap.ToArray()
		want := Must(bitmap.ToBytes())
		if got := c.appendSet([]byte("page"), set); !bytes.Equal(got[len("page"):], want) {
			t.Fatalf("seed %d: %d numbers are written unlike the library's", seed, len(set))
		}
		room := make([]uint32, len(set))
		if got := Must(decodeSet(room, want)); !slices.Equal(got, set) {
			t.Fatalf("seed %d: %d numbers are misread", seed, len(set))
		}
		if _, err := decodeSet(room, want[:r.IntN(len(want))]); err == nil {
			t.Fatalf("seed %d: a bitmap that is cut short is read", seed)
		}
		for range 20 { // damage may go unseen, since the checksum comes first, but must not panic
			want[r.IntN(min(len(want), 1<<r.IntN(12)))] = byte(r.Uint32())
			_, _ = decodeSet(room, want)
		}
	}
}

// BenchmarkColumnSet writes and reads the columns of a page in graphs of several sizes, beside the library.
func BenchmarkColumnSet(b *testing.B) {
	for _, nodes := range []uint32{300_000, 40_000_000} {
		r := rand.New(rand.NewPCG(1, 1))
		bitmap := roaring.New()
		for range pageArcs {
			bitmap.Add(r.Uint32N(nodes))
		}
		set := bitmap.ToArray()
		var c pageCodec
		data := c.appendSet(nil, set)
		for _, way := range []struct {
			name string
			run  func()
		}{
			{"write", func() { data = c.appendSet(data[:0], set) }},
			{"read", func() { Must(decodeSet(set, data)) }},
			{"library-write", func() {
				bitmap.Clear()
				bitmap.AddMany(set)
				bitmap.RunOptimize()
				Must(bitmap.WriteTo(bytes.NewBuffer(data[:0])))
			}},
			{"library-read", func() {
				Must(bitmap.FromBuffer(data))
				bitmap.ToExistingArray(&set)
			}},
		} {
			b.Run(fmt.Sprint(way.name, "/", nodes), func(b *testing.B) {
				for b.Loop() {
					way.run()
				}
			})
		}
	}
}
