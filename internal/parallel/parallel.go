// Package parallel runs the items of a loop on several threads.
package parallel

import (
	"runtime"
	"sync/atomic"
	"time"
)

// linger is how long a thread that has run out of work stays awake for more. A fit is thousands of waves of under a
// millisecond, and waking a sleeping thread for each would cost as much as it gains.
const linger = time.Millisecond

// A loop is one call of For.
type loop struct {
	f              func(thread, item int) error
	items, threads int64
	next, left     atomic.Int64 // the next item, and those that have not ended
	joined         atomic.Int64
	failure        atomic.Pointer[error]
	done           chan struct{}
}

var (
	offered atomic.Pointer[loop] // the latest loop that wants help
	waiting atomic.Int64         // helpers that are awake and have no work
)

// For calls f for every item in [0, items) on up to the given number of threads, numbered from 0. The caller is thread 0.
// Items start in rising order. It stops early at the first error, and returns it.
func For(threads, items int, f func(thread, item int) error) error {
	threads = min(threads, items)
	if threads <= 1 {
		for item := range items {
			if err := f(0, item); err != nil {
				return err
			}
		}
		return nil
	}
	if m := measuring.Swap(nil); m != nil {
		defer measuring.Store(m)
		return m.loop(threads, items, f)
	}
	l := &loop{f: f, items: int64(items), threads: int64(threads), done: make(chan struct{})}
	l.left.Store(l.items)
	offered.Store(l)
	for range int64(threads-1) - waiting.Load() {
		go help(l)
	}
	l.work(0)
	offered.CompareAndSwap(l, nil)
	if !await(func() bool { return l.left.Load() == 0 }) {
		<-l.done
	}
	if err := l.failure.Load(); err != nil {
		return *err
	}
	return nil
}

func (l *loop) work(thread int) {
	for item := l.next.Add(1) - 1; item < l.items; item = l.next.Add(1) - 1 {
		if l.failure.Load() == nil {
			if err := l.f(thread, int(item)); err != nil {
				l.failure.CompareAndSwap(nil, new(err))
			}
		}
		if l.left.Add(-1) == 0 {
			close(l.done)
		}
	}
}

// help works on a loop, and then on those that follow soon after.
func help(l *loop) {
	for l != nil {
		if thread := l.joined.Add(1); thread < l.threads {
			l.work(int(thread))
		}
		last := l
		l = nil
		if waiting.Add(1) < int64(runtime.GOMAXPROCS(0)) {
			await(func() bool {
				if next := offered.Load(); next != last {
					l = next
				}
				return l != nil
			})
		}
		waiting.Add(-1)
	}
}

// await polls for as long as a thread lingers, and lets other goroutines run meanwhile.
func await(ready func() bool) bool {
	const polls = 2000 // between two looks at the clock, which take far longer
	for began := time.Now(); time.Since(began) < linger; runtime.Gosched() {
		for range polls {
			if ready() {
				return true
			}
		}
	}
	return false
}

// Split cuts [0, n) into the given number of ranges, and calls f on all of them at once.
func Split(parts, n int, f func(part, lo, hi int)) {
	_ = For(parts, parts, func(_, part int) error { // f cannot fail
		f(part, n*part/parts, n*(part+1)/parts)
		return nil
	})
}
