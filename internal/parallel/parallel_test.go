package parallel_test

import (
	"bytes"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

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

// A host that embeds kithdb must see no thread at work once it is idle.
func TestNoHelperOutlivesItsWorkForLong(t *testing.T) {
	var both sync.WaitGroup
	both.Add(2)
	during := 0
	parallel.Split(2, 2, func(part, _, _ int) {
		if part == 1 {
			during = helpers()
		}
		both.Done()
		both.Wait()
	})
	if during == 0 {
		t.Fatal("no helper was seen at work")
	}
	// A helper lingers for a millisecond. The rest is for a busy machine.
	for deadline := time.Now().Add(10 * time.Second); helpers() > 0; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d helpers are still awake", helpers())
		}
	}
}

// helpers counts the goroutines that the package has started.
func helpers() int {
	stacks := make([]byte, 1<<20)
	return bytes.Count(stacks[:runtime.Stack(stacks, true)], []byte("created by github.com/kithdb/kithdb/internal/parallel.For"))
}
