package parallel_test

import (
	"errors"
	"sync/atomic"
	"testing"

	"github.com/kithdb/kithdb/internal/parallel"
	. "github.com/kithdb/kithdb/internal/testkit"
)

func TestForVisitsEachItemOnceAndEachThreadAlone(t *testing.T) {
	for round := range 2000 {
		threads := 1 + round%6
		visits := make([]atomic.Int32, round%50)
		busy := make([]atomic.Bool, threads)
		Check(t, parallel.For(threads, len(visits), func(thread, item int) error {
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
	if err := parallel.For(3, 100, func(_, item int) error { return map[int]error{7: failure}[item] }); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
}
