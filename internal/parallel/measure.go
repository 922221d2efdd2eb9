package parallel

// This file measures how many threads a job could use, on a machine with fewer.

import (
	"sync/atomic"
	"time"
)

// A Measurement divides the time of a job whose loops ran on one thread.
type Measurement struct {
	Work time.Duration // all of it
	// Serial is what no number of threads would shorten: the time outside loops, and the longest item of each. A loop
	// that leaves threads unused counts its work over the others, if that is more.
	Serial time.Duration

	threads int
}

var measuring atomic.Pointer[Measurement]

// Measure runs a job that has been given so many threads. It must be the only one in the process.
func Measure(threads int, job func()) Measurement {
	m := &Measurement{threads: threads}
	measuring.Store(m)
	defer measuring.Store(nil)
	began := time.Now()
	job()
	m.Work = time.Since(began)
	m.Serial += m.Work
	return *m
}

// loop runs a loop on one thread, and takes out of Serial what threads would save.
func (m *Measurement) loop(threads, items int, f func(thread, item int) error) error {
	var all, longest time.Duration
	for item := range items {
		began := time.Now()
		if err := f(0, item); err != nil {
			return err
		}
		took := time.Since(began)
		all += took
		longest = max(longest, took)
	}
	if threads < m.threads {
		longest = max(longest, all/time.Duration(threads))
	}
	m.Serial -= all - longest
	return nil
}
