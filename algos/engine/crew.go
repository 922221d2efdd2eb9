package engine

import "github.com/kithdb/kithdb/internal/arena"

// Needs is the memory of a step, beyond the graph and the rows.
type Needs struct {
	Cells          int // the length of Sums
	Totals         int // the length of the changes to a kernel's totals
	BytesPerThread int
	BytesPerEntry  int // of the longest list, on each thread
}

// threadBytes is what any thread needs for a span and its output.
const threadBytes = 48 * spanEntries

// PerThread returns the bytes that one thread needs on a graph whose longest list has this many entries.
func (n Needs) PerThread(longest int) int64 {
	const listAndOutput = 32 // or, in a pass over rows, the list and its briefs
	return threadBytes + int64(8*n.stride()+n.BytesPerThread) + int64(longest)*int64(n.BytesPerEntry+listAndOutput)
}

// stride is the cells of a thread's sums with padding, so that two threads share no cache line.
func (n Needs) stride() int { return (n.Cells + n.Totals + 15) &^ 7 }

// Sums are statistics that are added up over a pass, in units of 2⁻²⁰. Integers add in any order, so each thread
// and rank keeps its own. Add counts and log-likelihoods to them, never rates.
type Sums []int64

const sumUnit = 1 << 20

// Add adds v to a cell.
func (s Sums) Add(cell int, v float64) { s[cell] += int64(v * sumUnit) }

// AddTimes adds v to a cell sign times. What was added with 1 is taken out exactly with −1.
func (s Sums) AddTimes(cell int, v float64, sign int64) { s[cell] += sign * int64(v*sumUnit) }

// Take moves the first len(s) cells from offset on out of each of the tables, and adds them to s.
func (s Sums) Take(tables []Sums, offset int) {
	for _, table := range tables {
		part := table[offset:][:len(s)]
		for i, v := range part {
			s[i] += v
		}
		clear(part)
	}
}

// At returns the value of a cell.
func (s Sums) At(cell int) float64 { return float64(s[cell]) / sumUnit }

// A crew is the threads of a pass, with their memory.
type crew struct {
	engine  *Engine
	needs   Needs
	threads int
	heap    int64
	cells   []int64
}

// hire takes the memory of as many threads as the budget has room for, and at least one.
func (e *Engine) hire(needs Needs, longest int) (c *crew, err error) {
	const what = "a pass over the graph, with its largest hub and its communities"
	perThread, room := needs.PerThread(longest), e.Space.Room()
	c = &crew{engine: e, needs: needs, threads: int(max(1, min(int64(e.Space.Threads), room/2/perThread)))}
	c.heap = (perThread - int64(8*needs.stride())) * int64(c.threads)
	if err := e.Space.Take(c.heap, what); err != nil {
		return nil, err
	}
	c.cells, err = arena.Alloc[int64](e.Space.Arena, needs.stride()*c.threads, what)
	return c, err
}

func (c *crew) sums(thread int) Sums { return c.cells[thread*c.needs.stride():][:c.needs.Cells] }

func (c *crew) totals(thread int) Sums {
	return c.cells[thread*c.needs.stride()+c.needs.Cells:][:c.needs.Totals]
}

// total adds up the sums of all threads and ranks, in those of the first thread.
func (c *crew) total() (Sums, error) {
	total := c.sums(0)
	for thread := 1; thread < c.threads; thread++ {
		for i, v := range c.sums(thread) {
			total[i] += v
		}
	}
	return total, c.engine.addAcrossRanks(total)
}

func (c *crew) release() {
	arena.Release(c.engine.Space.Arena, c.cells)
	c.engine.Space.Give(c.heap)
}
