package engine

import (
	"github.com/kithdb/kithdb/internal/arena"
	"github.com/kithdb/kithdb/internal/parallel"
)

// Needs is the memory of a pass, beyond the graph, the rows and the arrays.
type Needs struct {
	Cells          int // the length of its Sums
	Totals         int // the length of a kernel's totals
	StaleWaves     int // the waves in a row after which those totals need not follow
	BytesPerThread int
	BytesPerEntry  int // of the longest list, on each thread

	later int64 // bytes that the pass takes as it goes, and that further threads must leave
}

const (
	// threadBytes is what any thread needs for a span and its output.
	threadBytes = 48 * spanEntries
	// entryBytes is what it needs for each entry of a longer list: the entry, and its output or its row summary.
	entryBytes = 32
)

// PerThread returns the bytes that one thread needs on a graph whose longest list has this many entries.
func (n Needs) PerThread(longest int) int64 {
	return threadBytes + int64(8*n.stride()+n.BytesPerThread) + int64(longest)*int64(n.BytesPerEntry+entryBytes)
}

// stride is the cells of a thread's sums with padding, so that two threads share no cache line.
func (n Needs) stride() int { return (n.Cells + n.Totals + 15) &^ 7 }

// workers are the threads of a pass, with their memory.
type workers struct {
	engine  *Engine
	threads int
	heap    int64
	cells   []int64
	sums    []Sums // by thread
	used    []bool // by thread: it has had a span
	changes []Sums // to a kernel's totals, by thread
}

// newWorkers takes the memory of as many threads as three quarters of the budget's room allows, and at least one.
func (e *Engine) newWorkers(needs Needs, longest int) (w *workers, err error) {
	const what = "a pass over the graph, with its largest hub and its communities"
	perThread := needs.PerThread(longest)
	w = &workers{engine: e, threads: int(max(1, min(int64(e.space.Threads), (e.space.Room()-needs.later)*3/4/perThread)))}
	w.heap = (perThread - int64(8*needs.stride())) * int64(w.threads)
	if err := e.space.Take(w.heap, what); err != nil {
		return nil, err
	}
	w.cells, err = NewTable[int64](e, needs.stride()*w.threads, what)
	if err != nil {
		e.space.Give(w.heap)
		return nil, err
	}
	w.used = make([]bool, w.threads)
	for thread := range w.threads {
		cells := w.cells[thread*needs.stride():]
		w.sums = append(w.sums, cells[:needs.Cells])
		w.changes = append(w.changes, cells[needs.Cells:][:needs.Totals])
	}
	return w, nil
}

// A spanWork appends to out what it has to say about the nodes of a span.
type spanWork func(s *Span, out []uint32) []uint32

// lazily returns the work of a plan. It makes each thread's part when the thread first has a span.
func (w *workers) lazily(start func(thread int) spanWork) func(int, *Span, []uint32) ([]uint32, error) {
	started := make([]spanWork, w.threads)
	return func(thread int, s *Span, out []uint32) ([]uint32, error) {
		if started[thread] == nil {
			arena.Touch(w.sums[thread], 1)
			started[thread] = start(thread)
			w.used[thread] = true
		}
		out = started[thread](s, out)
		return out, s.err
	}
}

// inUse returns the tables of the threads from one on that have had a span. The others have not even been touched.
func (w *workers) inUse(tables []Sums, first int) (used []Sums) {
	for thread := first; thread < w.threads; thread++ {
		if w.used[thread] {
			used = append(used, tables[thread])
		}
	}
	return used
}

// total adds up the sums of all threads and ranks, in those of the first thread.
func (w *workers) total() (Sums, error) {
	w.engine.drain(w.sums[0], w.inUse(w.sums, 1))
	return w.sums[0], w.engine.addAcrossRanks(w.sums[0])
}

// report passes the total to read, unless that is nil.
func (w *workers) report(read func(Sums)) error {
	sums, err := w.total()
	if err == nil && read != nil {
		read(sums)
	}
	return err
}

func (w *workers) release() {
	FreeTable(w.engine, w.cells)
	w.engine.space.Give(w.heap)
}

// threadItems is the fewest items of a plain loop for which waking a thread pays.
const threadItems = 1 << 11

// ranges calls f on ranges that cover [0, n), on as many threads as pay.
func (e *Engine) ranges(n int, f func(lo, hi int)) {
	parallel.Split(max(1, min(e.space.Threads, n/threadItems)), n, func(_, lo, hi int) { f(lo, hi) })
}
