package work_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"sync/atomic"
	"testing"

	. "github.com/kithdb/kithdb/internal/testkit"
	"github.com/kithdb/kithdb/internal/work"
)

func TestTapeGivesWayAndKeepsItsBytes(t *testing.T) {
	s, r := Space(t, 1<<20, 1), rand.New(rand.NewPCG(1, 1))
	tape := work.NewTape(s)
	var want, buf []byte
	for step := range 400 {
		piece := bytes.Repeat([]byte{byte(step), byte(r.Uint32())}, r.IntN(3000))
		if at := Must(tape.Append(piece)); at != int64(len(want)) {
			t.Fatalf("step %d: offset %d, want %d", step, at, len(want))
		}
		if want = append(want, piece...); step == 300 {
			held := tape.Held()
			work.Release(s, Must(work.Alloc[byte](s, 1<<20, "everything")))
			if held == 0 || tape.Held() != 0 {
				t.Fatalf("the tape held %d bytes, and then %d", held, tape.Held())
			}
		}
		off := r.IntN(len(want) + 1)
		n := r.IntN(len(want) - off + 1)
		if !bytes.Equal(Must(tape.View(int64(off), n, &buf)), want[off:off+n]) {
			t.Fatalf("step %d: %d bytes at %d differ", step, n, off)
		}
	}
}

func TestRefusalNamesABudgetThatWouldDo(t *testing.T) {
	s := Space(t, 1<<20, 1)
	Must(work.Alloc[byte](s, 600<<10, "a half"))
	_, err := work.Alloc[byte](s, 600<<10, "the other half")
	refusal, ok := errors.AsType[*work.BudgetError](err)
	if !ok || refusal.Need-work.Reserve < 1200<<10 {
		t.Fatalf("got %v", err)
	}
	if s.Close(); s.Budget.Free() != 1<<20 {
		t.Errorf("%d bytes are free after Close", s.Budget.Free())
	}
}

func TestForVisitsEachItemOnceAndEachThreadAlone(t *testing.T) {
	for round := range 2000 {
		threads, visits := 1+round%6, make([]atomic.Int32, round%50)
		busy := make([]atomic.Bool, threads)
		Check(t, work.For(threads, len(visits), func(thread, item int) error {
			if busy[thread].Swap(true) {
				return errors.New("two goroutines share a thread number")
			}
			visits[item].Add(1)
			busy[thread].Store(false)
			return nil
		}))
		for item := range visits {
			if n := visits[item].Load(); n != 1 {
				t.Fatalf("round %d: item %d had %d visits", round, item, n)
			}
		}
	}
	failure := errors.New("item 7")
	if err := work.For(3, 100, func(_, item int) error { return map[int]error{7: failure}[item] }); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
}

func TestArraysStartAsZeroAndKeepTheirBytesWhenTheRoomIsNeeded(t *testing.T) {
	const budget = 1 << 30
	s, r := Space(t, budget, 1), rand.New(rand.NewPCG(2, 2))
	var arrays [40][]byte
	for step := range 600 {
		i := r.IntN(len(arrays))
		if bytes.Count(arrays[i], []byte{byte(i + 1)}) != len(arrays[i]) {
			t.Fatalf("step %d: array %d was overwritten", step, i)
		}
		work.Release(s, arrays[i])
		arrays[i] = Must(work.Alloc[byte](s, r.IntN(3<<20>>r.IntN(4)), "an array"))
		if bytes.Count(arrays[i], []byte{0}) != len(arrays[i]) {
			t.Fatalf("step %d: a new array is not zero", step)
		}
		if copy(arrays[i], bytes.Repeat([]byte{byte(i + 1)}, len(arrays[i]))); step == 500 {
			Check(t, s.MakeRoom(budget))
		}
	}
	for _, a := range arrays {
		work.Release(s, a)
	}
	if s.Budget.Free() != budget {
		t.Errorf("%d bytes are still held", budget-s.Budget.Free())
	}
}
