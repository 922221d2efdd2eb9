package work

import (
	"sync"
	"sync/atomic"
)

// For calls f for every item in [0, items) on up to the given number of threads, numbered from 0.
// Items start in rising order. It stops early at the first error, and returns it.
func For(threads, items int, f func(thread, item int) error) error {
	if threads = min(threads, items); threads <= 1 {
		for item := range items {
			if err := f(0, item); err != nil {
				return err
			}
		}
		return nil
	}
	var (
		next  atomic.Int64
		first atomic.Pointer[error]
		wg    sync.WaitGroup
	)
	loop := func(thread int) {
		for item := int(next.Add(1) - 1); item < items; item = int(next.Add(1) - 1) {
			if err := f(thread, item); err != nil {
				failure := err
				first.CompareAndSwap(nil, &failure)
				next.Store(int64(items))
			}
		}
	}
	for thread := 1; thread < threads; thread++ {
		wg.Go(func() { loop(thread) })
	}
	loop(0)
	wg.Wait()
	if err := first.Load(); err != nil {
		return *err
	}
	return nil
}

// Split cuts [0, n) into one range for each thread and calls f on all of them at once.
func Split(threads, n int, f func(part, lo, hi int)) {
	_ = For(threads, threads, func(_, part int) error { // f cannot fail
		f(part, n*part/threads, n*(part+1)/threads)
		return nil
	})
}
