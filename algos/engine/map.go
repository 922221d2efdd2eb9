package engine

// This file has the passes that give each node a value from its list.

import "github.com/kithdb/kithdb/internal/flat"

// Map makes one pass that rewrites an array with a value for each node. It calls worker once a thread. A worker is
// given a span with a copy of its nodes' values, and what it makes of them is stored when the wave ends.
func Map[T any](e *Engine, g *Graph, a Array[T], needs Needs, worker func() func(s *Span, values []T)) error {
	workers, err := e.newWorkers(needs, g.Longest)
	if err != nil {
		return err
	}
	defer workers.release()
	return e.pass(g.Sampled(), &plan{
		threads:  workers.threads,
		together: true,
		work: workers.lazily(func(int) spanWork {
			rewrite := worker()
			return func(s *Span, out []uint32) []uint32 {
				words := (s.Len()*flat.Size[T]() + 3) / 4
				out = flat.Resize(out, words)
				values := flat.Cast[T](out)[:s.Len()]
				copy(values, a.values[s.First:])
				rewrite(s, values)
				return out
			}
		}),
		commit: func(_ int, p *piece, out []uint32) error {
			copy(a.values[p.first:][:p.count], flat.Cast[T](out))
			return nil
		},
	})
}

// Measure makes one pass that returns f of the list of each node. What names the array in a refusal.
func Measure[T any](e *Engine, g *Graph, what string, f func(node uint32, l *List) T) (Array[T], error) {
	a, err := NewArray[T](e, int(g.Nodes), what)
	if err != nil {
		return a, err
	}
	return a, Map(e, g, a, Needs{}, func() func(*Span, []T) {
		var l List
		return func(s *Span, values []T) {
			for i := range values {
				s.At(i, &l)
				values[i] = f(s.First+uint32(i), &l)
			}
		}
	})
}
