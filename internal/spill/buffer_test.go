package spill_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/spill"
	. "github.com/kithdb/kithdb/internal/testkit"
)

func TestABufferGivesWayAndKeepsItsBytes(t *testing.T) {
	s := Space(t, 1<<20, 1)
	r := rand.New(rand.NewPCG(1, 1))
	buffer := spill.NewBuffer(s)
	var want, buf []byte
	for step := range 400 {
		piece := bytes.Repeat([]byte{byte(step), byte(r.Uint32())}, r.IntN(3000))
		if at := Must(buffer.Append(piece)); at != int64(len(want)) {
			t.Fatalf("step %d: offset %d, want %d", step, at, len(want))
		}
		want = append(want, piece...)
		if step == 300 {
			held := buffer.Held()
			arena.Release(s.Arena, Must(arena.Alloc[byte](s.Arena, 1<<20, "everything")))
			if held == 0 || buffer.Held() != 0 {
				t.Fatalf("the buffer held %d bytes, and then %d", held, buffer.Held())
			}
		}
		off := r.IntN(len(want) + 1)
		n := r.IntN(len(want) - off + 1)
		if !bytes.Equal(Must(buffer.View(int64(off), n, &buf)), want[off:off+n]) {
			t.Fatalf("step %d: %d bytes at %d differ", step, n, off)
		}
	}
}
