package engine

// Sums are statistics that are added up over a pass, in units of 2⁻²⁰. Integers add in any order, so each thread
// and rank keeps its own. Add counts and log-likelihoods to them, never rates, which the unit would round to 0.
type Sums []int64

const sumUnit = 1 << 20

// Add adds v to a cell.
func (s Sums) Add(cell int, v float64) { s[cell] += int64(v * sumUnit) }

// AddTimes adds v to a cell so many times. What was added once is taken out exactly with −1.
func (s Sums) AddTimes(cell int, v float64, times int64) { s[cell] += times * int64(v*sumUnit) }

// At returns the value of a cell.
func (s Sums) At(cell int) float64 { return float64(s[cell]) / sumUnit }

// AddAll adds the cells of other sums.
func (s Sums) AddAll(other Sums) {
	for i, v := range other {
		s[i] += v
	}
}

// drain adds the tables to s, and leaves them zero.
func (e *Engine) drain(s Sums, tables []Sums) {
	if len(tables) == 0 {
		return
	}
	e.ranges(len(s), func(lo, hi int) {
		for _, table := range tables {
			s[lo:hi].AddAll(table[lo:hi])
			clear(table[lo:hi])
		}
	})
}

// Tally makes one pass that changes nothing, and passes its sums to read. It calls worker once a thread.
func (e *Engine) Tally(g *Graph, needs Needs, worker func(Sums) func(*Span), read func(Sums)) error {
	workers, err := e.newWorkers(needs, g.Longest)
	if err != nil {
		return err
	}
	defer workers.release()
	err = e.pass(g, &plan{threads: workers.threads, work: workers.lazily(func(thread int) spanWork {
		add := worker(workers.sums[thread])
		return func(s *Span, out []uint32) []uint32 {
			add(s)
			return out
		}
	})})
	if err != nil {
		return err
	}
	return workers.report(read)
}
