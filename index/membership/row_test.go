package membership

import (
	"math/rand/v2"
	"testing"
)

func TestARowEndsWhereItsEncodingDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	number := func() uint32 { return r.Uint32() >> r.IntN(33) }
	var data []byte
	for range 1000 {
		row := Row{Len: r.IntN(Slots + 1), Degree: number(), Links: float32(r.IntN(2)), Out: float32(r.IntN(2)), In: float32(r.IntN(2))}
		for slot := range row.Entries() {
			row.Slots[slot] = Entry{number(), r.Float32()}
		}
		at := len(data)
		data = row.encode(data)
		if last, amid := rowEnd(data, at), rowEnd(append(data, 0xff, 0xff, 0xff, 0xff), at); last != len(data) || amid != len(data) {
			t.Fatalf("%+v ends at %d, and not at %d or %d", row, len(data), last, amid)
		}
	}
}
