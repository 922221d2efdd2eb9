package engine

// This file has the pass that turns a graph or rows into one stream.

// The leader takes the output of up to so many stretches at a time, with about so many arcs.
const batchStretches, batchArcs = 16, 1 << 21

// Collect passes what the workers make of each span to take, in node order and on the leader alone. The workers run side
// by side on all ranks. It calls worker once a thread.
func (e *Engine) Collect(g *Graph, needs Needs, worker func() func(s *Span, out []uint32) []uint32, take func(first uint32, out []uint32) error) error {
	return e.inOrder(g, true, needs, worker, func(from *piece, out []uint32) error { return take(from.first, out) })
}

// inOrder is Collect, for the leader or for all ranks.
func (e *Engine) inOrder(g *Graph, toLeader bool, needs Needs, worker func() func(*Span, []uint32) []uint32, take func(*piece, []uint32) error) error {
	workers, err := e.newWorkers(needs, g.Longest)
	if err != nil {
		return err
	}
	defer workers.release()
	p := &plan{
		threads:  workers.threads,
		toLeader: toLeader,
		work:     workers.lazily(func(int) spanWork { return worker() }),
		commit:   func(_ int, from *piece, out []uint32) error { return take(from, out) },
	}
	stretches := max(1, min(batchStretches, batchArcs*float64(g.Nodes)/float64(g.stretch())/(g.Arcs+1)))
	var tasks []task
	var next [Waves]int
	for end := int64(0); end < int64(g.Nodes); {
		end += int64(g.stretch()) * int64(stretches)
		tasks = tasks[:0]
		for wave, spans := range g.spans {
			for ; next[wave] < len(spans) && int64(spans[next[wave]].first) < end; next[wave]++ {
				tasks = append(tasks, task{wave, next[wave]})
			}
		}
		if err := e.run(g, tasks, 0, p); err != nil {
			return err
		}
		if err := e.Report("nodes", min(end, int64(g.Nodes)), int64(g.Nodes)); err != nil {
			return err
		}
	}
	return nil
}
