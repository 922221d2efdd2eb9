// Package progress is the line between a long job and its owner: reports go one way, and cancellation the other.
package progress

import "context"

// A Report says how far one stage of a job has come. Total is 0 while it is unknown.
type Report struct {
	Stage       string
	Unit        string // what Done and Total count: "bytes", "links", "nodes", "communities" or "passes"
	Done, Total int64
}

// A Reporter belongs to one job.
type Reporter struct {
	Context  context.Context
	Progress func(Report) // may be nil
}

// Err returns the reason why the job should stop, if there is one.
func (r *Reporter) Err() error { return r.Context.Err() }

// Report passes progress to the job's owner, and returns Err.
func (r *Reporter) Report(stage, unit string, done, total int64) error {
	if r.Progress != nil {
		r.Progress(Report{stage, unit, done, total})
	}
	return r.Err()
}
