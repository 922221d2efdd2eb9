package arena_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/kithdb/kithdb/internal/arena"
	. "github.com/kithdb/kithdb/internal/testkit"
)

func TestArraysStartAsZeroAndKeepTheirBytesWhenTheRoomIsNeeded(t *testing.T) {
	const budget = 1 << 30
	s := Space(t, budget, 1)
	r := rand.New(rand.NewPCG(2, 2))
	var arrays [40][]byte
	for step := range 600 {
		i := r.IntN(len(arrays))
		if bytes.Count(arrays[i], []byte{byte(i + 1)}) != len(arrays[i]) {
			t.Fatalf("step %d: array %d was overwritten", step, i)
		}
		arena.Release(s.Arena, arrays[i])
		arrays[i] = Must(arena.Alloc[byte](s.Arena, r.IntN(3<<20>>r.IntN(4)), "an array"))
		if bytes.Count(arrays[i], []byte{0}) != len(arrays[i]) {
			t.Fatalf("step %d: a new array is not zero", step)
		}
		copy(arrays[i], bytes.Repeat([]byte{byte(i + 1)}, len(arrays[i])))
		if step == 500 {
			Check(t, s.MakeRoom(budget))
		}
	}
	for _, a := range arrays {
		arena.Release(s.Arena, a)
	}
	if s.Budget.Free() != budget {
		t.Errorf("%d bytes are still held", budget-s.Budget.Free())
	}
}
